// Command-line options: `--name v`, `--name=v`, `-n v`, `-nv`, clustered flags and `--`.

$ `stdlib/core/string.nu`

/// The options that a program takes, and all that has been parsed. Queries use an option's long name.
: ArgParser { String prog String about ( Vec _Option ) options ( Vec String ) positionals String error }

// A flag has no metavar, and an empty value for each time that it was given.
: _Option { String long i short String metavar String help ( Vec String ) values }

/// A parser without options.
///     : ArgParser p ( args_new `tool` `Does a job.` )
///     ( args_flag p `verbose` 118 `Says more.` ) ( args_opt p `out` 111 `FILE` `Where to write.` )
///     ( args_parse p ( string_split ( string_from `-vvoa.txt in --out=b.txt -- -v` ) ` ` ) )  // => T
///     ( args_count p `verbose` )  // => 2
///     ( args_values p `out` )  // => [`a.txt` `b.txt`]
///     ( args_positionals p )  // => [`in` `-v`]
@ args_new s prog s about → ArgParser {
    @ ArgParser { ( string_from prog ) ( string_from about ) ( vec_new [_Option] ) ( vec_new [String] ) ( string_new ) }
}

/// Releases `p` early.
@ args_free sink ArgParser p → v {}

@ __args_add ArgParser p s long i short s metavar s help → v {
    : _Option option @ _Option { ( string_from long ) short ( string_from metavar ) ( string_from help ) ( vec_new [String] ) }
    ( vec_push [_Option] . p options option )
}

/// Adds an option without a value. `short` is a character code, or 0.
@ args_flag ArgParser p s long i short s help → v { ( __args_add p long short `` help ) }

/// Adds an option that takes a value.
@ args_opt ArgParser p s long i short s metavar s help → v {
    ( __args_add p long short ? == ( strlen metavar ) 0 `VALUE` metavar help )
}

/// Parses the program's own arguments.
///     ( args_parse_argv ( args_new `tool` `` ) )  // => T
@ args_parse_argv ArgParser p → b {
    ( args_parse p ( vec_map [i String] ( vec_iota 1 ( nurl_argc ) ) \ i k → String { ( string_adopt ( nurl_argv k ) ) } ) )
}

/// Parses `toks` up to the first error; T if there was none.
///     : ArgParser p ( args_new `tool` `` ) ( args_opt p `out` 111 `` `` ) ( args_parse p ( string_split ( string_from `-o` ) ` ` ) )
///     ( args_error p )  // => `option '-o' requires a value`
@ args_parse ArgParser p ( Vec String ) toks → b {
    ( string_clear . p error )
    : ~ b options_ended F
    : ~ i next 0
    ~ & < next ( vec_len [String] toks ) ! ( args_has_error p ) {
        : ( Slice u ) token ( string_bytes ( vec_at [String] toks next ) )
        = next + next 1
        ? | options_ended | != ( slice_byte token 0 ) 45 == ( slice_len [u] token ) 1 {
            ( vec_push [String] . p positionals ( __string_of token ) )
        } ? != ( slice_byte token 1 ) 45 {
            ( __args_cluster p token toks next )
        } ? > ( slice_len [u] token ) 2 {
            ( __args_long p token toks next )
        } { = options_ended T }
    }
    ! ( args_has_error p )
}

@ __args_index ArgParser p ( Slice u ) long → i {
    ( __vec_position [_Option] . p options \ _Option option → b { ( slice_bytes_eq ( string_bytes . option long ) long ) } T )
}

@ __args_fail ArgParser p s before ( Slice u ) spelling s after → v {
    ( string_push_str . p error before )
    ( __string_push . p error spelling )
    ( string_push_str . p error after )
}

@ __args_takes_value ArgParser p i index → b { > ( string_len . ( vec_at [_Option] . p options index ) metavar ) 0 }

@ __args_record ArgParser p i index ( Slice u ) value → v {
    ( vec_push [String] . ( vec_at [_Option] . p options index ) values ( __string_of value ) )
}

@ __args_record_next ArgParser p i index ( Slice u ) spelling ( Vec String ) toks inout i next → v {
    ?? ( vec_get [String] toks next ) {
        T value → ( __args_record p index ( string_bytes value ) )
        F → ( __args_fail p `option '` spelling `' requires a value` )
    }
    = next + next 1
}

