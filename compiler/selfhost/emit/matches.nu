// `??`, as a chain of tests that LLVM turns into a switch.

// `selector` is the tag or the integer. `address` is a copy in memory of an enum that has payloads.
: Matched { Value value i selector i address }

@ lower_match inout Compiler c i scrutinee ( Vec i ) arms b is_exhaustive Join start → Value {
    : ~ Join join start
    : Matched matched ( matched_of c ( lend c scrutinee ) )
    ~ arm arms {
        ?? ( form_of c arm ) {
            Arm values slots guard body → {
                : i next ( new_label c )
                : ScopeMark mark ( open_scope c )
                ( test_cases c matched values next )
                ? != guard NONE { ( test_guard c matched ( last_of values ) slots guard next ) } {}
                ( match_slots c matched ( last_of values ) slots next )
                ( lower_arm c join mark body )
                ( place_label c next )
            }
            _ → {}
        }
    }
    ? is_exhaustive ( terminate c `unreachable` ) ? != . join demand Discard ( panic_without_arm c ) {}
    ( finish_join c join )
}

@ panic_without_arm inout Compiler c → v { ( panic_if c YES `no arm of the match fits` ) }

@ matched_of inout Compiler c Value value → Matched {
    : i type . value type
    ? ( is_fallible c type ) { ^ @ Matched { value ( extract c . value operand 0 ) NONE } } {}
    ? ! ( is_kind c type EnumType ) { ^ @ Matched { value . value operand NONE } } {}
    // A temporary enum lasts to the end of the scope.
    ? & ( is_held_by_temporary c value ) ! . value is_alias { ( extend_temporaries c - . value holder 1 F ) } {}
    @ Matched { value ( enum_tag c value ) ? ( is_bare_enum c type ) NONE ( spill c . value operand ) }
}

@ test_cases inout Compiler c Matched matched ( Vec i ) values i elsewhere → v {
    ? == ( count_of values ) 0 { ^ } {}
    : i accepted ( new_label c )
    ~ value values {
        : i test ( equals c . matched selector value )
        ? == value ( last_of values ) ( branch c test accepted elsewhere ) ( continue_if c test accepted F )
    }
    ( place_label c accepted )
}

// A guard only borrows the payloads, since a later arm may need them.
@ test_guard inout Compiler c Matched matched i tag ( Vec i ) slots i guard i elsewhere → v {
    = . . matched value holder NONE
    : ScopeMark mark ( open_scope c )
    ( match_slots c matched tag slots elsewhere )
    ( continue_if c . ( leave_scope c mark ( lower c guard Lend ) ) operand elsewhere )
}

@ match_slots inout Compiler c Matched matched i tag ( Vec i ) slots i elsewhere → v {
    ~ position ( up_to ( count_of slots ) ) {
        : i slot ( item_at slots position )
        ? == slot NONE { continue } {}
        : Value payload ( payload_of c matched tag position ( type_of c slot ) )
        ?? ( form_of c slot ) {
            Number wanted → ( continue_if c ( equals c . payload operand wanted ) elsewhere )
            Local id → ( bind c id ( without_idle_lenders c payload ) )
            _ → {}
        }
    }
}

@ payload_of inout Compiler c Matched matched i tag i position i type → Value {
    ? == type VOID { ^ ( no_value ) } {}
    ? == . matched address NONE { ^ ( fallible_payload c . matched value - 2 tag ) } {}
    : i slot ( offset_address c . matched address ( payload_offset position ) )
    ( part_of c . matched value type ( load c type ? ( is_boxed c type ) ( load c ADDRESS slot ) slot ) )
}

// It is all that an option or result owns, so whoever holds that can give it up.
@ fallible_payload inout Compiler c Value whole i index → Value {
    : i type ( member_type c . whole type index )
    : Value payload ( part_of c whole type ( extract c . whole operand index ) )
    ? ( needs_drop c type ) {
        = . payload holder . whole holder
        = . payload is_alias T
    } {}
    payload
}
