// logstat: summarises a JSON-lines access log.

$ `stdlib/std/fmt.nu`
$ `stdlib/std/fs.nu`
$ `leak.nu`
$ `options.nu`
$ `report.nu`
$ `request.nu`
$ `stats.nu`
$ `text.nu`

: i EXIT_NO_REQUESTS 1
: i EXIT_USAGE 2

@ main → i {
    ?? ( parse_options ) {
        T options → ( run options )
        F problem → {
            ( complain problem )
            ( nurl_eprintln USAGE )
            EXIT_USAGE
        }
    }
}

@ run Options options → i {
    ? . options help {
        ( nurl_println USAGE )
        ^ 0
    } {}
    : s path ( string_data . options path )
    : Stats stats ?? ( read_file path ) {
        T log → ( analyse log options )
        F error → {
            ( complain ( fmt2 `cannot read {}: {}` path ( io_err_msg error ) ) )
            ^ EXIT_USAGE
        }
    }
    ? == ( request_count stats ) 0 {
        ( complain ( fmt1 `{} holds no requests` path ) )
        ^ EXIT_NO_REQUESTS
    } {}
    ( print_report stats . options top )
    0
}

// Counts every request of the log, and names each line that is not one.
@ analyse String log Options options → Stats {
    : ~ Stats stats ( stats_new )
    : ~ i number 0
    : ( Vec String ) lines ( string_split ( without_bom log ) `\n` )
    ~ untrimmed lines {
        = number + number 1
        : String line ( string_trim untrimmed )
        ? == ( string_len line ) 0 { continue } {}
        ?? ( parse_request line ) {
            T request → {
                ( record stats request )
                ? & . options leak ( is_server_error request ) { ( leak_copy line ) } {}
            }
            F problem → {
                = . stats bad_lines + . stats bad_lines 1
                ( complain ( fmt3 `{}:{}: {}` ( string_data . options path ) ( nurl_str_int number ) ( string_data problem ) ) )
            }
        }
    }
    stats
}

@ complain String message → v { ( eprintln_fmt1 `logstat: {}` ( string_data ( printable message ) ) ) }
