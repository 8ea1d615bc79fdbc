// A strict RFC 8259 parser. Part of `ext/json`.

$ `stdlib/ext/json.nu`
$ `stdlib/std/utf8.nu`

/// Why and where parsing stopped. `pos` counts bytes from 0; `line` and `col` count from 1.
: JsonError { ParseErr kind i pos i line i col }

/// How deep arrays and objects may nest. Deeper input is an `Overflow`.
: i JSON_MAX_DEPTH 256

// Each parsing function takes an offset, pushes one value on `values`, and gives the offset after it,
// or the complement of the offset of an error. A container then takes its items in one allocation.

/// Parses one value. A byte order mark is skipped, and a lone surrogate escape becomes U+FFFD.
///     ( json_parse ` {"a": [1, "\u00e4"]} ` )  // => T {"a":[1,"ä"]}
///     ( json_parse `[1,\n 02]` )  // => F bad format at line 2 col 3
@ json_parse s src → !Json JsonError { ( json_parse_slice ( slice_of_str src ) ) }

/// `json_parse` of bytes.
///     ( json_parse_bytes ( bytes_from_str `1 2` ) )  // => F trailing garbage at line 1 col 3
@ json_parse_bytes ( Vec u ) src → !Json JsonError { ( json_parse_slice ( __view src ) ) }

/// `json_parse` of the `n` bytes at `src`.
///     ( json_parse_n `12` 1 )  // => T 1
unsafe @ json_parse_n *u src i n → !Json JsonError { ( json_parse_slice ( slice_from_raw [u] src n ) ) }

/// `json_parse` of a view.
///     ( json_parse_slice ( slice_of_str ` ` ) )  // => F empty input at line 1 col 2
@ json_parse_slice ( Slice u ) src → !Json JsonError {
    : i start ( __json_skip_blanks src ( __bom_width src ) )
    ? == start ( slice_len [u] src ) { ^ ( __json_failure src Empty start ) } {}
    : ( Vec Json ) values ( vec_with_cap [Json] 32 )
    : ~ ParseErr cause BadFormat
    : i end ( __json_value src start values 0 cause )
    ? < end 0 { ^ ( __json_failure src cause ~ end ) } {}
    : i rest ( __json_skip_blanks src end )
    ? < rest ( slice_len [u] src ) { ^ ( __json_failure src TrailingGarbage rest ) } {}
    ?? ( vec_pop [Json] values ) {
        T value → @ !Json JsonError { T value }
        F → ( __json_failure src Empty start )
    }
}

/// The error in words, with its line and column.
///     ( json_format_error @ JsonError { Overflow 0 1 257 } )  // => `overflow at line 1 col 257`
@ json_format_error JsonError e → String {
    : String text ( string_from ( parse_err_msg . e kind ) )
    ( string_push_str text ` at line ` )
    ( string_push_int text . e line )
    ( string_push_str text ` col ` )
    ( string_push_int text . e col )
    text
}

@ __json_failure ( Slice u ) text ParseErr kind i pos → !Json JsonError {
    : ~ i line 1
    : ~ i line_start 0
    ~ T {
        : i line_end ( __slice_find_byte text 10 line_start )
        ? >= line_end pos { break } {}
        = line + line 1
        = line_start + line_end 1
    }
    @ !Json JsonError { F @ JsonError { kind pos line + - pos line_start 1 } }
}

inline @ __json_skip_blanks ( Slice u ) text i from → i {
    : ~ i at from
    ~ ( __is_blank ( slice_byte text at ) ) { = at + at 1 }
    at
}

inline @ __json_value ( Slice u ) text i at ( Vec Json ) values i depth inout ParseErr cause → i {
    ?? ( slice_byte text at ) {
        34 → ( __json_string text at values )
        91 → ( __json_container text at values + depth 1 cause )
        123 → ( __json_container text at values + depth 1 cause )
        102 → ( __json_word text at `false` values @ Json { JBool F } )
        110 → ( __json_word text at `null` values @ Json { JNull } )
        116 → ( __json_word text at `true` values @ Json { JBool T } )
        _ → ( __json_number text at values )
    }
}

inline @ __json_word ( Slice u ) text i at s word ( Vec Json ) values Json value → i {
    ( vec_push [Json] values value )
    ? ( __slice_starts_with ( __slice_from text at ) ( slice_of_str word ) ) + at ( strlen word ) ~ at
}

