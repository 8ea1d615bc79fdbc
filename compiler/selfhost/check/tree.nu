// The typed tree of one function, and the names in scope while it is built.

// Unless noted, a payload is a node.
: | Form {
    // An integer as it is written, which takes the width of the other operand.
    Literal i
    // Any other scalar constant; a float as the bits of an `f`.
    Number i
    // The name that holds the text.
    Quote i
    Zero
    // A payload that is left out of a bare variant, and has no zero.
    Missing
    // A variable, and a global.
    Local i
    Static i
    // The object and the member's index.
    Field i i
    // The pointer or slice, and the index.
    Pointee i i
    Element i i
    Tag i
    Complement i
    Binary TokenKind i i
    Convert i
    // One node for each field.
    Aggregate ( Vec i )
    // The tag, and one node for each payload.
    Variant i ( Vec i )
    Elements ( Vec i )
    // The instance, and the arguments in written order.
    Call i ( Vec i )
    // An argument's label, which becomes the index of its parameter, and its value.
    Labelled i i
    // A call of a closure.
    Invoke i ( Vec i )
    Builtin Intrinsic ( Vec i )
    // The variables that are its parameters, the captures, and the body.
    Lambda ( Vec i ) ( Vec i ) i
    // The variable, and whether it is captured by reference.
    Capture i b
    // What a sequence binds belongs to the nearest scope around it.
    Sequence ( Vec i )
    Scope i
    // The variable and its value.
    Bind i i
    Assign i i
    If i i i
    // The scrutinee, the arms, and whether one always fits.
    Match i ( Vec i ) b
    // The values that it accepts (none for `_`); a Number, a Local or NONE for each slot; the guard or NONE; the body.
    Arm ( Vec i ) ( Vec i ) i i
    While i i
    // The variable, the slice and the body.
    Foreach i i i
    Break
    Continue
    // The value, or NONE.
    Return i
    Try i
    // The body, and the variables from outside that it reads.
    Defer i ( Vec i )
}

: Node { Form form i type i token }

: Variable {
    i name
    i type
    // The token that starts its type, or NONE.
    i written
    b is_mutable
    b is_inout
    // Something may change it in place, so it needs an address.
    b is_addressed
    // A defer or a closure reaches it out of turn, so its value never moves out.
    b is_pinned
    // The number of nodes when it was last assigned or passed `inout`.
    i last_write
}

// The function, closure or defer being read.
: Context {
    i result
    b is_closure
    b is_defer
    b is_in_loop
    b loop_has_break
}

: Tree {
    i instance
    ( Vec Node ) nodes
    ( Vec Variable ) variables
    ( Vec i ) in_scope
    ( Vec i ) closures
    i body
    Context context
    b is_unsafe
    b is_cold
    b has_defers
    b calls_itself
    // An enclosing construct may take the next `{`.
    b is_block_due
    // An operator here that lacks an operand was meant as infix.
    i follows_statement
    // The token after the `F` of the latest option literal.
    i idle_payload
    // The latest nodes that are a constant predicate, and `. option 0`.
    i last_predicate
    i last_tag_selector
}

@ tree_new i instance → Tree {
    : Tree tree @ Tree { instance ( vec_new [Node] ) ( vec_new [Variable] ) ( no_items ) ( no_items ) }
    = . tree last_predicate NONE
    = . tree last_tag_selector NONE
    tree
}

@ node_count inout Compiler c → i { ( vec_len [Node] . . c tree nodes ) }

@ form_of inout Compiler c i node → Form { . ( vec_at [Node] . . c tree nodes node ) form }

@ type_of inout Compiler c i node → i { . ( vec_at [Node] . . c tree nodes node ) type }

@ token_of inout Compiler c i node → i { . ( vec_at [Node] . . c tree nodes node ) token }

@ add_node inout Compiler c sink Form form i type i token → i {
    ( vec_push [Node] . . c tree nodes @ Node { form type token } )
    - ( node_count c ) 1
}

@ add_number inout Compiler c i value i type i token → i { ( add_node c @ Form { Number value } type token ) }

// Stands in for what could not be checked.
@ placeholder inout Compiler c → i { ( add_node c Zero INT ( here c ) ) }

// `report`, for where a node is due.
@ reject inout Compiler c s code i token s template i first = 0 i second = 0 → i {
    ( report c code token template first second )
    ( placeholder c )
}

// `refuse`, for where a node is due.
@ unsupported inout Compiler c i token s what → i {
    ( refuse c token what )
    ( placeholder c )
}

@ literal_value inout Compiler c i node → ?i { ?? ( form_of c node ) { Literal value → @ ?i { T value } _ → @ ?i { F } } }

@ is_literal inout Compiler c i node → b { ?? ( form_of c node ) { Literal → T _ → F } }

@ is_literal_zero inout Compiler c i node → b { ?? ( form_of c node ) { Literal 0 → T _ → F } }

@ is_number inout Compiler c i node → b { ?? ( form_of c node ) { Number → T _ → F } }

// The statement that gives a block its value.
@ tail_of inout Compiler c i node → i {
    ?? ( form_of c node ) {
        Scope inner → ( tail_of c inner )
        Sequence statements ? > ( count_of statements ) 0 → ( tail_of c ( last_of statements ) )
        _ → node
    }
}

@ variable_count inout Compiler c → i { ( vec_len [Variable] . . c tree variables ) }

@ variable_at inout Compiler c i id → Variable { ( vec_at [Variable] . . c tree variables id ) }

@ update_variable inout Compiler c i id Variable variable → v {
    ( vec_put [Variable] . . c tree variables id variable )
}

@ add_variable inout Compiler c Variable variable → i {
    : i id ( variable_count c )
    ( vec_push [Variable] . . c tree variables variable )
    ( vec_push [i] . . c tree in_scope id )
    id
}

// The newest variable of this name in scope, or NONE.
@ find_variable inout Compiler c i name → i {
    : ~ i index ( count_of . . c tree in_scope )
    ~ > index 0 {
        = index - index 1
        : i id ( item_at . . c tree in_scope index )
        ? == . ( variable_at c id ) name name { ^ id } {}
    }
    NONE
}

// `close_names` takes the result.
@ open_names inout Compiler c → i { ( count_of . . c tree in_scope ) }

@ close_names inout Compiler c i mark → v { ( vec_truncate [i] . . c tree in_scope mark ) }

// `action` completes "only unsafe code may".
@ require_unsafe inout Compiler c i token s action → v {
    ? ! . . c tree is_unsafe { ( report c `E0419` token `only unsafe code may #` ( intern c action ) ) } {}
}
