// Bodies, blocks and statements. Prefix notation lets one pass both parse and type them.

// Fills `c.tree`. The parameters are its first variables.
@ check_function inout Compiler c i id → v {
    : Declaration function ( function_of c id )
    : Signature signature ( signature_of c id )
    = . c tree ( tree_new id )
    = . . c tree is_unsafe | . . function prefixes is_unsafe . . function prefixes is_raw
    : Cursor outer ( enter_instance c id . function body )
    ( add_parameters c . signature parameters )
    = . . c tree body ( check_body c @ Context { . signature result } )
    ( leave c outer )
}

@ add_parameters inout Compiler c Range parameters → ( Vec i ) {
    : ( Vec i ) variables ( no_items )
    ~ index ( up_to . parameters count ) {
        : Parameter parameter ( parameter_at c parameters index )
        : b is_inout == . parameter mode Inout
        : Variable variable @ Variable { . parameter name . parameter type . parameter written is_inout is_inout }
        ( vec_push [i] variables ( add_variable c variable ) )
    }
    variables
}

@ check_body inout Compiler c Context context → i {
    : Context outer . . c tree context
    = . . c tree context context
    : i block ( check_block c )
    = . . c tree context outer
    ? == . context result VOID block ( convert c block . context result AtResult )
}

// Sets whether an enclosing construct may take the next `{`, and gives the setting to restore.
@ set_block_due inout Compiler c b is_due → b {
    : b was_due . . c tree is_block_due
    = . . c tree is_block_due is_due
    was_due
}

@ check_block inout Compiler c → i {
    : i opener ( expect c OpenBrace `'{'` )
    : i names ( open_names c )
    : b was_due ( set_block_due c F )
    : ( Vec i ) statements ( no_items )
    : ~ i type VOID
    ~ ( list_continues c CloseBrace ) {
        ? > ( count_of statements ) 0 { = . . c tree follows_statement ( here c ) } {}
        : i statement ( check_statement c )
        ? != type NEVER { = type ( type_of c statement ) } {}
        ( reject_idle_literal c statement )
        ( vec_push [i] statements statement )
    }
    ( set_block_due c was_due )
    ( close_names c names )
    ( add_node c @ Form { Sequence statements } type opener )
}

@ reject_idle_literal inout Compiler c i statement → v {
    : i token ( token_of c statement )
    : b is_literal ?? ( kind_at c token ) { Whole | Fraction | Quoted | Truth → == ( here c ) + token 1 _ → F }
    ? & & is_literal ! ( sees c CloseBrace ) ! ( is_binary_operator ( peek c ) ) {
        ( report c `E0108` token `this literal is not used` )
    } {}
}

@ scoped inout Compiler c i node → i { ( add_node c @ Form { Scope node } ( type_of c node ) ( token_of c node ) ) }

@ check_statement inout Compiler c → i {
    ? ! ( descend c ) { ^ ( placeholder c ) } {}
    : i statement ?? ( peek c ) {
        Colon → ( check_binding c )
        Equal → ( check_assignment c )
        Semicolon → ( check_defer c )
        Tilde → ( check_loop_or_complement c )
        BreakWord | ContinueWord → ( check_jump c )
        OpenBrace → ( scoped c ( check_block c ) )
        _ → ( check_expression c )
    }
    ( ascend c )
    statement
}

@ check_binding inout Compiler c → i {
    : i sigil ( advance c )
    : b is_mutable ( accept c Tilde )
    : b is_typed & ( sees_type c ) | ! ( sees c Word ) == ( find_variable c ( peek_value c ) ) NONE
    : i written ? is_typed ( here c ) NONE
    : i declared ? is_typed ( parse_type c ) NONE
    : i name ( take_name c )
    ? ( sees c Equal ) { ( report c `E0110` ( here c ) `a binding has no '='` ) } {}
    : b is_block ( sees c OpenBrace )
    : i operand ( check_operand c sigil )
    : i value ? is_typed ( convert c operand declared AtStore ) ( require_value c operand )
    : i type ( type_of c value )
    : i variable ( add_variable c @ Variable { name type written is_mutable F is_mutable } )
    // A block that gives a number drops what it binds at once.
    : b is_scoped & is_block ! ( can_borrow c type )
    ( add_node c @ Form { Bind variable ? is_scoped ( scoped c value ) value } VOID sigil )
}

