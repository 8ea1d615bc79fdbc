$ `../support/say.nu`

: Record { u tag i32 count u16 port }
unsafe @ main → v {
    : *Record p # *Record ( nurl_zalloc * 3 Z Record )
    = . p 2 @ Record { 1 0x0203 0x0405 }
    : *u bytes # *u p
    ( say . bytes 24 ) ( say . bytes 28 ) ( say . bytes 29 ) ( say . bytes 32 )  // out: 1 | 3 | 2 | 5
    : *Record last # *Record + # i p 24
    = . last count -1
    ( say . . p 2 count )  // out: -1
    : u index 200
    : *u far ( nurl_zalloc 201 )
    = . far index 9
    ( say . far 200 )  // out: 9
    ( nurl_free far ) ( nurl_free p )
}
