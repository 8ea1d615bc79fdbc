$ `../support/say.nu`

: Cell2 { i at i other }
unsafe @ nth [A] * A p i at → A { . p at }
unsafe @ main → v {
    : *Cell2 p # *Cell2 ( nurl_zalloc * 2 Z Cell2 )
    : i at 1
    = . p 1 @ Cell2 { 30 40 }
    = . p at 7
    ( say . p at ) ( say . . p 0 at )  // out: 7 | 7
    ( say . ( nth [Cell2] p at ) other )  // out: 40
    ( nurl_free p )
}
