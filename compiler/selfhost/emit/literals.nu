// Struct, enum, option, result and slice literals.

@ lower_aggregate inout Compiler c i type ( Vec i ) fields Demand demand → Value {
    : ( Vec Value ) parts ( lower_parts c type fields demand )
    : Value whole ( settle_parts c type parts demand F )
    ~ index ( up_to ( count_of fields ) ) {
        = . whole operand ( insert c . whole operand index . ( vec_at [Value] parts index ) operand )
    }
    // This is a slice over a pointer.
    ? ( is_kind c type SliceType ) ( made_value type . whole operand NO | . whole lenders RAW ) whole
}

@ lower_variant inout Compiler c i type i tag ( Vec i ) payloads Demand demand → Value {
    : ( Vec Value ) parts ( lower_parts c type payloads demand )
    : ~ b has_box F
    ~ part parts { = has_box | has_box ( is_boxed c . part type ) }
    : Value whole ( settle_parts c type parts demand has_box )
    ? ( is_bare_enum c type ) {
        = . whole operand ( constant c type tag )
        ^ whole
    } {}
    : i address ( spill c . whole operand )
    ( store c ( constant c INT tag ) address )
    ~ position ( up_to ( count_of payloads ) ) {
        : Value part ( vec_at [Value] parts position )
        ( store c ? ( is_boxed c . part type ) ( boxed c part ) . part operand ( offset_address c address ( payload_offset position ) ) )
    }
    = . whole operand ( load c type address )
    whole
}

@ allocate inout Compiler c i bytes → i { ( call_library c `nurl_alloc` ( one_item bytes ) ) }

@ boxed inout Compiler c Value value → i {
    : i block ( allocate c ( constant c INT ( size_of c . value type ) ) )
    ( store c . value operand block )
    block
}

@ is_handed_back inout Compiler c Demand demand → b {
    & | == demand HandBack == demand HandBackPart ! . . c round is_closure
}

// A part that names an owner is only lent here, since it moves at the closing brace.
@ lower_parts inout Compiler c i type ( Vec i ) nodes Demand demand → ( Vec Value ) {
    : ( Vec Value ) parts ( vec_new [Value] )
    ~ node nodes {
        : Demand part_demand ?? ( form_of c node ) {
            Aggregate | Variant → ? ( is_handed_back c demand ) ? ( is_fallible c type ) demand HandBackPart ? == demand Pass Pass Lend
            If | Match | Sequence | Lambda → Store
            _ → ? ( needs_drop c ( type_of c node ) ) Lend Store
        }
        ( vec_push [Value] parts ( hold c ( lower c node part_demand ) ) )
    }
    parts
}

// Makes each part an owner, unless the whole can be lent. The result has a zero operand to fill in.
@ settle_parts inout Compiler c i type ( Vec Value ) parts Demand demand b has_box → Value {
    : b has_finaliser != . ( lifecycle_of c type ) finaliser NONE
    // A struct or enum that is handed back takes over a parameter that it names.
    : b takes_parameters & & == demand HandBack ( is_handed_back c demand ) ! ( is_fallible c type )
    : b borrows_argument & == demand Pass ( borrows_a_part c parts )
    : b may_be_lent | borrows_argument & ( is_handed_back c demand ) ( borrows_only_from_outside c parts takes_parameters )
    : b is_lent & may_be_lent ! | has_finaliser has_box
    : ~ b owns | | has_finaliser has_box ( is_kind c type StructType )
    : ~ i lenders 0
    ~ index ( up_to ( vec_len [Value] parts ) ) {
        : ~ Value part ( vec_at [Value] parts index )
        ? & ! is_lent ( needs_drop c . part type ) {
            : b is_kept & takes_parameters ( names_parameter c part )
            = part ( without_idle_lenders c ( acquire c part ? is_kept Keep ? & borrows_argument ! has_finaliser Copy Store ) )
            = owns | owns == . part owned YES
            ( vec_put [Value] parts index part )
        } {}
        = lenders | lenders . part lenders
    }
    ( made_value type ( constant c type 0 ) ? | is_lent ! ( needs_drop c type ) NO ? owns YES EITHER lenders )
}

@ names_parameter inout Compiler c Value part → b { & != ( whole_parameter c part ) 0 ! . part is_alias }

@ could_be_owned inout Compiler c Value part → b { & ( needs_drop c . part type ) != . part owned EITHER }

@ borrows_a_part inout Compiler c ( Vec Value ) parts → b {
    ~ part parts { ? & ( could_be_owned c part ) ! ( is_held_by_temporary c part ) { ^ T } {} }
    F
}

@ borrows_only_from_outside inout Compiler c ( Vec Value ) parts b takes_parameters → b {
    ~ part parts {
        : b is_taken & takes_parameters ( names_parameter c part )
        ? & ( could_be_owned c part ) | is_taken ( overlaps . part lenders ~ . . c round outside ) { ^ F } {}
    }
    ( borrows_a_part c parts )
}

@ lower_slice_literal inout Compiler c i type ( Vec i ) nodes → Value {
    : i count ( count_of nodes )
    ? == count 0 { ^ ( made_value type ( constant c type 0 ) EITHER 0 ) } {}
    : i element ( inner_type c type )
    : ( Vec Value ) parts ( vec_new [Value] )
    ~ node nodes { ( vec_push [Value] parts ( hold c ( lower c node Copy ) ) ) }
    : i data ( allocate c ( constant c INT * count ( size_of c element ) ) )
    : ~ i lenders 0
    ~ index ( up_to count ) {
        : Value part ( release c ( vec_at [Value] parts index ) )
        ( store c . part operand ( offset_address c data * index ( size_of c element ) ) )
        = lenders | lenders . part lenders
    }
    ( made_value type ( pair_of c type data ( constant c INT count ) ) YES lenders )
}

// Undoes `hold`.
@ release inout Compiler c Value value → Value {
    ? & ( can_own c . value type ) ( is_held_by_temporary c value ) ( take_from_holder c value ) value
}

@ enum_tag inout Compiler c Value enum → i {
    ? ( is_bare_enum c . enum type ) . enum operand ( compute c INT `extractvalue $, 0` . enum operand )
}
