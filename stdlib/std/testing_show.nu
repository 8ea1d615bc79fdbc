// Values as text, for assertions and examples. Different values never show alike.

$ `stdlib/core/string.nu`

unsafe @ __show [A] A value → String { ( __shown value ) }

@ __show_next [A] sink String shown A part → String {
    ( string_push_char shown 32 )
    ( string_append shown ( __show [A] part ) )
    shown
}

@ __show_closed sink String shown → String {
    ( string_push_str shown ` }` )
    shown
}

@ __show_bool b value → String { ( string_from ? value `T` `F` ) }

@ __show_signed i value → String { ( string_from ( nurl_str_int value ) ) }

@ __show_unsigned u64 value → String {
    : String digits ? >= value 10 ( __show_unsigned / value 10 ) ( string_new )
    ( string_push_int digits % value 10 )
    digits
}

@ __show_float f value → String { ( string_from ( nurl_str_float value ) ) }

@ __show_text s text → String { ( __show_bytes ( slice_of_str text ) ) }

@ __show_bytes ( Slice u ) text → String {
    : i backtick 96
    : i backslash 92
    : String shown ( string_new )
    ( string_push_char shown backtick )
    : ~ i at 0
    ~ < at ( slice_len [u] text ) {
        : i byte ( slice_at [u] text at )
        ? | | < byte 32 == byte 127 | == byte backtick == byte backslash { ( string_push_char shown backslash ) } {}
        ?? byte {
            9 → ( string_push_str shown `t` )
            10 → ( string_push_str shown `n` )
            13 → ( string_push_str shown `r` )
            _ → ? | < byte 32 == byte 127 ( __push_hex_escape shown byte ) ( string_push_char shown byte )
        }
        = at + at 1
    }
    ( string_push_char shown backtick )
    shown
}

@ __push_hex_escape String shown i byte → v {
    ( string_push_str shown `x` )
    ~ digit [i | >> byte 4 & byte 15] { ( string_push_char shown ( nurl_str_get `0123456789abcdef` digit ) ) }
}

@ __show_items [A] [A items → String {
    : String shown ( string_from `[` )
    : ~ s separator ``
    ~ item items {
        ( string_push_str shown separator )
        ( string_append shown ( __show [A] item ) )
        = separator ` `
    }
    ( string_push_str shown `]` )
    shown
}

// The compiler finds the rest by name. Each is read only in a program that has its type.

@ __String_show String text → String { ( __show_bytes ( string_bytes text ) ) }

@ __Vec_show [A] ( Vec A ) items → String { ( __show_items [A] ( __vec_elements [A] items ) ) }

unsafe @ __Slice_show [A] ( Slice A ) items → String {
    ? ( __same_type [A u] ) {
        ( __show_bytes items )
    } {
        ( __show_items [A] ( __view_of items @ [A { . items data . items len } ) )
    }
}

@ __Box_show [A] ( Box A ) box → String { ( __show [A] ( box_get [A] box ) ) }

@ __Path_show Path path → String { ( __show_text ( path_str path ) ) }

@ __PanicInfo_show PanicInfo info → String { ( __String_show . info msg ) }

@ __Json_show Json json → String { ( json_stringify json ) }
