$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ main → v {
    : i n 1
    : i n + n 1
    { : i n * n 10 ( say n ) }  // out: 20
    : s n ( nurl_str_int n )
    : s n ( nurl_str_cat n n )
    ( tell n )  // out: 22
}
