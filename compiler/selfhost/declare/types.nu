// Types. Equal types have one number.

: | TypeKind {
    VoidType NeverType BoolType TextType
    // `first` is the width in bits, and `second` is 1 if it is signed.
    IntegerType FloatType
    // `first` is the inner type. A reference is a closure's `inout` parameter.
    PointerType OptionType SliceType ReferenceType
    // The success and the failure.
    ResultType
    // The result, and the list of parameters.
    ClosureType
    // The declaration, and the list of type arguments.
    StructType EnumType
}

: i VOID 0
: i BOOL 1
: i TEXT 2
: i INT 3
: i INT32 4
: i BYTE 7
: i UINT64 10
: i FLOAT 11
: i FLOAT32 12
: i NEVER 13
: i ADDRESS 14

: i MAX_TYPE_DEPTH 128

: Type { TypeKind kind i first i second i depth }

// `layouts` and `lifecycles` run beside `records`, and are filled on demand. A layout has a range of `members`.
: Types { Table table ( Vec Type ) records ( Vec Layout ) layouts ( Vec Lifecycle ) lifecycles ( Vec Member ) members }

@ types_new → Types {
    @ Types { ( table_new ) ( vec_new [Type] ) ( vec_new [Layout] ) ( vec_new [Lifecycle] ) ( vec_new [Member] ) }
}

// In the order of their names.
@ add_primitive_types inout Compiler c → v {
    ~ kind [TypeKind | VoidType BoolType TextType] { ( make_type c kind 0 ) }
    ~ bits [i | 64 32 16 8] { ( integer_type c bits T ) }
    ~ bits [i | 8 16 32 64] { ( integer_type c bits F ) }
    ~ bits [i | 64 32] { ( make_type c FloatType bits ) }
    ( make_type c NeverType 0 )
    ( make_type c PointerType BYTE )
}

@ make_type inout Compiler c TypeKind kind i first i second = 0 → i {
    : i id ( table_add . . c types table | << first 4 # i kind second )
    ? < id ( vec_len [Type] . . c types records ) { ^ id } {}
    : ~ i depth 0
    ~ inner ( written_parts c @ Type { kind first second } ) {
        ? > . ( type_at c inner ) depth depth { = depth . ( type_at c inner ) depth } {}
    }
    ( vec_push [Type] . . c types records @ Type { kind first second + depth 1 } )
    ( vec_push [Layout] . . c types layouts @ Layout {} )
    ( vec_push [Lifecycle] . . c types lifecycles @ Lifecycle {} )
    ? >= depth MAX_TYPE_DEPTH { ( refuse c ( here c ) `a type that nests more than % deep` MAX_TYPE_DEPTH ) } {}
    id
}

// The types that are written inside this one.
@ written_parts inout Compiler c Type type → ( Vec i ) {
    ?? . type kind {
        PointerType | OptionType | SliceType | ReferenceType → ( one_item . type first )
        ResultType → ( two_items . type first . type second )
        ClosureType → ( list_items c ( list_prepend c . type first . type second ) )
        StructType → ( list_items c . type second )
        _ → ( no_items )
    }
}

@ integer_type inout Compiler c i bits b is_signed → i { ( make_type c IntegerType bits # i is_signed ) }

@ type_at inout Compiler c i type → Type { ( vec_at [Type] . . c types records type ) }

@ kind_of inout Compiler c i type → TypeKind { . ( type_at c type ) kind }

@ is_kind inout Compiler c i type TypeKind kind → b { == ( kind_of c type ) kind }

// The target, element or payload; a closure's result.
@ inner_type inout Compiler c i type → i { . ( type_at c type ) first }

@ bits_of inout Compiler c i type → i { . ( type_at c type ) first }

@ is_integer inout Compiler c i type → b { ( is_kind c type IntegerType ) }

@ is_signed inout Compiler c i type → b { & ( is_integer c type ) == . ( type_at c type ) second 1 }

@ is_float i type → b { | == type FLOAT == type FLOAT32 }

@ is_address inout Compiler c i type → b { | == type TEXT ( is_kind c type PointerType ) }

@ is_fallible inout Compiler c i type → b { | ( is_kind c type OptionType ) ( is_kind c type ResultType ) }

@ is_scalar inout Compiler c i type → b {
    ?? ( kind_of c type ) { BoolType | TextType | IntegerType | FloatType | PointerType → T _ → F }
}

@ has_value i type → b { & != type VOID != type NEVER }

// The declaration of a struct or enum.
@ declaration_of inout Compiler c i type → Declaration { ( declaration_at c . ( type_at c type ) first ) }

// The value that an integer or `b` of this type holds after `value` is stored in it.
@ wrapped inout Compiler c i type i value → i {
    ? == type BOOL { ^ & value 1 } {}
    ? ! ( is_integer c type ) { ^ value } {}
    : i spare - 64 ( bits_of c type )
    ? ( is_signed c type ) >> << value spare spare # i >> # u64 << value spare spare
}

// Anything from the signed minimum to the unsigned maximum of the width.
@ literal_fits inout Compiler c i value i type → b {
    : i bits ( bits_of c type )
    & ( is_integer c type ) | == bits 64 & >= value - 0 << 1 - bits 1 < value << 1 bits
}

@ spell_type inout Compiler c String text i id → v {
    ? < id NEVER { ^ ( string_append text ( name_text c id ) ) } {}
    : Type type ( type_at c id )
    : ( Vec i ) parts ( written_parts c type )
    : b is_named | == . type kind StructType == . type kind EnumType
    : b is_bracketed & > ( count_of parts ) 0 | is_named == . type kind ClosureType
    ? is_bracketed { ( string_push_str text `( ` ) } {}
    ? is_named { ( string_append text ( name_text c . ( declaration_of c id ) name ) ) } {}
    ( string_push_str text ?? . type kind {
        NeverType → `never`
        PointerType → `*`
        OptionType → `?`
        SliceType → `[`
        ReferenceType → `inout `
        ResultType → `!`
        ClosureType → `@`
        _ → ``
    } )
    ~ index ( up_to ( count_of parts ) ) {
        ? | is_bracketed > index 0 { ( string_push_char text 32 ) } {}
        ( spell_type c text ( item_at parts index ) )
    }
    ? is_bracketed { ( string_push_str text ` )` ) } {}
}
