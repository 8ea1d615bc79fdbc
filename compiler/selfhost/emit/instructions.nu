// Instructions. None is written where control cannot reach.

// An instruction with no result.
@ emit inout Compiler c s template i first = 0 i second = 0 i third = 0 → v {
    ? ! ( is_reachable c ) { ^ } {}
    ( write_text c `  ` )
    ( write c template first second third )
    ( write_text c `\n` )
}

// An instruction with a result of `type`.
@ compute inout Compiler c i type s template i first = 0 i second = 0 i third = 0 i fourth = 0 i fifth = 0 → i {
    ? ! ( is_reachable c ) { ^ ( constant c type 0 ) } {}
    : i register ( add_operand c Register type 0 )
    ( write_numbered c `  %v` register )
    ( write_text c ` = ` )
    ( write c template first second third fourth fifth )
    ( write_text c `\n` )
    register
}

// For a variadic callee, `fixed` is the number of declared parameters.
@ emit_call inout Compiler c i result i callee ( Vec i ) operands i fixed = NONE → i {
    : i register ( add_operand c ? & ( is_reachable c ) ( has_value result ) Register Constant result 0 )
    ? ! ( is_reachable c ) { ^ register } {}
    ( write c ? ( has_value result ) `  # = call ` `  call ` register )
    ( write_result c result )
    ? != fixed NONE {
        ( write_text c ` (` )
        ~ index ( up_to fixed ) { ( write c `^, ` . ( operand_at c ( item_at operands index ) ) type ) }
        ( write_text c `...)` )
    } {}
    ( write c ` #` callee )
    ( write_operands c operands )
    ( write_text c `\n` )
    register
}

@ load inout Compiler c i type i address → i {
    ? ( size_of c type ) ( compute c type `load ^, $` type address ) ( constant c type 0 )
}

@ store inout Compiler c i operand i address → v {
    ? ( size_of c . ( operand_at c operand ) type ) { ( emit c `store $, $` operand address ) } {}
}

// Puts an operand in memory, and gives the address.
@ spill inout Compiler c i operand → i {
    : i address ( stack_slot c . ( operand_at c operand ) type )
    ( store c operand address )
    address
}

@ offset_address inout Compiler c i address i offset → i {
    ? == offset 0 address ( compute c ADDRESS `getelementptr inbounds i8, $, i64 ?` address offset )
}

@ element_address inout Compiler c i element i address i index → i {
    : Operand known ( operand_at c index )
    ? & == . known kind Constant == . known number 0 { ^ address } {}
    ( compute c ADDRESS `getelementptr [? x i8], $, $` ( size_of c element ) address index )
}

@ extract inout Compiler c i aggregate i index → i {
    : i type ( member_type c . ( operand_at c aggregate ) type index )
    ? ( has_value type ) ( compute c type `extractvalue $, ?` aggregate index ) NOTHING
}

@ insert inout Compiler c i aggregate i index i part → i {
    : Operand operand ( operand_at c part )
    // Every aggregate is built up from zero.
    ? & == . operand kind Constant == . operand number 0 { ^ aggregate } {}
    ( compute c . ( operand_at c aggregate ) type `insertvalue $, $, ?` aggregate part index )
}

@ pair_of inout Compiler c i type i first i second → i {
    ( insert c ( insert c ( constant c type 0 ) 0 first ) 1 second )
}
