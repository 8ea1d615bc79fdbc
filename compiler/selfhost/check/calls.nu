// Calls of functions, methods and closures.

@ check_call inout Compiler c → i {
    : i opener ( advance c )
    ? ! ( is_name ( peek c ) ) { ^ ( reject c `E0109` opener `parentheses make a call, and never group` ) } {}
    : i token ( advance c )
    : i name ( value_at c token )
    ? & & ( sees c Word ) != ( lookup c ( peek_value c ) AsTrait ) NONE ( spells c name `dyn` ) {
        ^ ( unsupported c token `a trait object` )
    } {}
    : i variable ( find_variable c name )
    ? & != variable NONE ( is_kind c . ( variable_at c variable ) type ClosureType ) {
        ^ ( check_invocation c variable token )
    } {}
    : i function ( resolve_name c token AsFunction )
    : b is_method != ( lookup c name AsMethod ) NONE
    ? & == function NONE ! is_method {
        ^ ? != variable NONE ( reject c `E0209` token `'#' cannot be called` name ) ( check_intrinsic c token )
    } {}
    : i type_arguments ( check_type_list c )
    : ( Vec i ) arguments ( check_arguments c )
    : i receiver ? > ( count_of arguments ) 0 ( type_of c ( item_at arguments 0 ) ) VOID
    : i method ? is_method ( find_method c name receiver ) NONE
    ? != method NONE { ^ ( call_of c method arguments token ) } {}
    ? == function NONE { ^ ( reject c `E0315` token `'$' has no method '#'` receiver name ) } {}
    ? ! ( check_type_arguments c token function type_arguments ) { ^ ( placeholder c ) } {}
    ( call_of c ( instance_of c function type_arguments ) arguments token )
}

// The list in `[…]` after a callee, unless that is a slice literal.
@ check_type_list inout Compiler c → i {
    : i opener ( here c )
    ? ! ( accept c OpenBracket ) { ^ NONE } {}
    : i first ( parse_type c )
    ? ! ( sees c Pipe ) { ^ ( list_prepend c first ( parse_type_list c CloseBracket ) ) } {}
    ( move_to c opener )
    NONE
}

@ check_arguments inout Compiler c → ( Vec i ) {
    : b was_due ( set_block_due c F )
    : ( Vec i ) arguments ( no_items )
    ~ ( list_continues c CloseParen ) {
        : i token ( here c )
        : b is_labelled & & ( is_name ( peek c ) ) == ( peek c 1 ) Colon ! ( starts_line c + token 1 )
        ? is_labelled { ( move_to c + token 2 ) } {}
        : i value ( check_expression c )
        ( vec_push [i] arguments ? is_labelled ( add_node c @ Form { Labelled ( value_at c token ) value } VOID token ) value )
    }
    ( set_block_due c was_due )
    arguments
}

@ call_of inout Compiler c i callee ( Vec i ) written i token → i {
    : Signature signature ( signature_of c callee )
    : Range parameters . signature parameters
    ( require_callable c callee token )
    ? == callee . . c tree instance { = . . c tree calls_itself T } {}
    : b is_loose | ( is_foreign c callee ) == ( file_of c . ( function_of c callee ) token ) PRELUDE_FILE
    : Boundary boundary ? is_loose AtLooseArgument AtArgument
    : ( Vec i ) positions ( argument_positions c parameters written )
    ? & > ( count_of written ) . parameters count ! . signature is_variadic {
        ^ ( wrong_count c token . parameters count )
    } {}
    ? ( is_abandoned c ) { ^ ( placeholder c ) } {}
    : ( Vec i ) arguments ( no_items )
    ~ node written {
        : i position ( item_at positions ( count_of arguments ) )
        : i value ( without_label c node )
        : i argument ? < position . parameters count ( as_argument c value ( parameter_at c parameters position ) boundary )
        ( require_value c value )
        ( push_argument c arguments position argument )
    }
    ? < ( count_of written ) . parameters count { ( add_defaults c parameters positions arguments token ) } {}
    ( add_node c @ Form { Call callee arguments } ? ( diverges c callee ) NEVER . signature result token )
}

