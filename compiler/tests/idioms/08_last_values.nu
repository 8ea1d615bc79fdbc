$ `../support/say.nu`

@ square i n → i { : i product * n n product }

@ main → v {
    ( say { : i a 2 { + a ( square 3 ) } } )  // out: 11
    ( say ?? 2 { 1 → 10 _ → { : i half 10 * half 2 } } )  // out: 20
    ( square 9 )
}
