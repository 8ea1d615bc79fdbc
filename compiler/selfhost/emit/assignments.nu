// Assigning a variable that may own its value, and what becomes of those that borrowed the old one.

@ assign_variable inout Compiler c i id i source → v {
    : Binding binding ( binding_of c id )
    : ~ Value value ( lower c source Rebind )
    : Slot slot ( slot_at c . binding slot )
    : i owned_old ( load c BOOL . slot flag )
    : i younger | TEMPORARY - 0 << . binding bit 1
    : i copied_text ? . binding copies_text ? . . c tree is_unsafe ~ RAW -1 0
    ? ( overlaps . value lenders | younger copied_text ) { = value ( copy_unless_owned c value ) } {}
    ? & ! ( is_owner value ) ( overlaps . value lenders . binding bit ) {
        = value ( outliving_old_value c value owned_old )
    } {}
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
    : i depth . . c round scope_depth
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
            = . binding passed_in_loops . . . c round loop depth
            ( update_binding c giver binding )
        }
        _ → {}
    }
}

// In the loop's next round, such a variable would be handed the value that it passed on.
@ refuse_passing_in_loop inout Compiler c → v {
    ~ id . . c frame tracked {
        : Binding binding ( binding_of c id )
        ? & != . binding passed_to 0 >= . binding passed_in_loops . . . c round loop depth { ( refuse_hand_over c ) } {}
    }
}

// The new value may be a part of the old one, so it is copied if that is about to be dropped.
@ outliving_old_value inout Compiler c Value value i owned_old → Value {
    ? ( has_trait c . value type RUNS_CODE ) {
        ( give_up_on c `assigning a variable with a destructor a part of itself` )
    } {}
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
        : b would_show | ( has_trait c . read type RUNS_CODE ) < . binding loop_depth . . . c round loop depth
        ? & borrows would_show { ( refuse_hand_over c ) } {}
        = . binding is_stale T
        ( update_binding c id binding )
    }
}

@ refuse_hand_over inout Compiler c → v {
    ( give_up_on c `a binding that outlives the replacement of what it borrows` )
}
