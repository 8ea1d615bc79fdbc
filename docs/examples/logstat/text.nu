// Text for the terminal: columns, percentages, sizes and bars.

$ `stdlib/std/fmt.nu`

: i BOM_LENGTH 3

@ without_bom String text → String {
    : b has_bom & & == ( string_get text 0 ) 0xef == ( string_get text 1 ) 0xbb == ( string_get text 2 ) 0xbf
    ( string_substr text ? has_bom BOM_LENGTH 0 ( string_len text ) )
}

// Turns control characters into `?`. Anyone can put an escape sequence into a request's path.
@ printable String text → String {
    : String shown ( string_new )
    : ~ i at 0
    ~ < at ( string_len text ) {
        : i width ( __control_width text at )
        ? > width 0 { ( string_push_str shown `?` ) } { ( string_push_char shown ( string_get text at ) ) }
        = at + at ? > width 0 width 1
    }
    shown
}

// The bytes of the control character at `at`, or 0 for any other. U+0080 to U+009F take two.
@ __control_width String text i at → i {
    : i byte ( string_get text at )
    : i next ( string_get text + at 1 )
    ? | < byte 0x20 == byte 0x7f 1
    ? & == byte 0xc2 & >= next 0x80 <= next 0x9f 2
    0
}

@ right_aligned String text i width → String {
    ( string_concat ( string_repeat ( string_from ` ` ) - width ( string_len text ) ) text )
}

@ number_column i number i width → String { ( right_aligned ( string_from ( nurl_str_int number ) ) width ) }

@ percentage i part i whole → String { ( __one_decimal * part 100 whole `%` ) }

@ byte_size i bytes → String {
    ? < bytes 1000000 ( __one_decimal bytes 1000 ` kB` )
    ? < bytes 1000000000 ( __one_decimal bytes 1000000 ` MB` )
    ( __one_decimal / bytes 1000 1000000 ` GB` )
}

// The quotient, rounded half up.
@ __one_decimal i dividend i divisor s unit → String {
    : i tenths / + * dividend 10 / divisor 2 divisor
    ( fmt3 `{}.{}{}` ( nurl_str_int / tenths 10 ) ( nurl_str_int % tenths 10 ) unit )
}

// Rounds up, so that only zero has no bar.
@ bar i value i largest i width → String {
    ( string_repeat ( string_from `#` ) / + * value width - largest 1 largest )
}

@ print_row [String cells → v {
    : String row ( string_new )
    ~ cell cells {
        ( string_push_str row `  ` )
        ( string_append row cell )
    }
    ( nurl_println ( string_data ( string_trim_end row ) ) )
}
