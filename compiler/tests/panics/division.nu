$ `../support/attempt.nu`

@ quotient [N] N a N c → v { ( attempt \ → v { : N unused / a c } ) }

@ remainder [N] N a N c → v { ( attempt \ → v { : N unused % a c } ) }

@ main → v {
    ( quotient [i] 1 0 ) ( remainder [u] 1 0 )  // out: division by zero | remainder by zero
    ( quotient [i] 0x8000000000000000 -1 ) ( quotient [i8] -128 -1 )  // out: division overflow | division overflow
    ( remainder [i16] -32768 -1 ) ( remainder [i32] 0x80000000 -1 )  // out: remainder overflow | remainder overflow
    ( quotient [u] 128 255 ) ( quotient [i8] -127 -1 )  // out: calm | calm
    : i least 0x8000000000000000
    ( attempt \ → v { ( say / least -1 ) } )  // out: division overflow
    ( attempt \ → v { ( say / least 0 ) } )  // out: division by zero
}
