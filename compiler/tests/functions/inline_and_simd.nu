$ `../support/attempt.nu`

: Moments { f sum f squares i count }
inline @ square f x → f { * x x }
inline @ factorial i n → i { ? n * n ( factorial - n 1 ) 1 }
simd @ moments [f xs → Moments {
    : Moments m @ Moments {}
    ~ x xs { = . m sum + . m sum x = . m squares + . m squares ( square x ) }
    m
}
// A fused multiply-add would give 2^-54 here.
simd v4 @ residue f x f y → f { - * x x y }
simd @ label inout i calls sink String t → String { = calls + calls 1 t }
simd @ halve i n i by → i { / n by }

@ main → v {
    ( sayf . ( moments [f | 1.0 2.0 3.0] ) squares ) ( say ( factorial 5 ) )  // out: 14 | 120
    ( sayf ( residue 1.000000007450580596923828125 1.00000001490116119384765625 ) )  // out: 0
    : ~ i calls 0
    ( tell ( string_data ( label calls ( string_from `kept` ) ) ) ) ( say calls )  // out: kept | 1
    ( attempt \ → v { ( halve 1 0 ) } )  // out: division by zero
}
