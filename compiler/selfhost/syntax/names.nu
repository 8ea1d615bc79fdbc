// Every distinct name, path and string literal, under one number.

: Names { Table table ( Vec String ) texts }

// These come first, so the lexer tells them by number. The primitive types have the same numbers.
: s RESERVED_WORDS `v b s i i32 i16 i8 u u16 u32 u64 f f32 i64 u8 f64 v128 v256 v512 T F Z pub simd inline unsafe break continue`
: i FIRST_TYPE_ALIAS 13
: i FIRST_VECTOR_TYPE 16
: i TRUE_NAME 19
: i FIRST_KEYWORD 21
: i FIRST_FREE_NAME 28

@ names_new → Names {
    : Names names @ Names { ( table_new ) ( vec_new [String] ) }
    ~ word ( string_split ( string_from RESERVED_WORDS ) ` ` ) { ( intern_bytes names ( string_bytes word ) ) }
    names
}

@ intern_bytes Names names ( Slice u ) bytes → i {
    : i length ( slice_len [u] bytes )
    : ~ i hash 0
    : ~ i index 0
    ~ < index length {
        = hash + * hash 0x100000001b3 ( slice_byte bytes index )
        = index + index 1
    }
    : ~ i collisions 0
    ~ T {
        : i name ( table_add . names table hash collisions )
        ? == name ( vec_len [String] . names texts ) {
            : String text ( string_with_cap length )
            ( string_push_window text bytes 0 length )
            ( vec_push [String] . names texts text )
            ^ name
        } {}
        ? ( slice_bytes_eq bytes ( string_bytes ( vec_at [String] . names texts name ) ) ) { ^ name } {}
        = collisions + collisions 1
    }
}

@ intern inout Compiler c s text → i { ( intern_bytes . c names ( slice_of_str text ) ) }

@ name_text inout Compiler c i name → String { ( vec_at [String] . . c names texts name ) }

@ spells inout Compiler c i name s text → b {
    ( slice_bytes_eq ( string_bytes ( name_text c name ) ) ( slice_of_str text ) )
}

@ name_starts_with inout Compiler c i name s prefix → b { ( string_starts_with ( name_text c name ) prefix ) }

// The position of `name` among `words`, which single blanks separate, or NONE.
@ position_among inout Compiler c i name s words → i {
    : ( Slice u ) wanted ( string_bytes ( name_text c name ) )
    : ( Slice u ) bytes ( slice_of_str words )
    : ~ i position 0
    : ~ i start 0
    ~ < start ( slice_len [u] bytes ) {
        : ~ i end start
        ~ > ( slice_byte bytes end ) 32 { = end + end 1 }
        ? ( slice_bytes_eq wanted ( slice_window [u] bytes start - end start ) ) { ^ position } {}
        = position + position 1
        = start + end 1
    }
    NONE
}

@ is_among inout Compiler c i name s words → b { != ( position_among c name words ) NONE }
