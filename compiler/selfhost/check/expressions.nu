// Expressions, told apart by their first token, and the simplest of them.

@ check_expression inout Compiler c → i {
    ? ! ( descend c ) { ^ ( placeholder c ) } {}
    : i token ( here c )
    : i node ?? ( peek c ) {
        Word | TypeWord → ( check_name c ( advance c ) )
        Whole → ( add_node c @ Form { Literal ( value_at c ( advance c ) ) } INT token )
        Fraction → ( add_number c ( value_at c ( advance c ) ) FLOAT token )
        Quoted → ( add_node c @ Form { Quote ( value_at c ( advance c ) ) } TEXT token )
        Truth → ( add_number c # i == ( value_at c ( advance c ) ) TRUE_NAME BOOL token )
        OpenBrace → ( check_block c )
        OpenParen → ( check_call c )
        OpenBracket → ( check_slice_literal c )
        AtSign → ( check_aggregate c )
        Dot → ( check_member c F )
        Hash → ( check_cast c )
        SizeWord → ( check_size c )
        Bang → ( negation_of c ( check_operand c ( advance c ) ) token )
        Tilde → ( complement_of c ( check_operand c ( advance c ) ) token )
        Question → ( check_conditional c )
        DoubleQuestion → ( check_match c )
        Caret → ( check_return c )
        Backslash → ? ( sees_closure c ) ( check_closure c ) ( check_try c )
        _ → ( check_binary c )
    }
    ( ascend c )
    node
}

@ ends_operands TokenKind kind → b {
    ?? kind {
        CloseParen | CloseBrace | CloseBracket | Colon | Equal | Semicolon | Arrow | BreakWord | ContinueWord | End → T
        _ → F
    }
}

// The next operand of the operator at `operator`.
@ check_operand inout Compiler c i operator → i {
    ? ! ( ends_operands ( peek c ) ) { ^ ( check_expression c ) } {}
    : b is_infix & == operator . . c tree follows_statement ( is_binary_operator ( kind_at c operator ) )
    ? & is_infix ! ( starts_line c operator ) ( reject c `E0110` operator `an operator comes before its operands` )
    ( reject c `E0107` operator `this operator lacks an operand` )
}

@ check_value inout Compiler c i operator → i { ( require_value c ( check_operand c operator ) ) }

@ check_size inout Compiler c → i {
    : i token ( advance c )
    ( add_number c ( size_of c ( parse_type c ) ) INT token )
}

@ add_local inout Compiler c i variable i token → i {
    ( add_node c @ Form { Local variable } . ( variable_at c variable ) type token )
}

@ check_name inout Compiler c i token → i {
    : i variable ( find_variable c ( value_at c token ) )
    ? != variable NONE ( add_local c variable token ) ( check_global_name c token )
}

@ check_global_name inout Compiler c i token → i {
    : i name ( value_at c token )
    : i id ( resolve_name c token AsValue )
    ? == id NONE {
        ? | != ( lookup c name AsFunction ) NONE ( names_type c name ) {
            ^ ( reject c `E0209` token `'#' is not a value` name )
        } {}
        ^ ( reject c `E0204` token `'#' is not declared` name )
    } {}
    ? == ( sort_of c id ) GlobalItem { ^ ( global_value c ( global_of c id ) token ) } {}
    : i enum ( make_type c EnumType . ( declaration_at c id ) parent NONE )
    ( bare_variant c enum ( find_member c enum name ) token )
}

@ global_value inout Compiler c i id i token → i {
    : Global global ( global_at c id )
    : Form form ? . global is_mutable @ Form { Static id }
    ? . global is_text @ Form { Quote . global value }
    @ Form { Number . global value }
    ( add_node c form . global type token )
}
