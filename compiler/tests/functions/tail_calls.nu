$ `../support/say.nu`
$ `stdlib/core/string.nu`

: Sums { i count i total i spare i more }

@ sum i n i so_far → i { ? == n 0 { ^ so_far } {} ^ ( sum - n 1 + so_far n ) }

@ tally i n Sums so_far → Sums {
    ? == n 0 { ^ so_far } {}
    ^ ( tally - n 1 @ Sums { + . so_far count 1 + . so_far total n } )
}

@ fill String out i n → i { ?? n { 0 → ( string_len out ) _ → { ( string_push_char out 65 ) ( fill out - n 1 ) } } }

@ count inout i steps i n → v { ? n { = steps + steps 1 ^ ( count steps - n 1 ) } {} }

@ swap i a i c i n → i { ? n ( swap c a - n 1 ) - a c }

@ main → v {
    ( say ( sum 2000000 0 ) )  // out: 2000001000000
    ( say . ( tally 2000000 @ Sums {} ) total )  // out: 2000001000000
    ( say ( fill ( string_new ) 2000000 ) )  // out: 2000000
    : ~ i steps 0
    ( count steps 2000000 ) ( say steps )  // out: 2000000
    ( say ( swap 1 5 2000001 ) )  // out: 4
}
