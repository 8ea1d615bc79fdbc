$ `../support/say.nu`

@ digit i c → !i s { ? & >= c 48 <= c 57 @ !i s { T - c 48 } @ !i s { F `not a digit` } }

@ check i n → !v s { ? n @ !v s { T } @ !v s { F `zero` } }

@ number i tens i ones → !f s {
    : i n + * 10 \ ( digit tens ) \ ( digit ones )
    \ ( check n )
    @ !f s { T # f n }
}

@ show ! f s r → v { ?? r { T x → ( sayf x ) F why → ( tell why ) } }

@ main → v {
    ( show ( number 52 50 ) ) ( show ( number 52 65 ) ) ( show ( number 48 48 ) )  // out: 42 | not a digit | zero
    : flatten \ ?? i o → ?u { @ ?u { T \ \ o } }
    ( say . ( flatten @ ?? i { T @ ?i { T 3 } } ) 1 )  // out: 3
    ?? ( flatten @ ?? i { T @ ?i { F } } ) { T → {} F → ( tell `none` ) }  // out: none
}
