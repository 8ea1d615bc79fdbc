$ `../support/attempt.nu`

@ shift [N C] N a C count → v { ( attempt \ → v { ( say << a count ) } ) }

@ main → v {
    ( shift [u i] 1 7 ) ( shift [u i] 1 8 )  // out: 128 | calm | shift amount out of range
    ( shift [u i] 1 256 )  // out: shift amount out of range
    ( shift [i i8] 1 -1 ) ( shift [i u] 1 62 )  // out: shift amount out of range | 4611686018427387904 | calm
    ( shift [i32 i32] 1 32 )  // out: shift amount out of range
}
