// `# type value`.

@ check_cast inout Compiler c → i {
    : i token ( advance c )
    : i to ( parse_type c )
    : ~ i node ( check_value c token )
    : b selects_part & ( sees c Whole ) < # u64 ( peek_value c ) 2
    ? & & selects_part ( is_kind c ( type_of c node ) ClosureType ) ( is_address c to ) {
        = node ( add_node c @ Form { Field node ( value_at c ( advance c ) ) } ADDRESS token )
    } {}
    ? & ( is_literal_zero c node ) ! ( is_float to ) {
        ^ ? ( is_idle_payload c token ) ( add_node c Zero to token ) ( zero_of c to token )
    } {}
    ? == to BOOL { = node ( tag_if_selected c node ) } {}
    : i cast ( cast_of c node to token )
    ? == cast NONE ( reject c `E0303` token `cannot cast '$' to '$'` ( type_of c node ) to ) cast
}

// NONE if there is no such cast.
@ cast_of inout Compiler c i node i to i token → i {
    : i from ( type_of c node )
    : b is_word | ( is_integer c to ) ( is_address c to )
    ? & & ( is_address c to ) != from to | ( is_scalar c from ) ( is_kind c from StructType ) {
        ( require_unsafe c token `cast to a pointer` )
    } {}
    ? & ( is_scalar c from ) ( is_scalar c to ) { ^ ( scalar_cast c node to token ) } {}
    ? == from to { ^ node } {}
    ?? ( kind_of c from ) {
        EnumType ? ( is_integer c to ) → ( converted c ( tag_of c node ) to )
        EnumType → ( variant_of_same_name c node to )
        IntegerType ? ( is_kind c to EnumType ) → {
            ? ( needs_drop c to ) { ( refuse c token `a cast to an enum whose payloads own memory` ) } {}
            ( add_node c @ Form { Convert ( converted c node INT ) } to token )
        }
        StructType ? & is_word > ( member_count c from ) 0 →
        ( cast_of c ( add_node c @ Form { Field node 0 } ( member_type c from 0 ) token ) to token )
        _ → ? & & ( is_scalar c from ) == ( size_of c from ) WORD_BYTES ( is_kind c to StructType ) ( handle_from c node to token ) NONE
    }
}

@ scalar_cast inout Compiler c i node i to i token → i {
    : i from ( type_of c node )
    ? & ( is_float from ) | == to BOOL ( is_address c to ) { ^ NONE } {}
    ? & ( is_address c from ) | == to BOOL ( is_float to ) { ^ NONE } {}
    ? | | == from to ( is_literal c node ) ( is_number c node ) ( converted c node to ) ( add_node c @ Form { Convert node } to token )
}

// The struct whose first field is this address.
@ handle_from inout Compiler c i node i to i token → i {
    : i first ( member_type c to 0 )
    ? ! | ( is_address c first ) ( is_kind c first StructType ) { ^ NONE } {}
    ( require_unsafe c token `make a struct from an address` )
    ? ( needs_drop c to ) { ^ ( unsupported c token `a cast to a struct that owns memory` ) } {}
    : i field ( cast_of c node first token )
    ? == field NONE NONE ( aggregate_of c to ( one_item field ) token )
}

// Whether the cast at `token` is the whole filler of `@ ?A { F # A 0 }`, which any type may have.
@ is_idle_payload inout Compiler c i token → b { & == token . . c tree idle_payload ( sees c CloseBrace ) }
