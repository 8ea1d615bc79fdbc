// Calls: how each argument is passed, and who owns the result.

: | Passing {
    Lent
    ByAddress
    Kept
    Consumed
    // Raw code frees the text, or may hold on to it.
    Freed
    Retained
}

@ passing_for inout Compiler c i callee Range parameters i position i keeps → Passing {
    ? >= position . parameters count { ^ Lent } {}
    : Parameter parameter ( parameter_at c parameters position )
    : b is_sink == . parameter mode Sink
    : b is_kept ( overlaps keeps ( tracked_bit position ) )
    ? == . parameter mode Inout ByAddress
    ? ! ( is_address c . parameter type ) ? is_sink Consumed ? is_kept Kept Lent
    ? & == position 0 ( releases_block c callee ) Freed
    ? is_sink ? & == . parameter type TEXT ! ( is_foreign c callee ) Consumed Freed
    ? is_kept Freed
    ? & & == . parameter mode Plain ( is_foreign c callee ) ! ( is_library_instance c callee ) Retained
    Lent
}

@ releases_block inout Compiler c i callee → b {
    : b is_built_in | ( is_foreign c callee ) ( is_library_instance c callee )
    & is_built_in ( is_among c . ( function_of c callee ) name `free nurl_free realloc nurl_realloc` )
}

@ lower_argument inout Compiler c i node Passing passing → Value {
    ?? passing {
        Lent → ( hold c ( lower c node Pass ) )
        Kept → ( hold c ( lower c node Keep ) )
        Consumed → ( hold c ( lower c node Consume ) )
        ByAddress → {
            ? ( needs_drop c ( type_of c node ) ) { ( require_owned_parts c ( root_variable c node ) ) } {}
            : Value place ( place_of c node )
            ? & == . place type TEXT ( has_owning_holder c place ) { ( give_up_on c `an 's' variable that is passed 'inout'` ) } {}
            ( made_value ADDRESS . place operand NO . place lenders )
        }
        Freed | Retained → {
            : Value value ( lend c node )
            : i parameter ? == passing Freed ( whole_parameter c value ) 0
            ? != parameter 0 { ( keep_parameter c parameter ) } {}
            : b leaves ? == passing Freed ( has_owning_holder c value ) ( is_held_by_temporary c value )
            ? leaves { ( take_from_holder c value ) } {}
            ( made_value . value type . value operand NO RAW )
        }
    }
}

// The arguments in the parameters' order. Those that the callee takes over are no longer the caller's.
@ lower_arguments inout Compiler c ( Vec i ) nodes ( Vec Passing ) passings → ( Vec Value ) {
    : ( Vec Value ) values ( vec_with_cap [Value] ( count_of nodes ) )
    ( vec_resize_zeroed [Value] values ( count_of nodes ) )
    : ~ i index 0
    ~ node nodes {
        : i position ( position_of c node index )
        ( vec_put [Value] values position ( lower_argument c ( without_label c node ) ( vec_at [Passing] passings position ) ) )
        = index + index 1
    }
    = index 0
    ~ node nodes {
        : i position ( position_of c node index )
        ?? ( vec_at [Passing] passings position ) {
            Kept | Consumed → ( vec_put [Value] values position ( release c ( vec_at [Value] values position ) ) )
            ByAddress → {
                // A later argument may have assigned its value away.
                : i variable ( root_variable c ( without_label c node ) )
                ? && != variable NONE != . ( binding_of c variable ) passed_to 0 { ( refuse_hand_over c ) } {}
                ( expect_views c ( without_label c node ) values )
            }
            _ → {}
        }
        = index + index 1
    }
    values
}

@ position_of inout Compiler c i node i index → i { ?? ( form_of c node ) { Labelled position → position _ → index } }

// A callee may leave a view of any argument in an `inout` one.
@ expect_views inout Compiler c i place ( Vec Value ) arguments → v {
    : i variable ( root_variable c place )
    ? & != variable NONE ( has_trait c ( type_of c place ) HOLDS_VIEWS ) {
        ( learn c variable ( lenders_among arguments ~ RAW ) 0 F )
    } {}
}

// The lenders of the arguments whose parameters are in `mask`.
@ lenders_among ( Vec Value ) arguments i mask → i {
    : ~ i lenders & mask RAW
    : ~ i position 0
    ~ argument arguments {
        ? ( overlaps mask ( tracked_bit position ) ) { = lenders | lenders . argument lenders } {}
        = position + position 1
    }
    lenders
}

