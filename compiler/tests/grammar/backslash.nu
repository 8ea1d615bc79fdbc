$ `../support/say.nu`

: Pair2 [A] { A one A other }

@ load i n → ?i { @ ?i { T n } }

@ run → ?i {
    : generic \ ( Pair2 i ) p → i { . p other }
    : slice \ [i xs → i { . xs length }
    : option \ ? i o → i { . o 1 }
    : higher \ ( @ i ) g → i { ( g ) }
    : ?i kept ( load 1 )
    : i tried + \ ( load 10 ) \ kept
    @ ?i { T + + + + tried ( generic @ ( Pair2 i ) { 0 100 } ) ( slice [i | 0 0] ) ( option kept ) ( higher \ → i { 1000 } ) }
}

@ main → v { ( say . ( run ) 1 ) }  // out: 1114