@ add_defaults inout Compiler c Range parameters ( Vec i ) positions ( Vec i ) arguments i token → v {
    ~ position ( up_to . parameters count ) {
        ? ( has_item positions position ) { continue } {}
        : Parameter parameter ( parameter_at c parameters position )
        ? == . parameter default NONE {
            ( wrong_count c token . parameters count )
            ^
        } {}
        ( push_argument c arguments position ( check_default c parameter ) )
    }
}

@ wrong_count inout Compiler c i token i count → i {
    ( reject c `E0304` token `'#' takes % arguments` ( value_at c token ) count )
}

@ without_label inout Compiler c i node → i { ?? ( form_of c node ) { Labelled _ value → value _ → node } }

@ push_argument inout Compiler c ( Vec i ) arguments i position i node → v {
    : b is_in_place == position ( count_of arguments )
    ( vec_push [i] arguments ? is_in_place node ( add_node c @ Form { Labelled position node } VOID ( token_of c node ) ) )
}

// The index of each argument's parameter.
@ argument_positions inout Compiler c Range parameters ( Vec i ) written → ( Vec i ) {
    : ( Vec i ) positions ( no_items )
    : ~ b has_label F
    ~ node written {
        : ~ i position ? has_label NONE ( count_of positions )
        ?? ( form_of c node ) {
            Labelled label → {
                = has_label T
                = position ( find_parameter c parameters label )
            }
            _ → {}
        }
        ? | == position NONE & has_label ( has_item positions position ) {
            ( report c `E0306` ( token_of c node ) `this argument has no parameter of its own` )
        } {}
        ( vec_push [i] positions position )
    }
    positions
}

@ find_parameter inout Compiler c Range parameters i name → i {
    ~ index ( up_to . parameters count ) { ? == . ( parameter_at c parameters index ) name name { ^ index } {} }
    NONE
}

@ as_argument inout Compiler c i node Parameter parameter Boundary boundary → i {
    ? != . parameter mode Inout { ^ ( convert c node . parameter type boundary ) } {}
    ( require_writable c node T )
    ? == ( type_of c node ) . parameter type node
    ( reject c `E0301` ( token_of c node ) `expected exactly '$', found '$'` . parameter type ( type_of c node ) )
}

// A default sees the callee's file, and none of the caller's variables.
@ check_default inout Compiler c Parameter parameter → i {
    : Cursor outer ( enter c . parameter default )
    : i value ? ( sees c Word ) ( check_global_name c ( advance c ) ) ( check_expression c )
    ( leave c outer )
    ( convert c value . parameter type AtArgument )
}

@ require_callable inout Compiler c i callee i token → v {
    : Declaration function ( function_of c callee )
    : b is_library ( is_library_instance c callee )
    : b is_trusted & is_library ! . . function prefixes is_unsafe
    ? | . . function prefixes is_raw & ( is_foreign c callee ) ! is_trusted {
        ( require_unsafe c token `call this function` )
    } {}
    ? . ( signature_of c callee ) names_pointer {
        ( require_unsafe c token `call a function that takes or gives a raw pointer` )
    } {}
    ? & & is_library ! ( is_in_library c token ) ( name_starts_with c . function name `__` ) {
        ( require_unsafe c token `call a function that is internal to the library` )
    } {}
}

@ check_invocation inout Compiler c i variable i token → i {
    : i closure ( add_local c variable token )
    : Type type ( type_at c ( type_of c closure ) )
    : ( Vec i ) parameters ( list_items c . type second )
    : ( Vec i ) written ( check_arguments c )
    ? != ( count_of written ) ( count_of parameters ) { ^ ( wrong_count c token ( count_of parameters ) ) } {}
    : ( Vec i ) arguments ( no_items )
    ~ node written {
        ? != ( without_label c node ) node { ( report c `E0306` ( token_of c node ) `a closure takes no labels` ) } {}
        : Parameter parameter ( closure_parameter c ( item_at parameters ( count_of arguments ) ) )
        ( vec_push [i] arguments ( as_argument c node parameter AtArgument ) )
    }
    ( add_node c @ Form { Invoke closure arguments } . type first token )
}

@ closure_parameter inout Compiler c i type → Parameter {
    ? ( is_kind c type ReferenceType ) @ Parameter { NONE ( inner_type c type ) Inout } @ Parameter { NONE type Plain }
}
