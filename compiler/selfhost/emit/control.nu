// Conditionals and loops.

// Where the arms of a `?` or `??` meet. They leave their value in memory.
: Join {
    Demand demand
    i label
    // The operand is the value's address, and `owned` is NONE once the arms differ in it.
    Value value
    i flag
}

@ join_new inout Compiler c i type Demand demand → Join {
    ? | == demand Discard ! ( has_value type ) { ^ @ Join { Discard ( new_label c ) ( no_value ) NONE } } {}
    : Demand arm_demand ? == demand Pass Lend demand
    @ Join {
        arm_demand ( new_label c ) ( made_value type ( stack_slot c type ) EITHER 0 ) ? ( can_own c type ) ( stack_slot c BOOL ) NONE
    }
}

// Lowers an arm in the scope at `mark`, which it closes.
@ lower_arm inout Compiler c inout Join join ScopeMark mark i node → v {
    ? == . join demand Discard {
        ( lower_statement c node )
        ( close_scope c mark )
        ^ ( jump c . join label )
    } {}
    : Value value ( leave_scope c mark ( lower c node . join demand ) )
    ? ! ( is_reachable c ) { ^ } {}
    ( store c . value operand . . join value operand )
    ? != . join flag NONE { ( store c . value owned . join flag ) } {}
    = . . join value owned ( merged_ownership . . join value owned . value owned )
    = . . join value lenders | . . join value lenders . value lenders
    = . . join value sources | . . join value sources . value sources
    ( jump c . join label )
}

@ merged_ownership i so_far i owned → i {
    ? > owned EITHER NONE ? == so_far EITHER owned ? | == owned EITHER == owned so_far so_far NONE
}

@ finish_join inout Compiler c Join join → Value {
    ( place_label c . join label )
    : Value value . join value
    ? == . join demand Discard { ^ value } {}
    = . value operand ( load c . value type . value operand )
    = . value owned ? == . join flag NONE NO ? == . value owned NONE ( load c BOOL . join flag ) . value owned
    value
}

@ lower_conditional inout Compiler c i test i yes i no Join start → Value {
    : ~ Join join start
    : i otherwise ( begin_if c ( operand_of c test ) )
    ( lower_arm c join ( open_scope c ) yes )
    ( place_label c otherwise )
    ( lower_arm c join ( open_scope c ) no )
    ( finish_join c join )
}

// Gives the loop to restore afterwards.
@ begin_loop inout Compiler c i break_label i continue_label → Loop {
    : Loop outer . . c round loop
    = . . c round loop @ Loop { break_label continue_label ( slot_mark c ) + . outer depth 1 }
    outer
}

// Lowers the body in the scope at `mark`, which it closes.
@ end_loop inout Compiler c i body ScopeMark mark Loop outer → v {
    ( lower_statement c body )
    ( close_scope c mark )
    ( refuse_passing_in_loop c )
    = . . c round loop outer
}

@ lower_while inout Compiler c i test i body → v {
    : i head ( new_label c )
    : i end ( new_label c )
    ( place_label c head )
    // A jump in the condition belongs to the loop around this one, but the condition is repeated all the same.
    = . . . c round loop depth + . . . c round loop depth 1
    ( continue_if c . ( leave_scope c ( open_scope c ) ( lower c test Lend ) ) operand end )
    = . . . c round loop depth - . . . c round loop depth 1
    : Loop outer ( begin_loop c end head )
    : ScopeMark mark ( open_scope c )
    ( end_loop c body mark outer )
    ( jump c head )
    ( place_label c end )
}

@ lower_foreach inout Compiler c i variable i slice_node i body → v {
    : Value slice ( lend c slice_node )
    : i element ( inner_type c . slice type )
    : i data ( extract c . slice operand 0 )
    : Counter counter ( begin_counting c ( constant c INT 0 ) ( extract c . slice operand 1 ) )
    : i next ( new_label c )
    : Loop outer ( begin_loop c . counter end next )
    : ScopeMark mark ( open_scope c )
    : i current ( load c element ( element_address c element data . counter index ) )
    ( bind c variable ( without_idle_lenders c ( part_of c slice element current ) ) )
    ( end_loop c body mark outer )
    ( place_label c next )
    ( end_counting c counter )
}

@ leave_loop_body inout Compiler c i label → v {
    ( drop_slots_since c . . . c round loop live )
    ( jump c label )
}
