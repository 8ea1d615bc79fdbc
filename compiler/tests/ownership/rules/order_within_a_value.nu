$ `../../support/owners.nu`

: Outer { i n D first D second }

% Drop Outer { @ drop Outer o → v { ( say . o n ) } }

: | Either { Neither Both D D }

@ fields → v { : o @ Outer { 0 ( dd 1 ) ( dd 2 ) } }  // out: 0 | 1 | 2

@ elements → v { : xs [D | ( dd 3 ) ( dd 4 )] }  // out: 3 | 4

@ payloads → v { : e @ Either { Both ( dd 5 ) ( dd 6 ) } }  // out: 5 | 6

@ failure → v { : r @ !D D { F ( dd 7 ) } : o @ ?D { F } }  // out: 7

@ sinks sink D x sink D y → v {}

@ borrows D x D y → v {}

@ main → v {
    ( fields ) ( elements ) ( payloads ) ( failure )
    ( sinks ( dd 1 ) ( dd 2 ) ) ( borrows ( dd 3 ) ( dd 4 ) )  // out: 2 | 1 | 4 | 3
}
