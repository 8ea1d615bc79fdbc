// Binding and reading variables.

: Binding {
    // A variable that never changes and owns nothing has no address, only an operand.
    i address
    i operand
    // Its own slot, or NONE.
    i slot
    // What reading it gives, but for the operand.
    Value read
    // 0 if it can borrow nothing.
    i bit
    // The value lies in an owner elsewhere: an `inout` parameter, or a capture by reference.
    b is_indirect
    b may_borrow
    // An `s` that copies the text that it is assigned.
    b copies_text
    // What it borrowed has been replaced.
    b is_stale
    i scope_depth
    i loop_depth
    // After `= y x`, and until it is assigned, `x` borrows from `y`: that bit, or 0.
    // Then the numbers of scopes and loops around that statement.
    i passed_to
    i passed_at_depth
    i passed_in_loops
}

@ binding_of inout Compiler c i id → Binding { ( vec_at [Binding] . . c frame bindings id ) }

@ update_binding inout Compiler c i id Binding binding → v { ( vec_put [Binding] . . c frame bindings id binding ) }

@ facts_of inout Compiler c i id → Facts { ( vec_at [Facts] . . c frame facts id ) }

@ track inout Compiler c i id → i {
    : i index ( count_of . . c frame tracked )
    ? == index MAX_TRACKED { ( give_up_on c `more than 60 parameters and borrowing variables in scope` ) } {}
    ( vec_push [i] . . c frame tracked id )
    ( tracked_bit index )
}

// A variable whose value lies at `address`, in memory that the routine did not make.
@ bind_address inout Compiler c i id i address b is_indirect → i {
    : i bit ( track c id )
    : Value read ( made_value . ( variable_at c id ) type NOTHING NO bit )
    = . read sources bit
    ( update_binding c id @ Binding { address NONE NONE read bit is_indirect ! is_indirect } )
    bit
}

@ bind inout Compiler c i id Value value b is_parameter = F → v {
    : Variable variable ( variable_at c id )
    : Facts facts ( facts_of c id )
    : i type . variable type
    : i bit ? | is_parameter ( can_borrow c type ) ( track c id ) 0
    : b may_borrow | . facts may_borrow ! ( is_owner value )
    : b has_slot & ( can_own c type ) | != . value owned NO . variable is_mutable
    : b is_literal_text & == type TEXT == . value lenders 0
    // A raw pointer holds no loan.
    = . value lenders ? ( is_kind c type PointerType ) 0 | . value lenders . facts lenders
    = . value sources | . value sources . facts sources
    : i slot ? has_slot ( add_slot c value F may_borrow ) NONE
    : i address ? has_slot . ( slot_at c slot ) address ? . variable is_addressed ( spill c . value operand ) NONE
    : Value read ( made_value type NOTHING NO | . value lenders ? | | has_slot is_parameter . variable is_pinned bit 0 )
    = . read holder ? . variable is_pinned NONE ? has_slot slot ? | is_parameter ( needs_drop c type ) . value holder NONE
    = . read is_alias & . value is_alias | is_parameter ! has_slot
    = . read sources | . value sources bit
    = . read field ? == . facts sources 0 . value field NONE
    : b copies_text & == type TEXT | is_literal_text != . value owned NO
    : Binding binding @ Binding { address . value operand slot read bit F may_borrow copies_text }
    = . binding scope_depth . . c round scope_depth
    = . binding loop_depth . . . c round loop depth
    ( update_binding c id binding )
}

@ lower_binding inout Compiler c i id i initialiser → v {
    : i mark ( slot_mark c )
    : Variable variable ( variable_at c id )
    : i type . variable type
    // A mutable binding of a named owner is a cursor.
    : b is_cursor & & . variable is_mutable == ( form_of c ( tail_of c initialiser ) ) Local ( has_trait c type MOVES )
    : Value given ( lower c initialiser ? is_cursor Lend Rebind )
    ? ( overlaps . given lenders TEMPORARY ) {
        ( extend_temporaries c mark T )
        = . given lenders | & . given lenders ~ TEMPORARY ( tracked_bit ( count_of . . c frame tracked ) )
    } {}
    ( bind c id given )
}

@ read_variable inout Compiler c i id → Value {
    : Value value ( variable_place c id )
    : Binding binding ( binding_of c id )
    = . value operand ? == . binding address NONE . binding operand ( load c . value type . binding address )
    value
}

// As `place_of` gives it.
@ variable_place inout Compiler c i id → Value {
    : Binding binding ( binding_of c id )
    ? . binding is_stale { ( refuse_hand_over c ) } {}
    : Value place . binding read
    = . place operand . binding address
    place
}

// Whether the variable's parts may be dropped and replaced.
@ owns_its_parts inout Compiler c i id → b { ! . ( binding_of c id ) may_borrow }

// The variable is given something that borrows from these, which the code before has to know too.
@ learn inout Compiler c i id i lenders i sources b may_borrow → v {
    : Binding binding ( binding_of c id )
    : Facts facts ( facts_of c id )
    : b knows_loans & ! ( overlaps lenders ~ | . . binding read lenders . binding bit ) ! ( overlaps sources ~ . . binding read sources )
    : b knows_state | . binding may_borrow ! may_borrow
    ? | . binding is_indirect & knows_loans knows_state { ^ } {}
    : Facts more @ Facts {
        | . facts lenders lenders | . facts sources sources | . facts may_borrow may_borrow . facts is_captured_as_copy
    }
    ? & & == . more lenders . facts lenders == . more sources . facts sources == . more may_borrow . facts may_borrow { ^ } {}
    ( vec_put [Facts] . . c frame facts id more )
    ( repeat_round c )
}
