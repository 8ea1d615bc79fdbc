// Arithmetic and conversions, with their checks.

@ lower_complement inout Compiler c i node → Value {
    : i type ( type_of c node )
    ( plain_value type ( compute c type ? ( is_float type ) `fneg $` `xor $, -1` ( operand_of c node ) ) )
}

@ lower_binary inout Compiler c TokenKind operator i left_node i right_node → i {
    : i type ( type_of c left_node )
    : i left ( operand_of c left_node )
    : ~ i right ( operand_of c right_node )
    : i result ? ( is_comparison operator ) BOOL type
    ? ( is_float type ) { ^ ( compute c result ( float_instruction operator ) left right ) } {}
    ?? operator {
        Slash | Percent → ( check_division c == operator Slash type left right )
        ShiftLeft | ShiftRight → = right ( checked_shift_count c type ( type_of c right_node ) right )
        _ → {}
    }
    ( compute c result ( integer_instruction operator ( is_signed c type ) ) left right )
}

@ float_instruction TokenKind operator → s {
    ?? operator {
        Plus → `fadd $, #`
        Minus → `fsub $, #`
        Star → `fmul $, #`
        Slash → `fdiv $, #`
        Percent → `frem $, #`
        Less → `fcmp olt $, #`
        Greater → `fcmp ogt $, #`
        LessEqual → `fcmp ole $, #`
        GreaterEqual → `fcmp oge $, #`
        EqualEqual → `fcmp oeq $, #`
        _ → `fcmp une $, #`
    }
}

@ integer_instruction TokenKind operator b is_signed → s {
    ?? operator {
        Plus → `add $, #`
        Minus → `sub $, #`
        Star → `mul $, #`
        Slash → ? is_signed `sdiv $, #` `udiv $, #`
        Percent → ? is_signed `srem $, #` `urem $, #`
        ShiftLeft → `shl $, #`
        ShiftRight → ? is_signed `ashr $, #` `lshr $, #`
        Ampersand → `and $, #`
        Pipe → `or $, #`
        Xor → `xor $, #`
        Less → ? is_signed `icmp slt $, #` `icmp ult $, #`
        Greater → ? is_signed `icmp sgt $, #` `icmp ugt $, #`
        LessEqual → ? is_signed `icmp sle $, #` `icmp ule $, #`
        GreaterEqual → ? is_signed `icmp sge $, #` `icmp uge $, #`
        EqualEqual → `icmp eq $, #`
        _ → `icmp ne $, #`
    }
}

// Whether an integer is `number`, folded if it is a constant.
@ equals inout Compiler c i operand i number → i {
    ? ( is_constant c operand ) ? == . ( operand_at c operand ) number number YES NO ( compute c BOOL `icmp eq $, ?` operand number )
}

@ check_division inout Compiler c b is_quotient i type i left i right → v {
    ( panic_if c ( equals c right 0 ) ? is_quotient `division by zero` `remainder by zero` )
    ? ! ( is_signed c type ) { ^ } {}
    : i end ( begin_if c ( equals c right -1 ) )
    ( panic_if c ( equals c left << -1 - ( bits_of c type ) 1 ) ? is_quotient `division overflow` `remainder overflow` )
    ( place_label c end )
}

@ checked_shift_count inout Compiler c i type i count_type i count → i {
    : i bits ( bits_of c type )
    : Operand known ( operand_at c count )
    ? & == . known kind Constant < # u64 . known number bits { ^ ( constant c type . known number ) } {}
    ( panic_if c ( compute c BOOL `icmp uge $, ?` count bits ) `shift amount out of range` )
    ( resize c count count_type type )
}

@ width_of inout Compiler c i type → i { ? == type BOOL 1 ( bits_of c type ) }

// An integer or `b` as another.
@ resize inout Compiler c i operand i from i to → i {
    ? == ( width_of c from ) ( width_of c to ) {
        // `equals` folds a constant by its number, which changes with the sign.
        ^ ? ( is_constant c operand ) ( constant c to ( wrapped c to . ( operand_at c operand ) number ) ) operand
    } {}
    : s instruction ? > ( width_of c from ) ( width_of c to ) `trunc $ to ^` ? ( is_signed c from ) `sext $ to ^` `zext $ to ^`
    ( compute c to instruction operand to )
}

@ lower_conversion inout Compiler c i node i to → Value {
    : i from ( type_of c node )
    : Value value ( lend c node )
    ? ! ( has_value from ) {
        ( panic_without_arm c )
        ^ ( made_value to ( constant c to 0 ) ? ( can_own c to ) EITHER NO 0 )
    } {}
    ? ! ( is_address c to ) { ^ ( plain_value to ( convert_scalar c . value operand from to ) ) } {}
    ? ! ( is_address c from ) {
        ^ ( made_value to ( compute c to `inttoptr $ to ptr` ( resize c . value operand from INT ) ) NO RAW )
    } {}
    // It keeps its holder, in case raw code frees it.
    = . value type to
    = . value lenders | RAW & . value lenders TEMPORARY
    = . value sources 0
    value
}

@ convert_scalar inout Compiler c i operand i from i to → i {
    ? ( is_address c from ) ( compute c to `ptrtoint $ to ^` operand to )
    ? ( is_kind c to EnumType ) ? ( is_bare_enum c to ) operand ( insert c ( constant c to 0 ) 0 operand )
    ? & ( is_float from ) ( is_float to ) ( compute c to ? == to FLOAT `fpext $ to ^` `fptrunc $ to ^` operand to )
    ? ( is_float to ) ( compute c to ? ( is_signed c from ) `sitofp $ to ^` `uitofp $ to ^` operand to )
    ? ( is_float from ) ( float_to_integer c ? == from FLOAT operand ( convert_scalar c operand from FLOAT ) to )
    ( resize c operand from to )
}

@ float_constant inout Compiler c f number → i { ( constant c FLOAT ( f64_to_bits number ) ) }

@ float_to_integer inout Compiler c i operand i to → i {
    : b is_signed ( is_signed c to )
    : f half # f << # u64 1 - ( bits_of c to ) 1
    : f least ? is_signed ~ half 0.0
    // Below the least `i`, the next float is far more than 1 away.
    : s above_least ? == - least 1.0 least `fcmp oge $, #` `fcmp ogt $, #`
    : i is_above ( compute c BOOL above_least operand ( float_constant c - least 1.0 ) )
    : i is_below ( compute c BOOL `fcmp olt $, #` operand ( float_constant c + least * half 2.0 ) )
    : i fits ( compute c BOOL `and $, #` is_above is_below )
    ( panic_if c ( compute c BOOL `xor $, true` fits ) `float-to-integer conversion out of range` )
    ( compute c to ? is_signed `fptosi $ to ^` `fptoui $ to ^` operand to )
}