@ check_assignment inout Compiler c → i {
    : i sigil ( advance c )
    ? ! | ( sees c Dot ) ( is_name ( peek c ) ) { ( unexpected c `a name or a '.' path to assign to` ) } {}
    : i target ? ( sees c Dot ) ( check_member c T ) ( check_expression c )
    ( require_writable c target F )
    : i value ( convert c ( check_operand c sigil ) ( type_of c target ) AtStore )
    ( add_node c @ Form { Assign target value } VOID sigil )
}

@ check_defer inout Compiler c → i {
    : i sigil ( advance c )
    : Context outer . . c tree context
    ? . outer is_closure { ^ ( reject c `E0314` sigil `a closure cannot defer` ) } {}
    ? . outer is_defer { ^ ( unsupported c sigil `a defer inside a defer` ) } {}
    : i first_node ( node_count c )
    : i first_variable ( variable_count c )
    = . . c tree context @ Context { . outer result F T }
    : i body ( scoped c ( check_block c ) )
    = . . c tree context outer
    = . . c tree has_defers T
    : ( Vec i ) reads ( variables_used_since c first_node first_variable )
    ~ id reads { ( pin_variable c id ) }
    ( add_node c @ Form { Defer body reads } VOID sigil )
}

@ pin_variable inout Compiler c i id → v {
    : Variable variable ( variable_at c id )
    = . variable is_pinned T
    = . variable is_addressed T
    ( update_variable c id variable )
}

// The variables before `first_variable` that the nodes from `first_node` on mention, in that order.
@ variables_used_since inout Compiler c i first_node i first_variable → ( Vec i ) {
    : ( Vec i ) used ( no_items )
    ~ node ( vec_iota first_node ( node_count c ) ) {
        ?? ( form_of c node ) {
            Local id ? & < id first_variable ! ( has_item used id ) → ( vec_push [i] used id )
            _ → {}
        }
    }
    used
}

// `~ x xs { … }`, `~ < k n { … }` or `~ mask`.
@ check_loop_or_complement inout Compiler c → i {
    : i sigil ( advance c )
    : b opens_operand ?? ( peek c 1 ) { Word | TypeWord | Dot | OpenParen | OpenBracket → T _ → F }
    ? & ( is_name ( peek c ) ) opens_operand { ^ ( check_foreach c sigil ) } {}
    : i head ( check_head c sigil )
    ? ! ( sees c OpenBrace ) { ^ ( complement_of c head sigil ) } {}
    : i test ( as_condition c head )
    : Context outer ( enter_loop c )
    : i body ( check_block c )
    : b is_endless & ! . . . c tree context loop_has_break ?? ( form_of c test ) { Number 1 → T _ → F }
    = . . c tree context outer
    ( add_node c @ Form { While test body } ? is_endless NEVER VOID sigil )
}

// An operand that a block follows.
@ check_head inout Compiler c i sigil → i {
    : b was_due ( set_block_due c T )
    : i head ( check_operand c sigil )
    ( set_block_due c was_due )
    head
}

@ enter_loop inout Compiler c → Context {
    : Context outer . . c tree context
    = . . . c tree context is_in_loop T
    = . . . c tree context loop_has_break F
    outer
}

@ check_foreach inout Compiler c i sigil → i {
    : i name ( take_name c )
    : i slice ( as_slice c ( require_value c ( check_head c sigil ) ) )
    ? ( is_abandoned c ) { ^ slice } {}
    : i names ( open_names c )
    : i variable ( add_variable c @ Variable { name ( inner_type c ( type_of c slice ) ) NONE } )
    : Context outer ( enter_loop c )
    : i body ( check_block c )
    = . . c tree context outer
    ( close_names c names )
    ( add_node c @ Form { Foreach variable slice body } VOID sigil )
}

@ as_slice inout Compiler c i node → i {
    : i type ( type_of c node )
    ? ( is_kind c type SliceType ) { ^ node } {}
    ? ( is_kind c type StructType ) {
        : Declaration struct ( declaration_of c type )
        ? & ( is_in_library c . struct token ) ( spells c . struct name `Vec` ) {
            : i elements ( library_function c `__vec_elements` . ( type_at c type ) second )
            ^ ( add_node c @ Form { Call elements ( one_item node ) } . ( signature_of c elements ) result ( token_of c node ) )
        } {}
    } {}
    ( reject c `E0302` ( token_of c node ) `a foreach walks a slice or a Vec, not '$'` type )
}

@ check_jump inout Compiler c → i {
    : b is_break ( sees c BreakWord )
    : i token ( advance c )
    ? ! . . . c tree context is_in_loop { ^ ( reject c `E0314` token `there is no loop to leave here` ) } {}
    ? is_break { = . . . c tree context loop_has_break T } {}
    ( add_node c ? is_break Break Continue NEVER token )
}
