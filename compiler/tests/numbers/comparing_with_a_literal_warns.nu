$ `../support/say.nu`

: s MISSING `missing`

@ main → v {
    : s made ( nurl_str_int 1 )
    ( ask == made `1` )  // warning: W0010
    ( ask != `1` made )  // warning: W0010
    ( ask == made MISSING ) ( ask == made 0 ) ( ask == made made )
}  // out: F | T | F | F | T
