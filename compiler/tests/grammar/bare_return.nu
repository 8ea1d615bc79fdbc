$ `../support/say.nu`

@ early i n → v {
    ? == n 0 { ^ } {}
    ? == n 1 { ^ ( say 10 ) } {}
    ? == n 2 {
        ^
        ( say 99 )
    } {}
    ( say 30 )
}

@ xor i a i c → i { ^ ^^ a c }

@ main → v {
    ~ n [i | 0 1 2 3] { ( early n ) }  // out: 10 | 30
    ( say ( xor 6 3 ) )  // out: 5
}
