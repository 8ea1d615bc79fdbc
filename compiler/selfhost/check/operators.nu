// Arithmetic, comparison and logic.

@ is_binary_operator TokenKind kind → b { & >= # i kind # i Plus <= # i kind # i NotEqual }

@ is_comparison TokenKind kind → b { & >= # i kind # i Less <= # i kind # i NotEqual }

@ negation_of inout Compiler c i operand i token → i {
    : i node ( tag_if_selected c ( require_value c operand ) )
    : i type ( type_of c node )
    ? == type BOOL ( add_node c @ Form { Complement node } BOOL token )
    ? ( is_integer c type ) ( compared_with_zero c EqualEqual node )
    ( reject c `E0302` token `'!' does not take '$'` type )
}

@ complement_of inout Compiler c i operand i token → i {
    : i node ( tag_if_selected c ( require_value c operand ) )
    : i type ( type_of c node )
    ? & ( is_scalar c type ) ! ( is_address c type ) ( add_node c @ Form { Complement node } type token )
    ( reject c `E0302` token `'~' does not take '$'` type )
}

@ check_binary inout Compiler c → i {
    : TokenKind operator ( peek c )
    ? ! ( is_binary_operator operator ) {
        ( unexpected c `an expression` )
        ^ ( placeholder c )
    } {}
    : i token ( advance c )
    : i left ( tag_if_selected c ( check_value c token ) )
    : i right ( tag_if_selected c ( check_value c token ) )
    : i left_type ( type_of c left )
    : i right_type ( type_of c right )
    : b are_flags & == left_type BOOL == right_type BOOL
    ?? operator {
        ShiftLeft | ShiftRight → ? & ( is_integer c left_type ) ( is_integer c right_type ) {
            ^ ( shift_of c operator left right token )
        } {}
        Ampersand | AndAnd → ? are_flags {
            ^ ( add_node c @ Form { If left right ( add_number c 0 BOOL token ) } BOOL token )
        } {}
        Pipe | OrOr → ? are_flags {
            ^ ( add_node c @ Form { If left ( add_number c 1 BOOL token ) right } BOOL token )
        } {}
        EqualEqual | NotEqual → ? ( is_kind c left_type EnumType ) {
            ^ ( enum_comparison c operator left right token )
        } {}
        _ → {}
    }
    : i type ( common_type c left right )
    ? | == type NONE ! ( operator_takes c operator type ) { ^ ( bad_operands c left right token ) } {}
    : Form form @ Form { Binary operator ( converted c left type ) ( converted c right type ) }
    ( add_node c form ? ( is_comparison operator ) BOOL type token )
}

@ bad_operands inout Compiler c i left i right i token → i {
    ( reject c `E0302` token `this operator does not take '$' and '$'` ( type_of c left ) ( type_of c right ) )
}

@ operator_takes inout Compiler c TokenKind operator i type → b {
    ?? operator {
        AndAnd | OrOr → F
        Xor → | ( is_integer c type ) == type BOOL
        Ampersand | Pipe | ShiftLeft | ShiftRight → ( is_integer c type )
        _ → | | ( is_integer c type ) ( is_float type ) ( is_comparison operator )
    }
}

// The type in which both operands are taken, or NONE.
@ common_type inout Compiler c i left i right → i {
    : i from_left ( type_beside_constant c left right )
    ? != from_left NONE { ^ from_left } {}
    : i from_right ( type_beside_constant c right left )
    ? != from_right NONE { ^ from_right } {}
    : i one ( type_of c left )
    : i other ( type_of c right )
    ? & ( is_integer c one ) ( is_integer c other ) {
        ^ ? != ( bits_of c one ) ( bits_of c other ) NONE ? ( is_signed c one ) other one
    } {}
    ? | & == one other ( is_scalar c one ) & ( is_address c one ) ( is_address c other ) one NONE
}

// The common type if `constant` is one that adapts to the other operand, or NONE.
@ type_beside_constant inout Compiler c i constant i other → i {
    : i type ( type_of c other )
    ?? ( form_of c constant ) {
        Literal ? == type BOOL → INT
        Literal 0 ? ( is_address c type ) → type
        Literal value ? & ( is_integer c type ) ! ( is_literal c other ) → {
            ? ! ( literal_fits c value type ) {
                ( report c `E0318` ( token_of c constant ) `% does not fit in '$'` value type )
            } {}
            type
        }
        Number ? & == ( type_of c constant ) BOOL ( is_integer c type ) → type
        Number ? & == ( type_of c constant ) FLOAT ( is_float type ) → FLOAT
        _ → NONE
    }
}

@ shift_of inout Compiler c TokenKind operator i value i count i token → i {
    : i count_type ( type_of c count )
    : b takes_count_type ?? ( literal_value c value ) {
        T known → & ! ( is_literal c count ) ( literal_fits c known count_type )
        F → F
    }
    : i type ? takes_count_type count_type
    ? ( is_signed c count_type ) ( type_of c value ) ( integer_type c ( bits_of c ( type_of c value ) ) F )
    ?? ( literal_value c count ) {
        T known ? >= # u64 known ( bits_of c type ) → ( reject c `E0318` ( token_of c count ) `'$' cannot be shifted by %` type known )
        _ → ( add_node c @ Form { Binary operator ( converted c value type ) count } type token )
    }
}

@ enum_comparison inout Compiler c TokenKind operator i left i right i token → i {
    ? == ( type_of c left ) ( type_of c right ) {
        ^ ( add_node c @ Form { Binary operator ( tag_of c left ) ( tag_of c right ) } BOOL token )
    } {}
    : i new_right ( variant_of_same_name c right ( type_of c left ) )
    ? != new_right NONE { ^ ( enum_comparison c operator left new_right token ) } {}
    : i new_left ( variant_of_same_name c left ( type_of c right ) )
    ? != new_left NONE ( enum_comparison c operator new_left right token ) ( bad_operands c left right token )
}

@ tag_of inout Compiler c i node → i {
    : i token ( token_of c node )
    ?? ( form_of c node ) {
        Variant tag ? == ( kind_at c token ) Word → ( add_number c tag INT token )
        _ → ( add_node c @ Form { Tag node } INT token )
    }
}
