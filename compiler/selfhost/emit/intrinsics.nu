// The intrinsics.

@ lower_intrinsic inout Compiler c Intrinsic intrinsic ( Vec i ) operands i type → Value {
    : i first ? > ( count_of operands ) 0 ( item_at operands 0 ) NONE
    : i last ( last_of operands )
    ?? intrinsic {
        ElementOf | ViewOf → ^ ( lent_by c first ( lend c last ) )
        TakenFrom → {
            : Value element ( lent_by c first ( lend c last ) )
            ? ( needs_drop c type ) { = . element owned YES } {}
            ^ element
        }
        StoredIn → ^ ( lower c last Keep )
        Exchange → {
            : Value place ( place_of c first )
            : Value new ( lower c last Keep )
            : i old ( load c type . place operand )
            ( store c . new operand . place operand )
            ^ ( made_value type old ? ( needs_drop c type ) YES NO . place lenders )
        }
        Duplicate → ^ ( lower_duplicate c ( lend c first ) )
        Forget → ( lower_argument c first Freed )
        AddressOf → ^ ( made_value type . ( place_of c first ) operand NO RAW )
        DropRange → {
            : ( Vec i ) range ( lower_operands c operands 0 )
            ( visit_range c Dropping ( inner_type c ( type_of c first ) ) ( item_at range 0 ) ( item_at range 1 ) ( item_at range 2 ) )
        }
        MoveDrop → ( move_and_drop c ( inner_type c ( type_of c first ) ) ( lower_operands c operands 0 ) )
        ThreadWords → ^ ( made_value type ( thread_words c ) NO RAW )
        Catch → {
            ( call_closure c ( operand_of c first ) ( no_items ) VOID )
            : i has_panicked ( is_panicking c )
            ( set_panicking c 0 )
            ^ ( plain_value BOOL has_panicked )
        }
        Unwind → ? . c unwinds ( start_unwinding c ) ( terminate c `unreachable` )
        Reinterpret → ^ ( plain_value type ( compute c type `bitcast $ to ^` ( operand_of c first ) type ) )
        Bits → ^ ( plain_value type ( lower_bits c ( quoted_name c first ) ( type_of c last ) ( lower_operands c operands 1 ) ) )
        Atomic → ^ ( plain_value type ( lower_atomic c ( quoted_name c first ) type ( lower_operands c operands 2 ) ) )
        _ → {}
    }
    ( no_value )
}

@ lower_operands inout Compiler c ( Vec i ) nodes i first → ( Vec i ) {
    : ( Vec i ) operands ( no_items )
    ~ index ( vec_iota first ( count_of nodes ) ) { ( vec_push [i] operands ( operand_of c ( item_at nodes index ) ) ) }
    operands
}

// Raw code says whose memory `value` lies in.
@ lent_by inout Compiler c i owner Value value → Value {
    ( made_value . value type . value operand NO . ( lend c owner ) lenders )
}

@ lower_duplicate inout Compiler c Value value → Value {
    ? ! ( can_own c . value type ) { ^ value } {}
    ? ( has_trait c . value type LACKS_COPY ) { ( give_up_on c `'mem_dup' of a type that has no deep copy` ) } {}
    ( owner_of c value NO )
}

// Sets two runs of elements aside, stores a length, and only then drops them.
@ move_and_drop inout Compiler c i element ( Vec i ) operands → v {
    : ( Vec i ) blocks ( no_items )
    ~ run [i | 0 2] {
        ( vec_push [i] blocks ( duplicate_elements c element ( item_at operands run ) ( item_at operands + run 1 ) ) )
    }
    ( store c ( item_at operands 5 ) ( item_at operands 4 ) )
    ~ run ( up_to 2 ) {
        ( visit_range c Dropping element ( item_at blocks run ) ( constant c INT 0 ) ( item_at operands + * run 2 1 ) )
        ( deallocate c ( item_at blocks run ) )
    }
}

@ lower_bits inout Compiler c i operation i type ( Vec i ) operands → i {
    : i x ( item_at operands 0 )
    : i y ( last_of operands )
    ?? ( position_among c operation `ctz clz popcnt bswap rotl rotr mulhi mul_overflows add_overflows` ) {
        0 → ( compute c type `call ^ @llvm.cttz.^($, i1 false)` type type x )
        1 → ( compute c type `call ^ @llvm.ctlz.^($, i1 false)` type type x )
        2 → ( compute c type `call ^ @llvm.ctpop.^($)` type type x )
        3 → ? == ( bits_of c type ) 8 x ( compute c type `call ^ @llvm.bswap.^($)` type type x )
        4 → ( compute c type `call ^ @llvm.fshl.^($, $, $)` type type x x y )
        5 → ( compute c type `call ^ @llvm.fshr.^($, $, $)` type type x x y )
        6 → {
            : i product ( compute_wide c `mul $, #` type x y )
            ( compute c type `trunc $ to ^` ( compute c ( wider_type c type ) `lshr $, ?` product ( bits_of c type ) ) type )
        }
        7 → ( overflows c type ( compute_wide c `mul $, #` type x y ) )
        8 → ( overflows c type ( compute_wide c `add $, #` type x y ) )
        _ → {
            ( give_up_on c `this operation of '__bits'` )
            x
        }
    }
}

@ wider_type inout Compiler c i type → i { ( integer_type c * ( bits_of c type ) 2 ( is_signed c type ) ) }

@ compute_wide inout Compiler c s instruction i type i x i y → i {
    : i wide ( wider_type c type )
    ( compute c wide instruction ( resize c x type wide ) ( resize c y type wide ) )
}

@ overflows inout Compiler c i type i exact → i {
    : i wide ( wider_type c type )
    ( compute c BOOL `icmp ne $, #` exact ( resize c ( resize c exact wide type ) type wide ) )
}

// The subset has no threads, so plain loads and stores do.
@ lower_atomic inout Compiler c i operation i type ( Vec i ) operands → i {
    : i address ( item_at operands 0 )
    : i x ( last_of operands )
    : i old ( load c type address )
    : i new ?? ( position_among c operation `load store swap add sub cas` ) {
        0 → NOTHING
        1 | 2 → x
        3 → ( compute c type `add $, #` old x )
        4 → ( compute c type `sub $, #` old x )
        5 → ( compute c type `select $, $, $` ( compute c BOOL `icmp eq $, #` old ( item_at operands 1 ) ) x old )
        _ → {
            ( give_up_on c `this operation of '__atomic'` )
            x
        }
    }
    ( store c new address )
    old
}