@ __json_container ( Slice u ) text i open ( Vec Json ) values i depth inout ParseErr cause → i {
    ? > depth JSON_MAX_DEPTH {
        = cause Overflow
        ^ ~ open
    } {}
    : b is_object == ( slice_byte text open ) 123
    : i closer ? is_object 125 93
    : i first ( vec_len [Json] values )
    : ~ i at ( __json_skip_blanks text + open 1 )
    : ~ b more != ( slice_byte text at ) closer
    ~ more {
        ? is_object {
            = at ( __json_key text at values )
            ? < at 0 { ^ at } {}
        } {}
        = at ( __json_value text at values depth cause )
        ? < at 0 { ^ at } {}
        = at ( __json_skip_blanks text at )
        = more == ( slice_byte text at ) 44
        ? more { = at ( __json_skip_blanks text + at 1 ) } {}
    }
    ? != ( slice_byte text at ) closer { ^ ~ at } {}
    : ( Vec Json ) items ( vec_split_off_packed [Json] values first )
    ? is_object { ( vec_push [Json] values @ Json { JObj items } ) } { ( vec_push [Json] values @ Json { JArr items } ) }
    + at 1
}

// A key and its colon.
inline @ __json_key ( Slice u ) text i at ( Vec Json ) values → i {
    ? != ( slice_byte text at ) 34 { ^ ~ at } {}
    : i end ( __json_string text at values )
    ? < end 0 { ^ end } {}
    : i colon ( __json_skip_blanks text end )
    ? == ( slice_byte text colon ) 58 ( __json_skip_blanks text + colon 1 ) ~ colon
}

// At least one digit.
inline @ __json_digits ( Slice u ) text i from → i {
    : ~ i at from
    ~ ( is_digit ( slice_byte text at ) ) { = at + at 1 }
    ? > at from at ~ at
}

@ __json_number ( Slice u ) text i start ( Vec Json ) values → i {
    : ~ i at + start # i == ( slice_byte text start ) 45
    = at ? == ( slice_byte text at ) 48 + at 1 ( __json_digits text at )
    ? == ( slice_byte text at ) 46 { = at ( __json_digits text + at 1 ) } {}
    ? == | ( slice_byte text at ) 32 101 { = at ( __json_digits text + + at 1 ( __sign_width text + at 1 ) ) } {}
    ? >= at 0 { ( vec_push [Json] values @ Json { JNum ( __string_of ( __slice_range text start at ) ) } ) } {}
    at
}

// The offset of the next quote, backslash or control byte, or the length.
inline unsafe @ __json_plain_end ( Slice u ) text i from → i {
    : ~ i at from
    ~ <= + at 16 . text len {
        : v128 block ( __load_block . text data at )
        : v128 marks ( __lanes `or` 8 ( __bytes_equal block 34 ) ( __bytes_equal block 92 ) )
        : u64 hits ( __lane_mask ( __lanes `or` 8 marks ( __lanes `ult` 8 block ( __splat [v128] 8 32 ) ) ) )
        ? != hits 0 { ^ + at # i ( __bits `ctz` hits ) } {}
        = at + at 16
    }
    ~ & >= ( slice_byte text at ) 32 & != ( slice_byte text at ) 34 != ( slice_byte text at ) 92 { = at + at 1 }
    at
}

@ __json_string ( Slice u ) text i quote ( Vec Json ) values → i {
    : ~ i at ( __json_plain_end text + quote 1 )
    : String content ( __string_of ( __slice_range text + quote 1 at ) )
    ~ != ( slice_byte text at ) 34 {
        ? != ( slice_byte text at ) 92 { ^ ~ at } {}
        : i plain ( __json_escape text + at 1 content )
        ? < plain 0 { ^ plain } {}
        = at ( __json_plain_end text plain )
        ( __string_push content ( __slice_range text plain at ) )
    }
    ( vec_push [Json] values @ Json { JStr content } )
    + at 1
}

// Appends what the escape whose letter is at `at` stands for.
@ __json_escape ( Slice u ) text i at String content → i {
    : i letter ( slice_byte text at )
    ? == letter 117 { ^ ( __json_unicode_escape text + at 1 content ) } {}
    ( string_push_char content ?? letter {
        34 → 34
        47 → 47
        92 → 92
        98 → 8
        102 → 12
        110 → 10
        114 → 13
        116 → 9
        _ → ^ ~ at
    } )
    + at 1
}

// The value of four hexadecimal digits, or a negative number.
@ __json_code_unit ( Slice u ) text i at → i {
    : i high | << ( hex_val ( slice_byte text at ) ) 4 ( hex_val ( slice_byte text + at 1 ) )
    | << high 8 | << ( hex_val ( slice_byte text + at 2 ) ) 4 ( hex_val ( slice_byte text + at 3 ) )
}

@ __json_unicode_escape ( Slice u ) text i at String content → i {
    : i unit ( __json_code_unit text at )
    ? < unit 0 { ^ ~ at } {}
    ? & ( __is_between unit 0xd800 0xdbff ) & == ( slice_byte text + at 4 ) 92 == ( slice_byte text + at 5 ) 117 {
        : i low ( __json_code_unit text + at 6 )
        ? ( __is_between low 0xdc00 0xdfff ) {
            ( utf8_push_cp content + 0x10000 | << - unit 0xd800 10 - low 0xdc00 )
            ^ + at 10
        } {}
    } {}
    ( utf8_push_cp content unit )
    + at 4
}
