$ `../support/say.nu`

: Point { i x i y }
: Frame { Point corner [Point marks * Point far }
unsafe @ main → v {
    : Frame frame @ Frame { @ Point { 1 2 } [Point | @ Point { 3 4 }] # *Point ( nurl_zalloc 32 ) }
    : Point before . frame corner
    : i at 0
    = . . frame corner x 7
    = . . . frame marks at y 8
    = . . frame far y 9
    = . . . frame far 1 x 10
    ( say . before x ) ( say . . frame corner x ) ( say . . . frame marks at y )  // out: 1 | 7 | 8
    ( say ( nurl_peek . frame far 1 ) ) ( say ( nurl_peek . frame far 2 ) )  // out: 9 | 10
    ( nurl_free . frame far )
}
