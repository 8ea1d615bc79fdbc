$ `../../support/owners.nu`

@ case_16 → v { : D x ( dd 1 ) ; { ( say 8 ) } ; { ( say 9 ) } : D y ( dd 2 ) }  // out: 2 | 9 | 8 | 1

@ case_17 → v { : ~ i k 0 ~ < k 3 { ; { ( say 9 ) } = k + k 1 } ( say 0 ) }  // out: 0 | 9

@ case_39 → v { ( recover \ → v { : D x ( dd 1 ) : D y ( dd 2 ) ( panic `p` ) } ) ( say 0 ) }  // out: 2 | 1 | 0

@ case_45 → v { : ~ i k 0 ~ < k 2 { : D x ( dd k ) ; { ( say + 8 . x n ) } = k + k 1 } }  // out: 9 | 1 | 0

@ case_40 → v { : D x ( dd 1 ) ( panic `p` ) }  // panic: p

@ main → v { ( case_16 ) ( case_17 ) ( case_39 ) ( case_45 ) ( case_40 ) }
