// Whether a value moves, is lent or is copied. Whatever may own has a flag that says so at run time,
// which LLVM folds away wherever it can be known. Nothing here judges the program: that is the
// reference compiler's ownership check.

// What the receiver of a value does with it.
: | Demand {
    Discard
    Lend
    // Lend, to a call: a literal may then borrow its parts.
    Pass
    // `: y x`, which moves a named owner and leaves a borrow a borrow.
    Rebind
    // These need an owner. `Copy` leaves a variable as it is, `Store` moves it, and the others take over a parameter too.
    Copy
    Store
    Keep
    // For a `sink` parameter, which is the only place where an `s` is owned.
    Consume
    HandBack
    // A literal within a literal that is handed back.
    HandBackPart
}

@ settle inout Compiler c Value value Demand demand → Value {
    ? ! ( can_own c . value type ) { ^ value } {}
    ?? demand {
        Discard | Lend | Pass | HandBackPart → value
        Rebind → ( rebound c value )
        Copy | Store | Keep → ? == . value type TEXT ( as_view c value ) ( acquire c value demand )
        Consume → ( acquire c value demand )
        HandBack → ? . . c round is_closure ( copy_unless_owned c ( outlive c value NONE 0 ) )
        ( outlive c value NONE ~ . . c round outside )
    }
}

// Registers an owned value as a temporary, and lends it.
inline @ hold inout Compiler c Value value → Value {
    ? | == . value owned NO == . value owned EITHER value ( as_temporary c value )
}

@ as_temporary inout Compiler c Value value → Value {
    = . value holder ( add_slot c value T != . value owned YES )
    = . value is_alias F
    = . value owned NO
    = . value lenders | . value lenders TEMPORARY
    value
}

@ has_owning_holder inout Compiler c Value value → b {
    & != . value holder NONE == . ( slot_at c . value holder ) parameter 0
}

@ is_held_by_temporary inout Compiler c Value value → b {
    & != . value holder NONE . ( slot_at c . value holder ) is_temporary
}

// The bit of the borrowed parameter that the value is all of, or 0.
@ whole_parameter inout Compiler c Value value → i {
    ? == . value holder NONE 0 . ( slot_at c . value holder ) parameter
}

// The holder stops owning the value, which has what ownership the holder had.
@ take_from_holder inout Compiler c Value value → Value {
    : Slot slot ( slot_at c . value holder )
    // Some names stay readable after their value has left, and then give a copy.
    : b is_outside_loop <= . value holder . . . c round loop live
    : b may_have_left & | ! . slot is_certain is_outside_loop ! ( has_trait c . slot type RUNS_CODE )
    : i owned ? | . slot may_borrow may_have_left ( load c BOOL . slot flag ) YES
    // Whatever runs conditionally is in a deeper scope.
    ? & . slot is_temporary == . slot scope_depth . . c round scope_depth { ( spend_slot c . value holder ) } {
        ( store c NO . slot flag )
        = . slot is_certain F
        ( update_slot c . value holder slot )
    }
    : Value taken ( made_value . value type . value operand owned . slot lenders )
    ? & may_have_left ! . slot may_borrow ( copy_unless_owned c taken ) taken
}

@ keep_parameter inout Compiler c i bit → v {
    ? ( overlaps . . . c round summary keeps bit ) { ^ } {}
    = . . . c round summary keeps | . . . c round summary keeps bit
    ( repeat_round c )
}

@ acquire inout Compiler c Value value Demand demand → Value {
    : i type . value type
    : b moves ( has_trait c type MOVES )
    : b lacks_copy ( has_trait c type LACKS_COPY )
    ? ( has_owning_holder c value ) {
        : b leaves_variable & | moves == type TEXT | != demand Copy lacks_copy
        ? | leaves_variable ( is_held_by_temporary c value ) {
            ^ ( copy_unless_owned c ( take_from_holder c value ) )
        } {}
    } {}
    : b takes_over | == demand Keep == demand Consume
    : i parameter ( whole_parameter c value )
    ? & & & != parameter 0 moves | takes_over lacks_copy ! . . c round is_closure {
        ( keep_parameter c parameter )
        ^ ( made_value type . value operand YES 0 )
    } {}
    ? & takes_over != type TEXT { ( refuse_taking_a_part c value demand ) } {}
    ( copy_unless_owned c value )
}

// The language takes a consumed field out of its owner, and this compiler copies it. Here that would show.
@ refuse_taking_a_part inout Compiler c Value value Demand demand → v {
    ? & == demand Consume == . value lenders RAW { ( give_up_on c `consuming a value behind a raw pointer` ) } {}
    ? | . . c round is_closure ( is_finaliser c . . c tree instance ) { ^ } {}
    ~ id . . c frame tracked {
        : Binding binding ( binding_of c id )
        : b is_borrowed_parameter & ( overlaps . binding bit . . c round outside ) ! . binding is_indirect
        ? & & is_borrowed_parameter ( overlaps . binding bit . value sources ) ( has_trait c . ( variable_at c id ) type RUNS_CODE ) {
            ( give_up_on c `consuming a part of a parameter that has a destructor` )
        } {}
    }
}

@ rebound inout Compiler c Value value → Value {
    : i type . value type
    : b is_sure_owner & ( has_owning_holder c value ) ! . ( slot_at c . value holder ) may_borrow
    ? & is_sure_owner ( is_held_by_temporary c value ) { ^ ( take_from_holder c value ) } {}
    ? | == type TEXT ( is_kind c type ClosureType ) { ^ value } {}
    // The program takes it for a plain value, of which a binding is a snapshot.
    ? ! ( has_trait c type MOVES ) { ^ ( copy_unless_owned c value ) } {}
    ? & . value is_alias ( has_trait c type RUNS_CODE ) {
        ( give_up_on c `rebinding a payload or kept parameter that has a destructor` )
    } {}
    ? & is_sure_owner ! . value is_alias ( take_from_holder c value ) value
}

// An `s` inside a value owns nothing. Unsafe code frees fresh text there by hand.
@ as_view inout Compiler c Value value → Value {
    ? & != . value owned NO ! & . . c tree is_unsafe == . value owned YES {
        ( give_up_on c `storing text that may be fresh` )
    } {}
    = . value owned NO
    = . value holder NONE
    value
}

// Makes a value outlast the slots after `mark` and the lenders in `doomed`.
@ outlive inout Compiler c Value value i mark i doomed → Value {
    ? ! ( can_own c . value type ) { ^ value } {}
    : Value moved ? & ( has_owning_holder c value ) > . value holder mark ( take_from_holder c value ) value
    ? ( overlaps . moved lenders doomed ) ( copy_unless_owned c moved ) moved
}

@ copy_unless_owned inout Compiler c Value value → Value {
    ? ( is_owner value ) { ^ value } {}
    ? ( has_trait c . value type RUNS_CODE ) {
        ( give_up_on c `a borrowed value with a destructor where an owner is needed` )
    } {}
    ( owner_of c value . value owned )
}

// The value if `is_owned` holds, and otherwise a deep copy, which still views what the value does.
@ owner_of inout Compiler c Value value i is_owned → Value {
    ( without_idle_lenders c ( made_value . value type ( copy_unless c value is_owned ) YES . value lenders ) )
}

// The value's operand if `test` holds, and otherwise a deep copy.
@ copy_unless inout Compiler c Value value i test → i {
    : i address ( spill c . value operand )
    : i end ( begin_if c test F )
    ( copy_at c . value type address )
    ( place_label c end )
    ( load c . value type address )
}
