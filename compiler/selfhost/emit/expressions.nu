// Lowers the typed tree, and ends each temporary as soon as nothing borrows from it.

@ lower inout Compiler c i node Demand demand → Value {
    : i mark ( slot_mark c )
    : i outer_token . . c round token
    = . . c round token ( token_of c node )
    : Value value ( without_idle_lenders c ( settle c ( lower_form c node demand ) demand ) )
    ? > ( live_slot c ) mark {
        ? ( overlaps . value lenders TEMPORARY ) ( refuse_late_destructors c value mark ) ( drop_temporaries c mark )
    } {}
    = . . c round token outer_token
    value
}

@ without_idle_lenders inout Compiler c Value value → Value {
    : b can_view & != . value type TEXT ( has_trait c . value type HOLDS_VIEWS )
    ? | ! ( can_borrow c . value type ) & ( is_owner value ) ! can_view {
        = . value lenders 0
        = . value sources 0
    } {}
    value
}

// The language drops such a temporary at another moment than this compiler would.
@ refuse_late_destructors inout Compiler c Value value i mark → v {
    ~ id ( slots_since c mark ) {
        : Slot slot ( slot_at c id )
        ? & & . slot is_temporary != id . value holder ( has_trait c . slot type RUNS_CODE ) {
            ( refuse_part_of_temporary c )
        } {}
    }
}

@ refuse_part_of_temporary inout Compiler c → v { ( give_up_on c `borrowing from a temporary that has a destructor` ) }

@ lend inout Compiler c i node → Value { ( hold c ( lower c node Lend ) ) }

@ operand_of inout Compiler c i node → i { . ( lend c node ) operand }

@ lower_statement inout Compiler c i node → v {
    : i mark ( slot_mark c )
    ( hold c ( lower c node Discard ) )
    ( drop_temporaries c mark )
}

@ lower_form inout Compiler c i node Demand demand → Value {
    : i type ( type_of c node )
    ?? ( form_of c node ) {
        Literal number → ^ ( plain_value type ( constant c type number ) )
        Number number → ^ ( plain_value type ( constant c type number ) )
        Quote name → ^ ( plain_value type ( address_operand c TextAddress name ) )
        Zero | Missing → ^ ( lower_zero c node )
        Local id → ^ ( read_variable c id )
        Field object index ? ! ( is_place c object ) → ^ ( lower_field c object index )
        Field | Static | Pointee | Element → ^ ( read_place c node )
        Tag enum → ^ ( plain_value INT ( enum_tag c ( lend c enum ) ) )
        Complement inner → ^ ( lower_complement c inner )
        Binary operator left right → ^ ( plain_value type ( lower_binary c operator left right ) )
        Convert inner → ^ ( lower_conversion c inner type )
        Aggregate fields → ^ ( lower_aggregate c type fields demand )
        Variant tag payloads → ^ ( lower_variant c type tag payloads demand )
        Elements elements → ^ ( lower_slice_literal c type elements )
        Call callee arguments → ^ ( lower_call c callee arguments type == demand HandBack )
        Invoke closure arguments → ^ ( lower_invocation c closure arguments type )
        Builtin intrinsic operands → ^ ( lower_intrinsic c intrinsic operands type )
        Lambda _ captures → ^ ( lower_closure c node captures )
        Sequence statements → ^ ( lower_sequence c statements demand )
        Scope inner → ^ ( leave_scope c ( open_scope c ) ( lower c inner demand ) )
        If test yes no → ^ ( lower_conditional c test yes no ( join_new c type demand ) )
        Match scrutinee arms is_exhaustive → ^ ( lower_match c scrutinee arms is_exhaustive ( join_new c type demand ) )
        Try inner → ^ ( lower_try c inner )
        Bind id value → ( lower_binding c id value )
        Assign target value → ( lower_assignment c target value )
        While test body → ( lower_while c test body )
        Foreach id slice body → ( lower_foreach c id slice body )
        Break → ( leave_loop_body c . . . c round loop break_label )
        Continue → ( leave_loop_body c . . . c round loop continue_label )
        Return value → ( lower_return c value )
        Defer body reads → ( lower_defer c body reads )
        // Their parents lower these.
        Labelled | Capture | Arm → {}
    }
    ( no_value )
}

@ lower_zero inout Compiler c i node → Value {
    : i type ( type_of c node )
    ? == ( form_of c node ) Missing { ( give_up_on c `a bare variant whose payload has no zero` ) } {}
    ( made_value type ( constant c type 0 ) ? ( needs_drop c type ) EITHER NO 0 )
}

@ lower_sequence inout Compiler c ( Vec i ) statements Demand demand → Value {
    : i last ? == demand Discard NONE ( last_of statements )
    ~ statement statements {
        ? == statement last { ^ ( lower c statement demand ) } {}
        ( lower_statement c statement )
    }
    ( no_value )
}
