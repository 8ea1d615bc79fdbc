// A function that returns a call of itself starts again, and so uses no more stack.

// Gives the parameters as they are at each start.
@ restartable inout Compiler c ( Vec i ) parameters → ( Vec i ) {
    ~ parameter parameters { ( vec_push [i] . . c frame parameter_cells ( spill c parameter ) ) }
    = . . c round restart_label ( new_label c )
    ( place_label c . . c round restart_label )
    : ( Vec i ) current ( no_items )
    ~ parameter parameters {
        : i cell ( item_at . . c frame parameter_cells ( count_of current ) )
        ( vec_push [i] current ( load c . ( operand_at c parameter ) type cell ) )
    }
    current
}

// Whether the call needs nothing of this frame, and nobody could tell that the frame ended first.
@ can_restart inout Compiler c i callee ( Vec i ) nodes ( Vec Value ) arguments → b {
    ? | | != callee . . c tree instance . . c round is_closure . . c tree has_defers { ^ F } {}
    ~ id ( slots_since c NONE ) {
        ? | . . c tree is_unsafe ( has_trait c . ( slot_at c id ) type RUNS_CODE ) { ^ F } {}
    }
    ~ index ( up_to ( count_of nodes ) ) {
        : i node ( item_at nodes index )
        : i position ( position_of c node index )
        : i variable ? . ( variable_at c position ) is_inout ( root_variable c ( without_label c node ) ) NONE
        ? & != variable NONE ! . ( binding_of c variable ) is_indirect { ^ F } {}
        ? ( overlaps . ( vec_at [Value] arguments position ) lenders ~ . . c round outside ) { ^ F } {}
    }
    T
}

@ restart inout Compiler c ( Vec Value ) arguments → Value {
    : i lends . . . c round summary lends
    = . . . c round summary lends | lends ( lenders_among arguments lends )
    ( drop_slots_since c NONE )
    ~ position ( up_to ( vec_len [Value] arguments ) ) {
        ( store c . ( vec_at [Value] arguments position ) operand ( item_at . . c frame parameter_cells position ) )
    }
    ( jump c . . c round restart_label )
    ( no_value )
}
