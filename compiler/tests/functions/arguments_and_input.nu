// args: alpha --beta
// in: 12 -5 | second line | rest

$ `../support/say.nu`

@ main → v {
    ( say ( nurl_argc ) ) ( tell ( nurl_argv 2 ) ) ( say ( strlen ( nurl_argv 3 ) ) )  // out: 3 | --beta | 0
    ( say + ( nurl_read_int ) ( nurl_read_int ) )  // out: 7
    ( nurl_read_line )
    ( tell ( nurl_read_line ) ) ( nurl_print ( nurl_read_stdin ) )  // out: second line | rest
    ( nurl_print_int 1 ) ( nurl_print_int 2 ) ( tell `` )  // out: 12
    ( nurl_eprint `code ` ) ( nurl_eprintln_int 3 )  // err: code 3
    ( nurl_exit 3 )  // status: 3
}
