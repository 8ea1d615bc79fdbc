$ `../support/say.nu`

: Span { i lo i hi f weight ? i mark s note }
: Empty {}

@ main → v {
    : Span sp @ Span { 4 }
    ( say . sp hi ) ( sayf . sp weight ) ( say ( strlen . sp note ) )  // out: 0 | 0 | 0
    ?? . sp mark { T → ( say 1 ) F → ( say 2 ) }  // out: 2
    : Empty nothing @ Empty {}
    : i k 1
    ( say . [i | 4 5] k ) ( say . @ Span { 1 2 } hi ) ( say . [u | 256 257] k )  // out: 5 | 2 | 1
}
