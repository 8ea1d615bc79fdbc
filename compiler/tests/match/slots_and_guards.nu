$ `../support/say.nu`

: | Token { End Number i Pair i i }

@ weigh Token t → i {
    ?? t {
        Number 0 → 100
        Number n ? < n 0 → - 0 n
        Number n → n
        Pair 1 other ? > ( loud other ) 5 → 200
        Pair _ 2 → 300
        Pair first → first
        _ → -1
    }
}

@ main → v {
    ~ n [i | 0 -4 5] { ( say ( weigh @ Token { Number n } ) ) }  // out: 100 | 4 | 5
    ( say ( weigh @ Token { Pair 1 6 } ) ) ( say ( weigh @ Token { Pair 1 2 } ) )  // out: 6 | 200 | 2 | 300
    ( say ( weigh @ Token { Pair 8 9 } ) ) ( say ( weigh End ) )  // out: 8 | -1
}
