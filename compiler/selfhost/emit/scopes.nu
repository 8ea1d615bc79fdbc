// Slots, which hold the values that a routine may have to drop, and the scopes that end them.

: Slot {
    i type
    i address
    // The address of whether it owns its value now.
    i flag
    // The slot that was newest when this one was made.
    i parent
    i scope_depth
    b is_temporary
    // What borrows from it has the bit TEMPORARY, and no variable's.
    b is_nameless
    b may_borrow
    // What its value borrows from, when it does not own it.
    i lenders
    // The flag cannot have changed since it was set.
    b is_certain
    // A temporary that has been dropped or handed on.
    b is_spent
    // The label that drops it on the way out and the one that follows; or NONE.
    i exit_label
    i next_exit_label
    // If not 0, this only stands for the borrowed parameter with that bit, which the routine may decide to keep.
    i parameter
}

@ slot_at inout Compiler c i id → Slot { ( vec_at [Slot] . . c frame slots id ) }

@ update_slot inout Compiler c i id Slot slot → v { ( vec_put [Slot] . . c frame slots id slot ) }

@ slot_count inout Compiler c → i { ( vec_len [Slot] . . c frame slots ) }

@ live_slot inout Compiler c → i { . . c round live }

// The defers' epilogue tests each of the outermost slots, reached or not.
@ is_left_to_epilogue inout Compiler c i scope_depth → b {
    & & == scope_depth 0 . . c tree has_defers ! . . c round is_closure
}

@ add_slot inout Compiler c Value value b is_temporary b may_borrow → i {
    : i depth . . c round scope_depth
    : i flag ( stack_slot c BOOL 1 ( is_left_to_epilogue c depth ) )
    ( store c . value owned flag )
    : i address ( spill c . value operand )
    ( vec_push [Slot] . . c frame slots @ Slot {
        . value type address flag ( live_slot c ) depth is_temporary is_temporary may_borrow . value lenders ! may_borrow F NONE NONE
    } )
    = . . c round live - ( slot_count c ) 1
    ( live_slot c )
}

@ add_parameter_slot inout Compiler c i bit → i {
    : Slot slot @ Slot {}
    = . slot exit_label NONE
    = . slot parameter bit
    ( vec_push [Slot] . . c frame slots slot )
    - ( slot_count c ) 1
}

// The slots in scope that are newer than `mark` and not spent, newest first.
@ slots_since inout Compiler c i mark → ( Vec i ) {
    : ( Vec i ) found ( no_items )
    : ~ i id ( live_slot c )
    ~ > id mark {
        : Slot slot ( slot_at c id )
        ? ! . slot is_spent { ( vec_push [i] found id ) } {}
        = id . slot parent
    }
    found
}

@ drop_if_flagged inout Compiler c Slot slot → v {
    : i end ( begin_if c ( load c BOOL . slot flag ) )
    ( drop_at c . slot type . slot address )
    ( place_label c end )
}

@ drop_slot inout Compiler c Slot slot → v {
    ? . slot is_certain ( drop_at c . slot type . slot address ) ( drop_if_flagged c slot )
}

// Drops, for a jump, what the code after the jump still sees.
@ drop_slots_since inout Compiler c i mark → v { ~ id ( slots_since c mark ) { ( drop_slot c ( slot_at c id ) ) } }

// The slot's value is gone for good. Only a way out that is already laid can still look at its flag.
@ spend_slot inout Compiler c i id → v {
    : Slot slot ( slot_at c id )
    ? | != . slot exit_label NONE ( is_left_to_epilogue c . slot scope_depth ) { ( store c NO . slot flag ) } {}
    = . slot is_spent T
    ( update_slot c id slot )
    ~ & != ( live_slot c ) NONE . ( slot_at c ( live_slot c ) ) is_spent {
        = . . c round live . ( slot_at c ( live_slot c ) ) parent
    }
}

// Everything that is registered from here on is newer than the result.
@ slot_mark inout Compiler c → i { - ( slot_count c ) 1 }

@ drop_temporaries inout Compiler c i mark → v {
    ? <= ( live_slot c ) mark { ^ } {}
    ~ id ( slots_since c mark ) {
        : Slot slot ( slot_at c id )
        ? . slot is_temporary {
            ( drop_slot c slot )
            ( spend_slot c id )
        } {}
    }
}

// They then last to the end of the scope. If a variable borrows them, its bit stands for them.
@ extend_temporaries inout Compiler c i mark b get_a_name → v {
    ~ id ( slots_since c mark ) {
        : Slot slot ( slot_at c id )
        = . slot is_temporary F
        = . slot is_nameless & . slot is_nameless ! get_a_name
        ( update_slot c id slot )
    }
}

: ScopeMark { i slot i tracked }

@ open_scope inout Compiler c → ScopeMark {
    = . . c round scope_depth + . . c round scope_depth 1
    @ ScopeMark { ( slot_mark c ) ( count_of . . c frame tracked ) }
}

@ close_scope inout Compiler c ScopeMark mark → v {
    ? > ( live_slot c ) . mark slot { ( drop_slots_since c . mark slot ) } {}
    ~ > ( live_slot c ) . mark slot { = . . c round live . ( slot_at c ( live_slot c ) ) parent }
    ( vec_truncate [i] . . c frame tracked . mark tracked )
    = . . c round scope_depth - . . c round scope_depth 1
}

@ has_nameless_slot inout Compiler c i mark → b {
    ~ id ( slots_since c mark ) { ? . ( slot_at c id ) is_nameless { ^ T } {} }
    F
}

// Closes a scope whose value is `value`, which therefore moves out of it or is copied.
@ leave_scope inout Compiler c ScopeMark mark Value value → Value {
    : i inner ( bits_from . mark tracked )
    : b ends_temporary & ( overlaps . value lenders TEMPORARY ) ( has_nameless_slot c . mark slot )
    : Value survivor ( outlive c value . mark slot | inner ? ends_temporary TEMPORARY 0 )
    ( close_scope c mark )
    = . survivor lenders & . survivor lenders ~ inner
    = . survivor sources & . survivor sources ~ inner
    ? > . survivor holder . mark slot { = . survivor holder NONE } {}
    survivor
}
