// What lowering knows about the routine at hand, and about its values.

// A set of lenders is a mask. Raw memory and the temporaries have a bit each, and then come the
// variables in scope that can borrow, oldest first. The parameters are the first of those.
: i RAW 1
: i TEMPORARY 2
: i FIRST_VARIABLE_BIT 2
: i MAX_TRACKED 60

@ tracked_bit i index → i { << 1 + FIRST_VARIABLE_BIT ? < index MAX_TRACKED index MAX_TRACKED }

// The bits of the tracked variables from `index` on.
@ bits_from i index → i { - 0 ( tracked_bit index ) }

@ overlaps i mask i other → b { != & mask other 0 }

: Value {
    i type
    i operand
    // An operand that says whether the receiver has to drop it: NO, YES, EITHER or a register.
    i owned
    i lenders
    // The slot that owns all of it and could give it up, or NONE.
    i holder
    // It is a payload of the holder, or a plain parameter that is kept: binding it moves nothing.
    b is_alias
    // The variables that it was read from without a call, and the field of the outermost or NONE.
    i sources
    i field
}

@ plain_value i type i operand → Value { @ Value { type operand NO 0 NONE F 0 NONE } }

@ no_value → Value { ( plain_value VOID NOTHING ) }

@ made_value i type i operand i owned i lenders → Value { @ Value { type operand owned lenders NONE F 0 NONE } }

@ is_owner Value value → b { | == . value owned YES == . value owned EITHER }

// What a function's callers have to know of its body. The masks are of its parameters.
: Summary {
    // Plain parameters that it takes over.
    i keeps
    // Those that its result may borrow from.
    i lends
    b may_own
    b may_lend
    b may_panic
    // A caller in the same cycle went by these before they were known.
    b is_assumed
}

// What later statements showed about a variable. It outlasts the round that learnt it.
: Facts { i lenders i sources b may_borrow b is_captured_as_copy }

// `depth` counts the loops around this one.
: Loop { i break_label i continue_label i live i depth }

: Deferred { i body i armed }

: Frame {
    ( Vec Slot ) slots
    // For each variable of the tree.
    ( Vec Binding ) bindings
    ( Vec Facts ) facts
    // The variables that have a bit.
    ( Vec i ) tracked
    ( Vec Deferred ) defers
    // In a function that calls itself, the addresses from which the parameters are read at each start.
    ( Vec i ) parameter_cells
}

// One attempt at lowering a routine.
: Round {
    Summary summary
    b is_closure
    i result_type
    // The addresses of the result, of whether it is owned, and of whether a panic is on its way out.
    i result
    i result_owned
    i is_unwinding
    i exit_label
    // The newest slot that is in scope.
    i live
    i scope_depth
    Loop loop
    // The lenders that outlive the routine.
    i outside
    // The number of slots at the last defer.
    i slots_before_defers
    // Where a tail call goes.
    i restart_label
    // It learnt something that earlier code depends on.
    b must_repeat
    // The node at hand. A refusal waits for the last round, since it may rest on what is not yet known.
    i token
    i refusal
    i refusal_token
}

@ frame_new → Frame {
    @ Frame {
        ( vec_new [Slot] ) ( vec_new [Binding] ) ( vec_new [Facts] ) ( no_items ) ( vec_new [Deferred] ) ( no_items )
    }
}

// Forgets the previous function.
@ start_frame inout Compiler c → v {
    ( vec_clear [Facts] . . c frame facts )
    ( vec_resize_zeroed [Facts] . . c frame facts ( variable_count c ) )
    ( vec_resize_zeroed [Binding] . . c frame bindings ( variable_count c ) )
}

@ start_round inout Compiler c Summary summary i result_type b is_closure → v {
    ( start_routine c )
    ( vec_clear [Slot] . . c frame slots )
    ( vec_clear [i] . . c frame tracked )
    ( vec_clear [Deferred] . . c frame defers )
    ( vec_clear [i] . . c frame parameter_cells )
    : i result ? ( has_value result_type ) ( stack_slot c result_type ) NONE
    : i result_owned ? & ! is_closure ( can_own c result_type ) ( stack_slot c BOOL ) NONE
    : i is_unwinding ? . c unwinds ( stack_slot c BOOL 1 T ) NONE
    = . c round @ Round {
        summary is_closure result_type result result_owned is_unwinding ( new_label c ) NONE 0 @ Loop { NONE NONE NONE } RAW
    }
}

@ repeat_round inout Compiler c → v { = . . c round must_repeat T }

// `refuse`, should this round be the last.
@ give_up_on inout Compiler c s what → v {
    ? . . c round refusal { ^ } {}
    = . . c round refusal ( intern c what )
    = . . c round refusal_token . . c round token
}

// Whether the round's code stands.
@ finish_round inout Compiler c → b {
    : Round round . c round
    ? & . round must_repeat ! ( is_abandoned c ) { ^ F } {}
    ? . round refusal { ( refuse c . round refusal_token `#` . round refusal ) } {}
    T
}