@ lower_call inout Compiler c i callee ( Vec i ) nodes i type b is_last → Value {
    : Signature signature ( signature_of c callee )
    : Summary summary ( summary_for_call c callee )
    ? ( is_finaliser c callee ) { ( give_up_on c `calling a destructor by name` ) } {}
    : ( Vec Passing ) passings ( vec_with_cap [Passing] ( count_of nodes ) )
    ~ node nodes {
        ( vec_push [Passing] passings ( passing_for c callee . signature parameters ( vec_len [Passing] passings ) . summary keeps ) )
    }
    : ( Vec Value ) arguments ( lower_arguments c nodes passings )
    ? & is_last ( can_restart c callee nodes arguments ) { ^ ( restart c arguments ) } {}
    : ( Vec i ) operands ? ( is_foreign c callee ) ( c_operands c callee arguments ) ( operands_of arguments )
    : i fixed ? . signature is_variadic . . signature parameters count NONE
    : i code ( address_operand c FunctionAddress callee )
    : i returned ( emit_call c ( returned_type c . signature result summary ) code operands fixed )
    ? . summary may_panic { ( leave_if_unwinding c ) } {}
    ? == type NEVER {
        ( terminate c `unreachable` )
        ^ ( no_value )
    } {}
    // A summary does not follow the views in an owned result, which may come through a container or a consumed argument.
    : b may_view_any & & != type TEXT ( has_trait c type HOLDS_VIEWS ) | . summary may_own ! . summary may_lend
    : i lenders ( lenders_among arguments ? may_view_any | . summary lends ~ RAW . summary lends )
    ? ( is_mixed summary ) { ^ ( made_value type ( extract c returned 1 ) ( extract c returned 0 ) lenders ) } {}
    ( made_value type returned ? | . summary may_lend ! ( can_own c type ) NO ? . summary may_own YES EITHER lenders )
}

@ is_mixed Summary summary → b { & . summary may_own . summary may_lend }

// A result that is owned only sometimes comes with a flag, as an option does.
@ returned_type inout Compiler c i result Summary summary → i {
    ? ( is_mixed summary ) ( make_type c OptionType result ) result
}

@ operands_of ( Vec Value ) values → ( Vec i ) { ( vec_map [Value i] values \ Value value → i { . value operand } ) }

// The arguments as C takes them.
@ c_operands inout Compiler c i callee ( Vec Value ) arguments → ( Vec i ) {
    : Signature signature ( signature_of c callee )
    ? ! ( is_among c ( value_at c . ( function_of c callee ) body ) `c m dl pthread libc libm libdl libpthread` ) {
        ( give_up_on c `a foreign library other than C's own` )
    } {}
    : ~ b passes_aggregate ( is_aggregate c . signature result )
    : ( Vec i ) operands ( no_items )
    ~ argument arguments {
        : b is_extra >= ( count_of operands ) . . signature parameters count
        : i to ? & is_extra == . argument type FLOAT32 FLOAT ( c_argument_type c . argument type )
        ( vec_push [i] operands ? == to . argument type . argument operand ( convert_scalar c . argument operand . argument type to ) )
        = passes_aggregate | passes_aggregate ( is_aggregate c to )
    }
    ? passes_aggregate { ( give_up_on c `an aggregate that C takes or gives by value` ) } {}
    operands
}

// A closure borrows its arguments and owns its result.
@ lower_invocation inout Compiler c i closure_node ( Vec i ) nodes i type → Value {
    : Value closure ( lend c closure_node )
    : ( Vec Passing ) passings ( vec_new [Passing] )
    ~ parameter ( list_items c . ( type_at c . closure type ) second ) {
        ( vec_push [Passing] passings ? ( is_kind c parameter ReferenceType ) ByAddress Lent )
    }
    : ( Vec Value ) arguments ( lower_arguments c nodes passings )
    : i result ( call_closure c . closure operand ( operands_of arguments ) type )
    ( leave_if_unwinding c )
    ( made_value type result ? ( can_own c type ) YES NO | . closure lenders ( lenders_among arguments ~ RAW ) )
}

@ call_closure inout Compiler c i closure ( Vec i ) arguments i result → i {
    : ( Vec i ) operands ( one_item ( extract c closure 1 ) )
    ( vec_extend [i] operands arguments )
    ( emit_call c result ( extract c closure 0 ) operands )
}

// For the prelude's functions that the compiler calls by itself, which take and give scalars.
@ call_library inout Compiler c s name ( Vec i ) operands → i {
    : i callee ( library_function c name )
    ( emit_call c . ( signature_of c callee ) result ( address_operand c FunctionAddress callee ) operands )
}

@ call_diverging inout Compiler c s name ( Vec i ) operands → v {
    ? ! ( is_reachable c ) { ^ } {}
    ( call_library c name operands )
    ( leave_if_unwinding c )
    ( terminate c `unreachable` )
}

@ panic_if inout Compiler c i test s message → v {
    ? == test NO { ^ } {}
    : i end ( begin_if c test )
    ( call_diverging c `nurl_panic` ( one_item ( address_operand c TextAddress ( intern c message ) ) ) )
    ( place_label c end )
}
