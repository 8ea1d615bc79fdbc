$ `../support/say.nu`

: | Day { Mon Tue i Sat Sun }

@ rests Day day → b { ?? day { Sat | Sun → T Mon | Tue → F } }

@ main → v {
    ( ask ( rests Sun ) ) ( ask ( rests @ Day { Tue 1 } ) )  // out: T | F
    ( say ?? > 2 1 { F → 0 T → 1 } )  // out: 1
    ( say ?? ( loud 3 ) { 1 | 2 → 10 3 ? F → 20 3 | 4 → 30 _ → 40 } )  // out: 3 | 30
    ( say ?? @ !i u { F 200 } { T 200 → 1 F 200 → 2 _ → 3 } )  // out: 2
}
