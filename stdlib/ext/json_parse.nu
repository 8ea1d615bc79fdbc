// A strict RFC 8259 parser. Part of `ext/json`.

$ `stdlib/ext/json.nu`
$ `stdlib/std/utf8.nu`

/// Why and where parsing stopped. `pos` counts bytes from 0; `line` and `col` count from 1.
: JsonError { ParseErr kind i pos i line i col }

/// How deep arrays and objects may nest. Deeper input is an `Overflow`.
: i JSON_MAX_DEPTH 256

// `scratch` holds a string while it is unescaped.
: _JsonParser { ( Vec Json ) values String scratch ParseErr cause }

// Each parsing function takes an offset, pushes one value on `values`, and gives the offset after it,
// or the complement of the offset of an error. A container then takes its items in one allocation.

/// Parses one value. A byte order mark is skipped, and a lone surrogate escape becomes U+FFFD.
///     ( json_parse ` {"a": [1, "\u00e4"]} ` )  // => T {"a":[1,"ä"]}
///     ( json_parse `[1,\n 02]` )  // => F JsonError { BadFormat 6 2 3 }
@ json_parse s src → !Json JsonError { ( json_parse_slice ( slice_of_str src ) ) }

/// `json_parse` of bytes.
///     ( json_parse_bytes ( bytes_from_str `1 2` ) )  // => F JsonError { TrailingGarbage 2 1 3 }
@ json_parse_bytes ( Vec u ) src → !Json JsonError { ( json_parse_slice ( __view src ) ) }

/// `json_parse` of the `n` bytes at `src`.
///     ( json_parse_n `12` 1 )  // => T 1
unsafe @ json_parse_n * u src i n → !Json JsonError { ( json_parse_slice ( slice_from_raw [u] src n ) ) }

