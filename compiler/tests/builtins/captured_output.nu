$ `../support/say.nu`

@ main → v {
    ( nurl_print_buf_start )
    ( nurl_print `outer ` )
    ( nurl_print_buf_start )
    ( nurl_print_int 7 )
    : s inner ( nurl_print_buf_stop )
    ( nurl_print `text` )
    : s outer ( nurl_print_buf_stop )
    ( tell inner ) ( tell outer )  // out: 7 | outer text
}
