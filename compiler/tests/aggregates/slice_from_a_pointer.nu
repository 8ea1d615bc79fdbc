$ `../support/say.nu`

unsafe @ main → v {
    : *i16 p # *i16 ( nurl_alloc 6 )
    = . p 0 -1 = . p 1 2 = . p 2 3
    : [i16 view @ [i16 { p 2 }
    ~ n view { ( say n ) }  // out: -1 | 2
    ( say . view length )  // out: 2
    ( nurl_free p )
}
