// `. object selector`, and the places that a program may write.

// In a store, a slice's selectors `0` and `1` are elements like any other.
@ check_member inout Compiler c b is_target → i {
    : i token ( advance c )
    : i object ( check_value c token )
    : i type ( type_of c object )
    ?? ( kind_of c type ) {
        StructType → ( check_field c object token )
        PointerType → ( check_pointee c object token )
        SliceType → ( check_element c object token is_target )
        OptionType | ResultType | EnumType → ( check_slot c object token )
        _ → ( reject c `E0307` token `'$' has no members` type )
    }
}

// The field of `type` that the next token names, or NONE.
@ sees_field inout Compiler c i type → i { ? ( is_name ( peek c ) ) ( find_member c type ( peek_value c ) ) NONE }

@ field_of inout Compiler c i object i index i token → i {
    ( add_node c @ Form { Field object index } ( member_type c ( type_of c object ) index ) token )
}

@ check_field inout Compiler c i object i token → i {
    : i type ( type_of c object )
    : i index ( sees_field c type )
    ? & == index NONE ( sees c Whole ) { ^ ( unsupported c token `a field that is chosen by its number` ) } {}
    ? == index NONE { ^ ( reject c `E0307` ( here c ) `'$' has no such field` type ) } {}
    ? & ( is_address c ( member_type c type index ) ) ( is_library_handle c type ) {
        ( require_unsafe c token `look inside a handle` )
    } {}
    ( advance c )
    ( field_of c object index token )
}

@ check_index inout Compiler c i token → i {
    : b is_unknown & & ( sees c Word ) == ( find_variable c ( peek_value c ) ) NONE == ( lookup c ( peek_value c ) AsValue ) NONE
    ? is_unknown { ^ ( reject c `E0307` ( here c ) `there is no member or index '#'` ( peek_value c ) ) } {}
    ( convert c ( check_value c token ) INT AtArgument )
}

@ check_pointee inout Compiler c i pointer i token → i {
    ( require_unsafe c token `go through a raw pointer` )
    : i written ( inner_type c ( type_of c pointer ) )
    : i target ? == written VOID BYTE written
    : i field ? & ( is_kind c target StructType ) ! ( selects_by_index c pointer target ) ( sees_field c target ) NONE
    ? == field NONE { ^ ( add_node c @ Form { Pointee pointer ( check_index c token ) } target token ) } {}
    ( advance c )
    ( field_of c ( add_node c @ Form { Pointee pointer ( add_number c 0 INT token ) } target token ) field token )
}

// Behind a pointer that is written `*A`, a variable is an index whatever fields the actual type has.
@ selects_by_index inout Compiler c i pointer i target → b {
    ? | ! ( is_name ( peek c ) ) == ( find_variable c ( peek_value c ) ) NONE { ^ F } {}
    : i written ?? ( form_of c pointer ) { Local id → . ( variable_at c id ) written _ → NONE }
    ? != written NONE { ^ | != ( kind_at c written ) Star != ( type_argument c ( value_at c + written 1 ) ) NONE } {}
    ~ index ( vec_iota . . c cursor first_argument ( vec_len [TypeArgument] . c type_arguments ) ) {
        ? == . ( vec_at [TypeArgument] . c type_arguments index ) type target { ^ T } {}
    }
    F
}

@ check_element inout Compiler c i slice i token b is_target → i {
    : i type ( type_of c slice )
    : b is_part & & ( sees c Whole ) ! is_target < # u64 ( peek_value c ) 2
    : i field ? is_part ( peek_value c ) ( sees_field c type )
    ? == field NONE { ^ ( add_node c @ Form { Element slice ( check_index c token ) } ( inner_type c type ) token ) } {}
    ( advance c )
    ( field_of c slice field token )
}

@ check_slot inout Compiler c i object i token → i {
    : i type ( type_of c object )
    : i slots ? ( is_kind c type EnumType ) 1 ( member_count c type )
    ? | ! ( sees c Whole ) >= # u64 ( peek_value c ) slots {
        ^ ( reject c `E0307` ( here c ) `'$' has no such slot` type )
    } {}
    : i index ( value_at c ( advance c ) )
    ? > index 0 {
        ? | . . c tree is_unsafe ( zero_is_valid c ( member_type c type index ) ) {} {
            ( refuse c token `selecting a payload that has no zero` )
        }
        ^ ( field_of c object index token )
    } {}
    = . . c tree last_tag_selector object
    object
}

// For the target of an assignment, or an `inout` argument, which must stem from a mutable binding.
@ require_writable inout Compiler c i place b is_argument → v {
    : ~ i root place
    ~ T {
        ?? ( form_of c root ) {
            Field object → {
                : i type ( type_of c object )
                ? | ( is_sealed c type ) ( is_kind c type SliceType ) {
                    ( require_unsafe c ( token_of c root ) `write to a part of this type` )
                } {}
                ? & ( is_fallible c type ) ( needs_drop c type ) {
                    ( refuse c ( token_of c root ) `a store to an owning payload` )
                } {}
                = root object
            }
            Local id → ^ ( note_write c id ( token_of c root ) | is_argument == root place )
            Static | Pointee | Element → ^
            Builtin intrinsic ? == intrinsic ElementOf → ^
            _ → ^ ( report c `E0309` ( token_of c root ) `this cannot be changed` )
        }
    }
}

@ note_write inout Compiler c i id i token b needs_mutable → v {
    : Variable variable ( variable_at c id )
    ? & needs_mutable ! . variable is_mutable {
        ( report c `E0309` token `'#' is not declared with '~'` . variable name )
    } {}
    = . variable is_addressed T
    = . variable last_write ( node_count c )
    ( update_variable c id variable )
}
