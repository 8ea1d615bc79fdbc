$ `../../support/owners.nu`

@ returns → i { : D x ( dd 1 ) { : D y ( dd 2 ) ^ ( loud 0 ) } }

@ tries → ?i { : D x ( dd 3 ) ( two ( dd 4 ) ( dd \ @ ?i { F } ) ) @ ?i { T 0 } }

@ unfinished → ?[D { @ ?[D { T [D | ( dd 5 ) ( dd \ @ ?i { F } )] } }

@ main → v {
    ( returns )  // out: 0 | 2 | 1
    ( tries ) ( unfinished )  // out: 4 | 3 | 5
    ~ n [i | 6 7] { : D x ( dd n ) ? == n 6 { continue } {} ( say 0 ) }  // out: 6 | 0 | 7
    : ~ i k 0
    ~ { : D x ( dd 8 ) < k 1 } { = k 1 ( say 0 ) }  // out: 8 | 0 | 8
}