/// `json_parse` of a view.
///     ( json_parse_slice ( slice_of_str ` ` ) )  // => F JsonError { Empty 1 1 2 }
@ json_parse_slice ( Slice u ) src → !Json JsonError {
    : i start ( __json_skip_blanks src ( __bom_width src ) )
    ? == start ( slice_len [u] src ) { ^ ( __json_failure src Empty start ) } {}
    : ~ _JsonParser parser @ _JsonParser { ( vec_with_cap [Json] 32 ) ( string_new ) BadFormat }
    : i end ( __json_value src start parser 0 )
    ? < end 0 { ^ ( __json_failure src . parser cause ~ end ) } {}
    : i rest ( __json_skip_blanks src end )
    ? < rest ( slice_len [u] src ) { ^ ( __json_failure src TrailingGarbage rest ) } {}
    ?? ( vec_pop [Json] . parser values ) {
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

inline @ __json_value ( Slice u ) text i at inout _JsonParser parser i depth → i {
    : ( Vec Json ) values . parser values
    ?? ( slice_byte text at ) {
        34 → ( __json_string text at parser )
        91 → ( __json_container text at parser + depth 1 )
        123 → ( __json_container text at parser + depth 1 )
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

@ __json_container ( Slice u ) text i open inout _JsonParser parser i depth → i {
    : ( Vec Json ) values . parser values
    ? > depth JSON_MAX_DEPTH {
        = . parser cause Overflow
        ^ ~ open
    } {}
    : b is_object == ( slice_byte text open ) 123
    : i closer ? is_object 125 93
    : i first ( vec_len [Json] values )
    : ~ i at ( __json_skip_blanks text + open 1 )
    : ~ b more != ( slice_byte text at ) closer
    ~ more {
        ? is_object {
            = at ( __json_key text at parser )
            ? < at 0 { ^ at } {}
        } {}
        = at ( __json_value text at parser depth )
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
inline @ __json_key ( Slice u ) text i at inout _JsonParser parser → i {
    ? != ( slice_byte text at ) 34 { ^ ~ at } {}
    : i end ( __json_string text at parser )
    ? < end 0 { ^ end } {}
    : i colon ( __json_skip_blanks text end )
    ? == ( slice_byte text colon ) 58 ( __json_skip_blanks text + colon 1 ) ~ colon
}

// The bytes from `start` to `end`. Most are few, and are copied as one block with what follows them.
inline unsafe @ __json_copy ( Slice u ) text i start i end → String {
    ? | > - end start 15 > + start 16 . text len { ^ ( __string_of ( __slice_range text start end ) ) } {}
    : *__Buffer buffer ( __string_blank 0 15 )
    ( memcpy . buffer data ( __offset . text data start ) 16 )
    ( __string_end_at buffer - end start )
    @ String { # s buffer }
}

// At least one digit.
inline @ __json_digits ( Slice u ) text i from → i {
    : ~ i at from
    ~ ( is_digit ( slice_byte text at ) ) { = at + at 1 }
    ? > at from at ~ at
}

inline @ __json_number ( Slice u ) text i start ( Vec Json ) values → i {
    : ~ i at + start # i == ( slice_byte text start ) 45
    = at ? == ( slice_byte text at ) 48 + at 1 ( __json_digits text at )
    ? == ( slice_byte text at ) 46 { = at ( __json_digits text + at 1 ) } {}
    ? == | ( slice_byte text at ) 32 101 { = at ( __json_digits text + + at 1 ( __sign_width text + at 1 ) ) } {}
    ? >= at 0 { ( vec_push [Json] values @ Json { JNum ( __json_copy text start at ) } ) } {}
    at
}

// A bit for each quote, backslash and control byte.
inline @ __json_marks v128 block → u64 {
    : v128 marks ( __lanes `or` 8 ( __bytes_equal block 34 ) ( __bytes_equal block 92 ) )
    ( __lane_mask ( __lanes `or` 8 marks ( __lanes `ult` 8 block ( __splat [v128] 8 32 ) ) ) )
}

// The sixteen bytes from `at`, with zeros, which count as control bytes, past the end.
inline unsafe @ __json_block ( Slice u ) text i at → v128 {
    ? <= + at 16 . text len { ^ ( __load_block . text data at ) } {}
    : ~ v128 last ( __splat [v128] 8 0 )
    ( nurl_memcpy ( __address_of [v128] last ) ( __offset . text data at ) - . text len at )
    last
}

// The offset of the next quote, backslash or control byte, or the length.
inline @ __json_plain_end ( Slice u ) text i from → i {
    : ~ i at from
    ~ T {
        : u64 marks ( __json_marks ( __json_block text at ) )
        ? != marks 0 { ^ + at # i ( __bits `ctz` marks ) } {}
        = at + at 16
    }
}

@ __json_string ( Slice u ) text i quote inout _JsonParser parser → i {
    : i end ( __json_plain_end text + quote 1 )
    ? != ( slice_byte text end ) 34 { ^ ( __json_escaped_string text + quote 1 parser ) } {}
    ( vec_push [Json] . parser values @ Json { JStr ( __json_copy text + quote 1 end ) } )
    + end 1
}

// Copies a block at a time, and keeps the part of it before the first mark.
unsafe @ __json_escaped_string ( Slice u ) text i start _JsonParser parser → i {
    : String content . parser scratch
    ( string_clear content )
    : *__Buffer buffer . content ctl
    : ~ i at start
    ~ T {
        : v128 block ( __json_block text at )
        : *v128 room ( string_reserve_at content 16 )
        = . room 0 block
        : i plain ( __bits `ctz` | ( __json_marks block ) 0x10000 )
        = . buffer length + . buffer length plain
        = at + at plain
        ? == plain 16 { continue } {}
        ? != ( slice_byte text at ) 92 { break } {}
        = at ( __json_escape text + at 1 content )
        ? < at 0 { ^ at } {}
    }
    ? != ( slice_byte text at ) 34 { ^ ~ at } {}
    ( vec_push [Json] . parser values @ Json { JStr ( string_clone content ) } )
    + at 1
}

// Appends what the escape whose letter is at `at` stands for.
@ __json_escape ( Slice u ) text i at String content → i {
    : i letter ( slice_byte text at )
    ? == letter 117 { ^ ( __json_unicode_escape text + at 1 content ) } {}
    : i byte ? | == letter 34 | == letter 92 == letter 47 letter ?? letter { 98 → 8 102 → 12 110 → 10 114 → 13 116 → 9 _ → ^ ~ at }
    ( string_push_char content byte )
    + at 1
}

// The value of four hexadecimal digits, or a negative number.
inline @ __json_code_unit ( Slice u ) text i at → i {
    ? > + at 4 ( slice_len [u] text ) { ^ -1 } {}
    : ( Slice u ) digits ( slice_window [u] text at 4 )
    : i high | << ( hex_val ( slice_byte digits 0 ) ) 4 ( hex_val ( slice_byte digits 1 ) )
    | << high 8 | << ( hex_val ( slice_byte digits 2 ) ) 4 ( hex_val ( slice_byte digits 3 ) )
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
