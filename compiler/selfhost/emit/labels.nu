// Labels and jumps. They tell the writer which code control can reach.

@ new_label inout Compiler c → i {
    ( vec_push [b] . . c writer labels F )
    - ( vec_len [b] . . c writer labels ) 1
}

@ reach inout Compiler c i label → i {
    ? ( is_reachable c ) { ( vec_put [b] . . c writer labels label T ) } {}
    label
}

@ terminate inout Compiler c s template i first = 0 i second = 0 i third = 0 → v {
    ( emit c template first second third )
    = . . c writer is_reachable F
}

@ jump inout Compiler c i label → v { ( terminate c `br ~` ( reach c label ) ) }

@ branch inout Compiler c i test i yes i no → v {
    ? ( is_constant c test ) { ^ ( jump c ? . ( operand_at c test ) number yes no ) } {}
    ( terminate c `br $, ~, ~` test ( reach c yes ) ( reach c no ) )
}

// Control falls into the label, if it gets here.
@ place_label inout Compiler c i label → v {
    ( jump c label )
    ? ! ( vec_at [b] . . c writer labels label ) { ^ } {}
    ( write c `L?:\n` label )
    = . . c writer is_reachable T
}

// Goes on if `test` is `wanted`, and otherwise jumps to `elsewhere`.
@ continue_if inout Compiler c i test i elsewhere b wanted = T → v {
    ? & ( is_constant c test ) == != . ( operand_at c test ) number 0 wanted { ^ } {}
    : i next ( new_label c )
    ? wanted ( branch c test next elsewhere ) ( branch c test elsewhere next )
    ( place_label c next )
}

// What follows runs only if `test` is `wanted`, up to where the label that this gives is placed.
@ begin_if inout Compiler c i test b wanted = T → i {
    : i end ( new_label c )
    ( continue_if c test end wanted )
    end
}

// A loop from `from` up to `to`. `end_counting` closes its body.
: Counter { i cell i index i head i end }

@ begin_counting inout Compiler c i from i to → Counter {
    : i cell ( spill c from )
    : i head ( new_label c )
    ( place_label c head )
    : i index ( load c INT cell )
    @ Counter { cell index head ( begin_if c ( compute c BOOL `icmp slt $, #` index to ) ) }
}

@ end_counting inout Compiler c Counter counter → v {
    ( store c ( compute c INT `add nsw $, 1` . counter index ) . counter cell )
    ( jump c . counter head )
    ( place_label c . counter end )
}
