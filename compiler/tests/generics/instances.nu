$ `../support/say.nu`

: Pair2 [A B] { A first B second }

@ swap [A B] ( Pair2 A B ) p → ( Pair2 B A ) { @ ( Pair2 B A ) { . p second . p first } }

@ half [N] N n → N { / n 2 }

@ size [A] → i { Z A }

@ never [A] A x → i { ( no_such_method x ) }

@ main → v {
    ( say ( half [u] 200 ) ) ( say ( half [i8] 200 ) )  // out: 100 | -28
    : turned ( swap [i ( Pair2 s f )] @ ( Pair2 i ( Pair2 s f ) ) { 1 @ ( Pair2 s f ) { `x` 0.5 } } )
    ( tell . . turned first first ) ( say . turned second )  // out: x | 1
    ( say ( size [( Pair2 u u16 )] ) ) ( say ( size [? * u] ) ) ( say ( size [( @ v i )] ) )  // out: 4 | 16 | 16
}
