$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ climb inout i outer i n → i {
    : ~ i mine n
    = outer + outer 100
    ? == n 0 { ^ + outer mine } {}
    ^ ( climb mine - n 1 )
}

@ unwind i n → i { ; { ( say n ) } ? == n 0 { ^ 0 } {} ^ ( unwind - n 1 ) }

@ extend s text i n → i { ? == n 0 { ^ ( strlen text ) } {} ^ ( extend ( nurl_str_cat text `x` ) - n 1 ) }

@ chain ( @ i ) g i n → i { ? == n 0 { ^ ( g ) } {} ^ ( chain \ → i { + n ( g ) } - n 1 ) }

@ main → v {
    : ~ i start 0
    ( say ( climb start 2 ) )  // out: 101
    ( unwind 2 )  // out: 0 | 1 | 2
    ( say ( extend `` 3 ) ) ( say ( chain \ → i { 0 } 4 ) )  // out: 3 | 10
}
