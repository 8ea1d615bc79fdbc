$ `../support/say.nu`

: Knot { ( @ i Knot i ) step }

@ run [R] ( @ R ) g → R { ( g ) }

@ main → v {
    : Knot knot @ Knot { \ Knot me i n → i { : step . me step ? n * n ( step me - n 1 ) 1 } }
    : step . knot step
    ( run [v] \ → v { ( say ( step knot 5 ) ) } )  // out: 120
}