@ __args_long ArgParser p ( Slice u ) token ( Vec String ) toks inout i next → v {
    : i equals ( __slice_find_byte token 61 0 )
    : b has_value < equals ( slice_len [u] token )
    : ( Slice u ) spelling ( slice_prefix [u] token equals )
    : i index ( __args_index p ( __slice_from spelling 2 ) )
    ? < index 0 { ^ ( __args_fail p `unknown option: ` spelling `` ) } {}
    ? ( __args_takes_value p index ) {
        ? has_value { ( __args_record p index ( __slice_from token + equals 1 ) ) } { ( __args_record_next p index spelling toks next ) }
    } {
        ? has_value { ( __args_fail p `option '` spelling `' takes no value` ) } { ( __args_record p index ( slice_empty [u] ) ) }
    }
}

@ __args_cluster ArgParser p ( Slice u ) token ( Vec String ) toks inout i next → v {
    : ~ i at 1
    ~ < at ( slice_len [u] token ) {
        : i letter ( slice_byte token at )
        : String spelling ( string_from `-` )
        ( string_push_char spelling letter )
        = at + at 1
        : i index ( __vec_position [_Option] . p options \ _Option option → b { == . option short letter } T )
        ? < index 0 { ^ ( __args_fail p `unknown option: ` ( string_bytes spelling ) `` ) } {}
        ? ( __args_takes_value p index ) {
            ? < at ( slice_len [u] token ) { ^ ( __args_record p index ( __slice_from token at ) ) } {}
            ^ ( __args_record_next p index ( string_bytes spelling ) toks next )
        } {}
        ( __args_record p index ( slice_empty [u] ) )
    }
}

/// Whether the option was given.
///     ( args_present ( args_new `tool` `` ) `help` )  // => F
@ args_present ArgParser p s long → b { > ( args_count p long ) 0 }

/// How often the option was given.
@ args_count ArgParser p s long → i {
    ?? ( vec_get [_Option] . p options ( __args_index p ( slice_of_str long ) ) ) {
        T option → ( vec_len [String] . option values )
        F → 0
    }
}

/// Copies of the option's values, in order.
@ args_values ArgParser p s long → ( Vec String ) {
    : i index ( __args_index p ( slice_of_str long ) )
    ? & >= index 0 ( __args_takes_value p index ) { ^ ( vec_clone [String] . ( vec_at [_Option] . p options index ) values ) } {}
    ( vec_new [String] )
}

/// The option's last value.
@ args_value ArgParser p s long → ?String { ( vec_pop [String] ( args_values p long ) ) }

/// The option's last value, or `default`.
///     ( args_value_or ( args_new `tool` `` ) `out` `a.out` )  // => `a.out`
@ args_value_or ArgParser p s long s default → String { ?? ( args_value p long ) { T value → value F → ( string_from default ) } }

/// Lends the arguments that were not options.
@ args_positionals ArgParser p → ( Vec String ) { . p positionals }

/// How many arguments were not options.
///     ( args_positional_count ( args_new `tool` `` ) )  // => 0
@ args_positional_count ArgParser p → i { ( vec_len [String] . p positionals ) }

/// Whether parsing failed.
@ args_has_error ArgParser p → b { > ( string_len . p error ) 0 }

/// A view of the error's text; empty without one.
@ args_error ArgParser p → s { ( string_data . p error ) }

/// The help text.
///     : ArgParser p ( args_new `tool` `Does a job.` ) ( args_opt p `out` 111 `` `Where.` ) ( args_flag p `dry` 0 `Pretend.` )
///     ( args_usage p )  // => `Usage: tool [OPTIONS] [ARGS]\nDoes a job.\n\nOptions:\n  -o, --out VALUE\n      Where.\n      --dry\n      Pretend.\n`
@ args_usage ArgParser p → String {
    : String text ( string_adopt ( nurl_str_cat3 `Usage: ` ( string_data . p prog ) ` [OPTIONS] [ARGS]\n` ) )
    ? > ( string_len . p about ) 0 { ( string_push_str text ( nurl_str_cat ( string_data . p about ) `\n` ) ) } {}
    ( string_push_str text `\nOptions:\n` )
    ~ option . p options {
        ? == . option short 0 { ( string_push_str text `      --` ) } {
            ( string_push_str text `  -` )
            ( string_push_char text . option short )
            ( string_push_str text `, --` )
        }
        ( string_append text . option long )
        ? > ( string_len . option metavar ) 0 { ( string_push_char text 32 ) } {}
        ( string_push_str text ( nurl_str_cat4 ( string_data . option metavar ) `\n      ` ( string_data . option help ) `\n` ) )
    }
    text
}
