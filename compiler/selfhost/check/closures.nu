// Closure literals, and what they capture.

// Whether the `\` at the cursor opens a closure rather than a try.
@ sees_closure inout Compiler c → b {
    : i second ( peek_value c 2 )
    ?? ( peek c 1 ) {
        Arrow | Star | Question | OpenBracket | Bang | Percent → T
        DoubleQuestion → ( sees_arrow_before_brace c )
        TypeWord | Truth → ( is_name ( peek c 2 ) )
        OpenParen → | == ( peek c 2 ) AtSign & == ( peek c 2 ) Word ( names_type_here c second )
        Word → | ( spells c ( peek_value c 1 ) `inout` ) ( names_type_here c ( peek_value c 1 ) )
        _ → F
    }
}

// A variable hides a type of its name.
@ names_type_here inout Compiler c i name → b { & ( names_type c name ) == ( find_variable c name ) NONE }

@ sees_arrow_before_brace inout Compiler c → b {
    : ~ i token ( here c )
    ~ ?? ( kind_at c token ) { Arrow | OpenBrace | End → F _ → T } { = token + token 1 }
    == ( kind_at c token ) Arrow
}

@ check_closure inout Compiler c → i {
    : i token ( advance c )
    : i names ( open_names c )
    : i first_node ( node_count c )
    : i first_variable ( variable_count c )
    : Range declared ( parse_parameters c F )
    ( expect c Arrow `'→'` )
    : i result ( parse_type c )
    : ( Vec i ) parameters ( add_parameters c declared )
    : i body ( check_body c @ Context { result T } )
    ( close_names c names )
    : ( Vec i ) captures ( no_items )
    ~ id ( variables_used_since c first_node first_variable ) {
        ( vec_push [i] captures ( capture_of c id first_node token ) )
    }
    : i type ( make_type c ClosureType result ( parameter_types c declared 0 ) )
    : i closure ( add_node c @ Form { Lambda parameters captures body } type token )
    ( vec_push [i] . . c tree closures closure )
    closure
}

// As a list, from the parameter at `index` on.
@ parameter_types inout Compiler c Range parameters i index → i {
    ? == index . parameters count { ^ NONE } {}
    : Parameter parameter ( parameter_at c parameters index )
    ? == . parameter mode Sink { ( refuse c . parameter written `a closure's 'sink' parameter` ) } {}
    : i type ? == . parameter mode Inout ( make_type c ReferenceType . parameter type ) . parameter type
    ( list_prepend c type ( parameter_types c parameters + index 1 ) )
}

@ capture_of inout Compiler c i id i first_node i token → i {
    : Variable variable ( variable_at c id )
    : b has_several_fields & ( is_kind c . variable type StructType ) > ( member_count c . variable type ) 1
    : b is_by_reference & . variable is_mutable | > . variable last_write first_node has_several_fields
    ? is_by_reference { ( pin_variable c id ) } {}
    ( add_node c @ Form { Capture id is_by_reference } . variable type token )
}
