// The ways out of a routine: `^`, try and a panic. They share one chain of drops, laid after the body.

// The label that drops this slot and the older ones, and then returns.
@ exit_label inout Compiler c i id → i {
    ? == id NONE { ^ . . c round exit_label } {}
    : Slot slot ( slot_at c id )
    ? | . slot is_spent ( is_left_to_epilogue c . slot scope_depth ) { ^ ( exit_label c . slot parent ) } {}
    ? == . slot exit_label NONE {
        = . slot exit_label ( new_label c )
        = . slot next_exit_label ( exit_label c . slot parent )
        ( update_slot c id slot )
    } {}
    . slot exit_label
}

@ leave_routine inout Compiler c → v { ? ( is_reachable c ) { ( jump c ( exit_label c ( live_slot c ) ) ) } {} }

@ lower_return inout Compiler c i node → v {
    ? ( has_value . . c round result_type ) { ^ ( return_value c ( lower c node HandBack ) ) } {}
    ? != node NONE {
        : b is_void_call & == ( form_of c node ) Call == ( type_of c node ) VOID
        ? is_void_call { ( lower c node HandBack ) } { ( lower_statement c node ) }
    } {}
    ( leave_routine c )
}

@ return_value inout Compiler c Value value → v {
    ? ! ( is_reachable c ) { ^ } {}
    : Round round . c round
    : Summary summary . round summary
    ( store c . value operand . round result )
    = . summary lends | . summary lends & . value lenders . round outside
    ? != . round result_owned NONE {
        ( store c . value owned . round result_owned )
        = . summary may_own | . summary may_own & != . value owned NO != . value owned EITHER
        = . summary may_lend | . summary may_lend ! ( is_owner value )
        // Raw code has not said whose memory the result lies in.
        ? & & ( overlaps . value lenders RAW ) ! ( is_owner value ) != . value type TEXT {
            = . summary lends . round outside
        } {}
    } {}
    = . . c round summary summary
    ( leave_routine c )
}

@ lower_try inout Compiler c i node → Value {
    : Value tried ( lend c node )
    : i result . . c round result_type
    : i succeeded ( begin_if c ( extract c . tried operand 0 ) F )
    : ScopeMark mark ( open_scope c )
    : Value failure ? ( is_kind c result ResultType ) ( settle c ( fallible_payload c tried 2 ) Store ) ( no_value )
    : i owned ? ( needs_drop c . failure type ) YES ? ( needs_drop c result ) EITHER NO
    ( return_value c ( made_value result ( insert c ( constant c result 0 ) 2 . failure operand ) owned . failure lenders ) )
    ( close_scope c mark )
    ( place_label c succeeded )
    : Value payload ( fallible_payload c tried 1 )
    ? . tried is_alias payload ( release c payload )
}

@ thread_words inout Compiler c → i { ( address_operand c ThreadWordsAddress 0 ) }

// The first thread word is set while a panic passes from a callee to its caller.
@ is_panicking inout Compiler c → i { ( compute c BOOL `icmp ne $, 0` ( load c INT ( thread_words c ) ) ) }

@ set_panicking inout Compiler c i word → v { ( store c ( constant c INT word ) ( thread_words c ) ) }

@ leave_if_unwinding inout Compiler c → v {
    ? ! . c unwinds { ^ } {}
    : i end ( begin_if c ( is_panicking c ) )
    ( start_unwinding c )
    ( place_label c end )
}

// The word is clear during the drops, so that destructors run to their ends.
@ start_unwinding inout Compiler c → v {
    ? ! ( is_reachable c ) { ^ } {}
    ? ( is_left_to_epilogue c 0 ) { ( give_up_on c `a defer in a function that a recovered panic may leave` ) } {}
    = . . . c round summary may_panic T
    ( set_panicking c 0 )
    ( store c YES . . c round is_unwinding )
    ( leave_routine c )
}

@ lower_defer inout Compiler c i body ( Vec i ) reads → v {
    : ~ b outlives_block F
    ~ id reads {
        = outlives_block | outlives_block & > . ( binding_of c id ) scope_depth 0 ( can_borrow c . ( variable_at c id ) type )
    }
    ~ id ( slots_since c NONE ) {
        = outlives_block | outlives_block & > . ( slot_at c id ) scope_depth 0 ( has_trait c . ( slot_at c id ) type RUNS_CODE )
    }
    ? outlives_block { ( give_up_on c `a defer that keeps an inner block's values alive` ) } {}
    : i armed ( stack_slot c BOOL 1 T )
    ( store c YES armed )
    ( vec_push [Deferred] . . c frame defers @ Deferred { body armed } )
    = . . c round slots_before_defers ( slot_count c )
}

// Lowers a body, and lays its ways out.
@ lower_body inout Compiler c i body → v {
    ( lower_return c body )
    : ~ i id ( slot_count c )
    ~ > id 0 {
        = id - id 1
        : Slot slot ( slot_at c id )
        ? == . slot exit_label NONE { continue } {}
        ( place_label c . slot exit_label )
        ( drop_if_flagged c slot )
        ( jump c . slot next_exit_label )
    }
    ( place_label c . . c round exit_label )
    ? ( is_left_to_epilogue c 0 ) { ( run_defers c ) } {}
    : Round round . c round
    ? . . round summary may_panic {
        ( store c ( compute c INT `zext $ to i64` ( load c BOOL . round is_unwinding ) ) ( thread_words c ) )
    } {}
    ? ! ( has_value . round result_type ) { ^ ( terminate c `ret void` ) } {}
    : i result ( load c . round result_type . round result )
    ? ! ( is_mixed . round summary ) { ^ ( terminate c `ret $` result ) } {}
    : i flagged ( returned_type c . round result_type . round summary )
    ( terminate c `ret $` ( pair_of c flagged ( load c BOOL . round result_owned ) result ) )
}

// First go the values bound after the last defer, then the defers, then the older values.
@ run_defers inout Compiler c → v {
    : i boundary . . c round slots_before_defers
    ( drop_outermost c boundary ( slot_count c ) )
    ~ T {
        ?? ( vec_pop [Deferred] . . c frame defers ) {
            T deferred → {
                : i end ( begin_if c ( load c BOOL . deferred armed ) )
                ( lower_statement c . deferred body )
                ( place_label c end )
            }
            F → break
        }
    }
    ( drop_outermost c 0 boundary )
}

@ drop_outermost inout Compiler c i first i end → v {
    ~ index ( vec_iota first end ) {
        : Slot slot ( slot_at c - + first - end 1 index )
        ? & == . slot scope_depth 0 == . slot parameter 0 { ( drop_if_flagged c slot ) } {}
    }
}
