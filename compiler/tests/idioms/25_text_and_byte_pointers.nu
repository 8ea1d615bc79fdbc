$ `../support/say.nu`

unsafe @ second * u bytes → i { # i . bytes 1 }
unsafe @ main → v {
    ( say ( second `AB` ) )  // out: 66
    : *u p ( nurl_zalloc 2 )
    = . p 0 122
    ( tell p ) ( ask == p 0 ) ( ask != p 0 )  // out: z | F | T
    ( ask == ( getenv `NO_SUCH_VARIABLE_IS_SET` ) 0 )  // out: T
    ( nurl_free p )
}
