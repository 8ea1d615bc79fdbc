// Levelled logging to standard error, as text or as one JSON object a line.

$ `stdlib/std/fmt.nu`
$ `stdlib/ext/json.nu`

: ~ i __log_threshold 1
: ~ b __log_as_json F

/// Shows messages from level `lvl` on. It starts at `info`.
///     ( log_set_level ( log_level_off ) )
///     ( log_get_level )  // => 4
@ log_set_level i lvl → v { = __log_threshold lvl }

/// The lowest level that is shown.
@ log_get_level → i { __log_threshold }

/// The level that shows nothing.
@ log_level_off → i { 4 }

/// Chooses JSON lines or text.
///     ( log_set_json T )
///     ( log_get_json )  // => T
@ log_set_json b on → v { = __log_as_json on }

/// Whether lines are JSON.
@ log_get_json → b { __log_as_json }

// Writes a message with the first `count` of three pairs.
@ __log i level s msg i count s k1 s v1 s k2 s v2 s k3 s v3 → v {
    ? < level __log_threshold { ^ } {}
    : b as_json __log_as_json
    : ( Vec u ) line ( vec_with_cap [u] 128 )
    ? as_json {
        ( bytes_extend_str line `{"level":` )
        ( bytes_extend_str line ?? level { 0 → `"debug"` 1 → `"info"` 2 → `"warn"` _ → `"error"` } )
        ( __log_pair line T `msg` msg )
    } {
        ( bytes_extend_str line ?? level { 0 → `[DEBUG] ` 1 → `[INFO]  ` 2 → `[WARN]  ` _ → `[ERROR] ` } )
        ( bytes_extend_str line msg )
    }
    ? >= count 1 { ( __log_pair line as_json k1 v1 ) } {}
    ? >= count 2 { ( __log_pair line as_json k2 v2 ) } {}
    ? >= count 3 { ( __log_pair line as_json k3 v3 ) } {}
    ? as_json { ( vec_push [u] line 125 ) } {}
    ( __eprintln ( string_from_vec line ) )
}

@ __log_pair ( Vec u ) line b as_json s key s value → v {
    ? ! as_json { ^ ( bytes_extend_str line ( nurl_str_cat4 ` ` key `=` value ) ) } {}
    ( vec_push [u] line 44 )
    ( __json_quote line ( slice_of_str key ) )
    ( vec_push [u] line 58 )
    ( __json_quote line ( slice_of_str value ) )
}

@ __log_format i level s tmpl i count s a s b s c → v {
    ? < level __log_threshold { ^ } {}
    : String message ( __fmt_some tmpl count a b c `` )
    ( __log level ( string_data message ) 0 `` `` `` `` `` `` )
}

/// The level of `log_debug`.
///     ( log_level_debug )  // => 0
@ log_level_debug → i { 0 }

/// Logs `msg` at the debug level.
@ log_debug s msg → v { ( __log 0 msg 0 `` `` `` `` `` `` ) }

/// `log_debug` of `fmt1`.
@ log_debugf1 s tmpl s a → v { ( __log_format 0 tmpl 1 a `` `` ) }

/// `log_debug` of `fmt2`.
@ log_debugf2 s tmpl s a s b → v { ( __log_format 0 tmpl 2 a b `` ) }

/// `log_debug` of `fmt3`.
@ log_debugf3 s tmpl s a s b s c → v { ( __log_format 0 tmpl 3 a b c ) }

/// `log_debug` with one key and value.
@ log_debug_kv1 s msg s k1 s v1 → v { ( __log 0 msg 1 k1 v1 `` `` `` `` ) }

/// `log_debug` with two keys and values.
@ log_debug_kv2 s msg s k1 s v1 s k2 s v2 → v { ( __log 0 msg 2 k1 v1 k2 v2 `` `` ) }

/// `log_debug` with three keys and values.
@ log_debug_kv3 s msg s k1 s v1 s k2 s v2 s k3 s v3 → v { ( __log 0 msg 3 k1 v1 k2 v2 k3 v3 ) }

