// Fields, elements and whatever else has an address.

@ is_place inout Compiler c i node → b {
    ?? ( form_of c node ) {
        Local id → != . ( binding_of c id ) address NONE
        Field object → ( is_place c object )
        Static | Pointee | Element → T
        _ → F
    }
}

// The value at a place, with the place's address as its operand.
@ place_of inout Compiler c i node → Value {
    : i type ( type_of c node )
    ?? ( form_of c node ) {
        Local id → ( variable_place c id )
        Static id → ( made_value type ( address_operand c GlobalAddress id ) NO RAW )
        Field object index → {
            : Value whole ( place_of c object )
            ( field_value c object whole index ( offset_address c . whole operand . ( member_at c . whole type index ) offset ) )
        }
        Pointee pointer index → {
            : Value base ( lend c pointer )
            ( made_value type ( element_address c type . base operand ( operand_of c index ) ) NO | RAW & . base lenders TEMPORARY )
        }
        Element slice index → {
            : Value whole ( lend c slice )
            ( part_of c whole type ( checked_element c whole ( operand_of c index ) ) )
        }
        Builtin _ operands → ( lent_by c ( item_at operands 0 ) ( place_of c ( item_at operands 1 ) ) )
        _ → ( no_value )
    }
}

@ checked_element inout Compiler c Value slice i index → i {
    : i length ( extract c . slice operand 1 )
    : i end ( begin_if c ( compute c BOOL `icmp uge $, #` index length ) )
    ( call_diverging c `__panic_slice_index` ( two_items index length ) )
    ( place_label c end )
    ( element_address c ( inner_type c . slice type ) ( extract c . slice operand 0 ) index )
}

@ read_place inout Compiler c i node → Value {
    : Value value ( place_of c node )
    = . value operand ( load c . value type . value operand )
    value
}

// A field, element or payload, which the whole lends.
@ part_of inout Compiler c Value whole i type i operand → Value {
    @ Value { type operand NO . whole lenders NONE F ? ( needs_drop c type ) . whole sources 0 . whole field }
}

@ field_value inout Compiler c i object Value whole i index i operand → Value {
    : Value value ( part_of c whole ( member_type c . whole type index ) operand )
    : b has_one_source == & . whole sources - . whole sources 1 0
    ? & == ( form_of c object ) Local has_one_source { = . value field index } {}
    value
}

@ lower_field inout Compiler c i object i index → Value {
    : Value whole ( lend c object )
    ? & ( is_held_by_temporary c whole ) ! . whole is_alias {
        ? ( has_trait c . whole type RUNS_CODE ) { ( refuse_part_of_temporary c ) } {}
    } {}
    ( field_value c object whole index ( extract c . whole operand index ) )
}

// What a path of fields starts from.
@ root_of inout Compiler c i node → i { ?? ( form_of c node ) { Field object → ( root_of c object ) _ → node } }

// The variable that a path of fields starts from, or NONE.
@ root_variable inout Compiler c i node → i { ?? ( form_of c ( root_of c node ) ) { Local id → id _ → NONE } }

@ lower_assignment inout Compiler c i target i source → v {
    : i variable ( root_variable c target )
    : i root ( root_of c target )
    ? & & == root target != variable NONE != . ( binding_of c variable ) slot NONE {
        ^ ( assign_variable c variable source )
    } {}
    : Value place ( place_of c target )
    : b is_raw == ( form_of c root ) Pointee
    : b is_callers ? == variable NONE == ( form_of c root ) Element & != root target . ( binding_of c variable ) is_indirect
    : Value value ( lower c source ? | is_raw is_callers Keep Store )
    ? & != variable NONE ( has_trait c . place type HOLDS_VIEWS ) { ( learn c variable . value lenders 0 F ) } {}
    // A store through a pointer to an element drops nothing.
    ? | ! ( needs_drop c . place type ) & is_raw == root target { ^ ( store c . value operand . place operand ) } {}
    ? is_raw { ( give_up_on c `replacing an owning field behind a raw pointer` ) } {}
    ( require_owned_parts c variable )
    ( end_borrows c . place sources . place field )
    : i old ( spill c ( load c . place type . place operand ) )
    ( store c . value operand . place operand )
    ( drop_at c . place type old )
}

@ require_owned_parts inout Compiler c i variable → v {
    ? & != variable NONE ! ( owns_its_parts c variable ) {
        ( give_up_on c `changing, in place, a variable that may be a borrow` )
    } {}
}
