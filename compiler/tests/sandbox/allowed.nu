// What needs no capability.
// flags: --sandbox
// args: first
// in: a line
$ `stdlib/ext/env.nu`
$ `stdlib/ext/json.nu`
$ `stdlib/ext/regex.nu`
$ `stdlib/std/async.nu`
$ `stdlib/std/bufio.nu`
$ `stdlib/std/channel.nu`
$ `stdlib/std/random.nu`
$ `stdlib/std/time.nu`

@ main → v {
    ( nurl_println ( string_data ( env_arg 1 ) ) )  // out: first
    ?? ( bufreader_read_line ( bufreader_stdin ) ) {
        T line → ( nurl_println ( string_data line ) )  // out: a line
        F → {}
    }
    ?? ( json_parse `[1]` ) { T json → ( nurl_println ( string_data ( json_stringify json ) ) ) F _ → {} }  // out: [1]
    ?? ( regex_compile `a+` ) { T regex → ( nurl_println_int # i ( regex_test regex `baa` ) ) F _ → {} }  // out: 1
    : ( Channel i ) answers ( chan_new [i] )
    ( spawn \ → v { ( chan_send [i] answers ( rand_range 7 8 ) ) } )
    ( runtime_run )
    ?? { [i] answers → got { ?? got { T n → ( nurl_println_int n ) F → {} } } }  // out: 7
    ( nurl_println_int # i > ( now_ms ) 0 )  // out: 1
}
