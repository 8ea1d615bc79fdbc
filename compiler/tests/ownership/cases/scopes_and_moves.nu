$ `../../support/owners.nu`

@ case_01 → v { : D x ( dd 1 ) : D y ( dd 2 ) ( say 0 ) }  // out: 0 | 2 | 1

@ case_02 → v { : D x ( dd 1 ) { : D y ( dd 2 ) } ( say 0 ) }  // out: 2 | 0 | 1

@ case_03 → v { : D x ( dd 1 ) : D y ( dd 2 ) : D z x }  // out: 1 | 2

@ case_05 → v { : D x ( dd 1 ) : ~ D y x ( see x ) ( say 0 ) }  // out: 0 | 1

@ case_06 → v { : ~ D x ( dd 1 ) = x ( dd 2 ) ( say 0 ) }  // out: 1 | 0 | 2

@ case_07 → v { ( see ( dd 1 ) ) ( dd 2 ) ( say 0 ) }  // out: 1 | 2 | 0

@ case_08 → v { : D x ( dd 1 ) ( pass x ) ( say 0 ) }  // out: 1 | 0

@ case_10 → v { : D x ( dd 1 ) ? F { ( zap x ) } {} ( say 0 ) }  // out: 0 | 1

@ case_14 → v { : ~ D x ( dd 1 ) ( put x ) ( say 0 ) }  // out: 1 | 0 | 2

@ case_15 → v { ~ T { : D x ( dd 1 ) break } ( say 0 ) }  // out: 1 | 0

@ case_42 → v { : D x ( dd 1 ) : ~ D y ( dd 2 ) = y x ( see x ) ( say 0 ) }  // out: 2 | 0 | 1

@ case_46 → v { : i k { : D x ( dd 1 ) 5 } ( say k ) }  // out: 1 | 5

@ case_47 → v { : ~ String t ( st ) = t { : D x ( dd 1 ) ( st ) } ( say 0 ) }  // out: 0 | 1

@ main → v {
    ( case_01 ) ( case_02 ) ( case_03 ) ( case_05 ) ( case_06 ) ( case_07 ) ( case_08 )
    ( case_10 ) ( case_14 ) ( case_15 ) ( case_42 ) ( case_46 ) ( case_47 )
}
