// Binding, reading and assigning variables.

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
    // After `= y x`, and until it is assigned, `x` borrows from `y`: that bit, or 0; and the scopes and loops around that statement.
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
    : Round round . . c frame round
    ( update_binding c id @ Binding { address . value operand slot read bit F may_borrow copies_text F . round scope_depth . . round loop depth } )
}

@ lower_binding inout Compiler c i id i initialiser → v {
    : i mark ( slot_mark c )
    : Variable variable ( variable_at c id )
    : i type . variable type
    // A mutable binding of a named owner is a cursor, and one of owned text has its own.
    : b is_cursor & & . variable is_mutable == ( form_of c ( tail_of c initialiser ) ) Local ( has_trait c type MOVES )
    : Value given ( lower c initialiser ? is_cursor Lend Rebind )
    : b copies & & . variable is_mutable == type TEXT ( has_owning_holder c given )
    ? ( overlaps . given lenders TEMPORARY ) {
        ( extend_temporaries c mark T )
        = . given lenders | & . given lenders ~ TEMPORARY ( tracked_bit ( count_of . . c frame tracked ) )
    } {}
    ( bind c id ? copies ( copy_unless_owned c given ) given )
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
    : Facts more @ Facts { | . facts lenders lenders | . facts sources sources | . facts may_borrow may_borrow . facts is_captured_as_copy }
    ? & & == . more lenders . facts lenders == . more sources . facts sources == . more may_borrow . facts may_borrow { ^ } {}
    ( vec_put [Facts] . . c frame facts id more )
    ( repeat_round c )
}

// For a variable that has a slot.
@ assign_variable inout Compiler c i id i source → v {
    : Binding binding ( binding_of c id )
    : ~ Value value ( lower c source Rebind )
    : Slot slot ( slot_at c . binding slot )
    : i owned_old ( load c BOOL . slot flag )
    : i younger | TEMPORARY - 0 << . binding bit 1
    : i copied_text ? . binding copies_text ? . . c tree is_unsafe ~ RAW -1 0
    ? ( overlaps . value lenders | younger copied_text ) { = value ( copy_unless_owned c value ) } {}
    ? & ! ( is_owner value ) ( overlaps . value lenders . binding bit ) { = value ( outliving_old_value c value owned_old ) } {}
    ? ! ( is_owner value ) { ( learn c id & . value lenders ~ . binding bit & . value sources ~ . binding bit T ) } {}
    ( end_borrows c . binding bit NONE )
    ( note_passing c id source value )
    : i old ( spill c ( load c . slot type . slot address ) )
    ( store c . value operand . slot address )
    ( store c . value owned . slot flag )
    : i end ( begin_if c owned_old )
    ( drop_at c . slot type old )
    ( place_label c end )
}

// Notes that the variable `id` has a value of its own again, and that the one which `source` names may have passed its on.
@ note_passing inout Compiler c i id i source Value value → v {
    : i depth . . . c frame round scope_depth
    : Binding target ( binding_of c id )
    ? & != . target passed_to 0 <= depth . target passed_at_depth {
        = . target passed_to 0
        = . target is_stale F
    } {}
    ( update_binding c id target )
    ?? ( form_of c ( tail_of c source ) ) {
        Local giver ? & & != giver id ( is_owner value ) ( owns_its_parts c giver ) → {
            : Binding binding ( binding_of c giver )
            = . binding passed_to . target bit
            = . binding passed_at_depth depth
            = . binding passed_in_loops . . . . c frame round loop depth
            ( update_binding c giver binding )
        }
        _ → {}
    }
}

// In the loop's next round, such a variable would be handed the value that it passed on.
@ refuse_passing_in_loop inout Compiler c → v {
    ~ id . . c frame tracked {
        : Binding binding ( binding_of c id )
        ? & != . binding passed_to 0 >= . binding passed_in_loops . . . . c frame round loop depth { ( refuse_hand_over c ) } {}
    }
}

// The new value may be a part of the old one, so it is copied if that is about to be dropped.
@ outliving_old_value inout Compiler c Value value i owned_old → Value {
    ? ( has_trait c . value type RUNS_CODE ) { ( give_up_on c `assigning a variable with a destructor a part of itself` ) } {}
    : i is_safe ( compute c BOOL `or $, #` . value owned ( compute c BOOL `xor $, true` owned_old ) )
    = . value operand ( copy_unless c value is_safe )
    = . value owned ( compute c BOOL `or $, #` . value owned owned_old )
    value
}

// The variables in `replaced`, or one field of them, get a new value. The language hands the old one
// over to a binding that was read from it, and this compiler refuses wherever that would show.
@ end_borrows inout Compiler c i replaced i field → v {
    ~ id . . c frame tracked {
        : Binding binding ( binding_of c id )
        : Value read . binding read
        : b is_other_field & & != field NONE != . read field NONE != field . read field
        : i loans | . read sources ? == field NONE . read lenders 0
        : b borrows & & & . binding may_borrow ( can_own c . read type ) ! is_other_field ( overlaps loans replaced )
        ? | ( overlaps . binding bit replaced ) ! | borrows ( overlaps . binding passed_to replaced ) { continue } {}
        : b would_show | ( has_trait c . read type RUNS_CODE ) < . binding loop_depth . . . . c frame round loop depth
        ? & borrows would_show { ( refuse_hand_over c ) } {}
        = . binding is_stale T
        ( update_binding c id binding )
    }
}

@ refuse_hand_over inout Compiler c → v { ( give_up_on c `a binding that outlives the replacement of what it borrows` ) }