/// The level of `log_info`.
///     ( log_level_info )  // => 1
@ log_level_info → i { 1 }

/// Logs `msg` at the info level.
@ log_info s msg → v { ( __log 1 msg 0 `` `` `` `` `` `` ) }

/// `log_info` of `fmt1`.
@ log_infof1 s tmpl s a → v { ( __log_format 1 tmpl 1 a `` `` ) }

/// `log_info` of `fmt2`.
@ log_infof2 s tmpl s a s b → v { ( __log_format 1 tmpl 2 a b `` ) }

/// `log_info` of `fmt3`.
@ log_infof3 s tmpl s a s b s c → v { ( __log_format 1 tmpl 3 a b c ) }

/// `log_info` with one key and value.
@ log_info_kv1 s msg s k1 s v1 → v { ( __log 1 msg 1 k1 v1 `` `` `` `` ) }

/// `log_info` with two keys and values.
@ log_info_kv2 s msg s k1 s v1 s k2 s v2 → v { ( __log 1 msg 2 k1 v1 k2 v2 `` `` ) }

/// `log_info` with three keys and values.
@ log_info_kv3 s msg s k1 s v1 s k2 s v2 s k3 s v3 → v { ( __log 1 msg 3 k1 v1 k2 v2 k3 v3 ) }

/// The level of `log_warn`.
///     ( log_level_warn )  // => 2
@ log_level_warn → i { 2 }

/// Logs `msg` at the warn level.
@ log_warn s msg → v { ( __log 2 msg 0 `` `` `` `` `` `` ) }

/// `log_warn` of `fmt1`.
@ log_warnf1 s tmpl s a → v { ( __log_format 2 tmpl 1 a `` `` ) }

/// `log_warn` of `fmt2`.
@ log_warnf2 s tmpl s a s b → v { ( __log_format 2 tmpl 2 a b `` ) }

/// `log_warn` of `fmt3`.
@ log_warnf3 s tmpl s a s b s c → v { ( __log_format 2 tmpl 3 a b c ) }

/// `log_warn` with one key and value.
@ log_warn_kv1 s msg s k1 s v1 → v { ( __log 2 msg 1 k1 v1 `` `` `` `` ) }

/// `log_warn` with two keys and values.
@ log_warn_kv2 s msg s k1 s v1 s k2 s v2 → v { ( __log 2 msg 2 k1 v1 k2 v2 `` `` ) }

/// `log_warn` with three keys and values.
@ log_warn_kv3 s msg s k1 s v1 s k2 s v2 s k3 s v3 → v { ( __log 2 msg 3 k1 v1 k2 v2 k3 v3 ) }

/// The level of `log_error`.
///     ( log_level_error )  // => 3
@ log_level_error → i { 3 }

/// Logs `msg` at the error level.
@ log_error s msg → v { ( __log 3 msg 0 `` `` `` `` `` `` ) }

/// `log_error` of `fmt1`.
@ log_errorf1 s tmpl s a → v { ( __log_format 3 tmpl 1 a `` `` ) }

/// `log_error` of `fmt2`.
@ log_errorf2 s tmpl s a s b → v { ( __log_format 3 tmpl 2 a b `` ) }

/// `log_error` of `fmt3`.
@ log_errorf3 s tmpl s a s b s c → v { ( __log_format 3 tmpl 3 a b c ) }

/// `log_error` with one key and value.
@ log_error_kv1 s msg s k1 s v1 → v { ( __log 3 msg 1 k1 v1 `` `` `` `` ) }

/// `log_error` with two keys and values.
@ log_error_kv2 s msg s k1 s v1 s k2 s v2 → v { ( __log 3 msg 2 k1 v1 k2 v2 `` `` ) }

/// `log_error` with three keys and values.
@ log_error_kv3 s msg s k1 s v1 s k2 s v2 s k3 s v3 → v { ( __log 3 msg 3 k1 v1 k2 v2 k3 v3 ) }
