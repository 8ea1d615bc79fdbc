// The command line.

$ `stdlib/std/args.nu`
$ `stdlib/std/fmt.nu`

: s USAGE `usage: logstat FILE [--top N] [--leak]`
: i NO_SHORT_FORM 0

: Options {
    String path
    i top
    b leak
    b help
}

@ parse_options → !Options String {
    : ArgParser parser ( args_new `logstat` `Summarises a JSON-lines access log` )
    ( args_opt parser `top` NO_SHORT_FORM `N` `Rows in each ranking` )
    ( args_flag parser `leak` NO_SHORT_FORM `Leak a copy of each server error's line` )
    ( args_flag parser `help` NO_SHORT_FORM `Print the usage` )
    ? ! ( args_parse_argv parser ) { ^ @ !Options String { F ( string_from ( args_error parser ) ) } } {}

    : b help ( args_present parser `help` )
    : String path ? help ( string_new ) \ ( __only_file ( args_positionals parser ) )
    : i top \ ( __row_count ( args_value_or parser `top` `5` ) )
    @ !Options String { T @ Options { path top ( args_present parser `leak` ) help } }
}

@ __only_file ( Vec String ) files → !String String {
    : i count ( vec_len [String] files )
    ? != count 1 { ^ @ !String String { F ( fmt1 `expected one log file, got {}` ( nurl_str_int count ) ) } } {}
    @ !String String { T ( string_clone ( vec_at [String] files 0 ) ) }
}

@ __row_count String text → !i String {
    ?? ( string_to_int text ) {
        T count ? > count 0 → @ !i String { T count }
        _ → @ !i String { F ( fmt1 `--top needs a positive whole number, not "{}"` ( string_data text ) ) }
    }
}
