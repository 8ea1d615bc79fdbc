// Writes the LLVM IR of one routine. Nothing is written where control cannot reach.

: | OperandKind { Register Constant TextAddress GlobalAddress FunctionAddress ClosureCode ClosureManager DropGlue CopyGlue ThreadWordsAddress }

// `number` is the constant, or the name, global, instance, node or type whose address this is.
: Operand { OperandKind kind i type i number }

// Every routine starts with these operands.
: i NOTHING 0
: i NO 1
: i YES 2
// True too. As a value's ownership, it says that there is nothing to drop.
: i EITHER 3

: StackSlot { i address i type i count b is_zeroed }

: Writer {
    String text
    // Holds a finished body while its head is written.
    String body
    ( Vec Operand ) operands
    ( Vec i ) parameters
    ( Vec StackSlot ) stack
    // For each label, whether anything jumps to it.
    ( Vec b ) labels
    b is_reachable
}

@ writer_new → Writer { @ Writer { ( string_new ) ( string_new ) ( vec_new [Operand] ) ( no_items ) ( vec_new [StackSlot] ) ( vec_new [b] ) } }

@ start_routine inout Compiler c → v {
    ( string_clear . . c writer text )
    ( vec_clear [Operand] . . c writer operands )
    ( vec_clear [i] . . c writer parameters )
    ( vec_clear [StackSlot] . . c writer stack )
    ( vec_clear [b] . . c writer labels )
    = . . c writer is_reachable T
    ( constant c VOID 0 )
    ( constant c BOOL 0 )
    ( constant c BOOL 1 )
    ( constant c BOOL 1 )
}

// Prints the routine, after the definitions that it is the first to need.
@ finish_routine inout Compiler c i symbol i result s attributes = `` → v {
    ( string_clear . . c writer body )
    ( string_append . . c writer body . . c writer text )
    ( string_clear . . c writer text )
    ( mention_type c result )
    ( write_definitions c )
    ( write c ? == symbol NOTHING `\ndefine ` `\ndefine internal ` )
    ( write_result c result )
    ( write c ? == symbol NOTHING ` @main` ` #` symbol )
    ( write_operands c . . c writer parameters )
    ( write c attributes )
    ( write_text c ` nounwind uwtable {\n` )
    ~ slot . . c writer stack {
        ( write c `  # = alloca ^, i64 ?\n` . slot address . slot type . slot count )
        ? . slot is_zeroed { ( write c `  store ^ zeroinitializer, $\n` . slot type . slot address ) } {}
    }
    ( write_slice ( string_bytes . . c writer text ) )
    ( write_slice ( string_bytes . . c writer body ) )
    ( nurl_println `}` )
}

@ is_reachable inout Compiler c → b { . . c writer is_reachable }

@ operand_at inout Compiler c i id → Operand { ( vec_at [Operand] . . c writer operands id ) }

@ add_operand inout Compiler c OperandKind kind i type i number → i {
    ( vec_push [Operand] . . c writer operands @ Operand { kind type number } )
    - ( vec_len [Operand] . . c writer operands ) 1
}

// An aggregate's only constant is zero.
@ constant inout Compiler c i type i number → i { ( add_operand c Constant type number ) }

@ address_operand inout Compiler c OperandKind kind i number → i { ( add_operand c kind ADDRESS number ) }

@ is_constant inout Compiler c i id → b { == . ( operand_at c id ) kind Constant }

@ add_parameter inout Compiler c i type → i {
    : i register ( add_operand c Register type 0 )
    ( mention_type c type )
    ( vec_push [i] . . c writer parameters register )
    register
}

@ stack_slot inout Compiler c i type i count = 1 b is_zeroed = F → i {
    : i address ( add_operand c Register ADDRESS 0 )
    ( mention_type c type )
    ( vec_push [StackSlot] . . c writer stack @ StackSlot { address type count is_zeroed } )
    address
}

// Each of these in `template` takes the next argument:
//   $ an operand with its type    # an operand    ^ a type    ? a number    ~ a label    ! a name
@ write inout Compiler c s template i first = 0 i second = 0 i third = 0 i fourth = 0 i fifth = 0 → v {
    : ( Slice u ) bytes ( slice_of_str template )
    : ~ i used 0
    : ~ i start 0
    ~ T {
        : i end ( next_placeholder bytes start )
        ( string_push_window . . c writer text bytes start - end start )
        : i argument ?? used { 0 → first 1 → second 2 → third 3 → fourth _ → fifth }
        ?? ( slice_byte bytes end ) {
            36 → ( write_typed_operand c argument )
            35 → ( write_operand c argument )
            94 → ( write_type c argument )
            63 → ( write_numbered c `` argument )
            126 → ( write_numbered c `label %L` argument )
            33 → ( string_append . . c writer text ( name_text c argument ) )
            _ → ^
        }
        = used + used 1
        = start + end 1
    }
}

@ next_placeholder ( Slice u ) bytes i start → i {
    : ~ i index start
    ~ ?? ( slice_byte bytes index ) { 0 | 33 | 35 | 36 | 63 | 94 | 126 → F _ → T } { = index + index 1 }
    index
}

inline @ write_text inout Compiler c s text → v { ( string_push_str . . c writer text text ) }

inline @ write_numbered inout Compiler c s prefix i number → v {
    ( write_text c prefix )
    ( string_push_int . . c writer text number )
}

@ write_typed_operand inout Compiler c i id → v {
    ( write_type c . ( operand_at c id ) type )
    ( write_text c ` ` )
    ( write_operand c id )
}

@ write_operand inout Compiler c i id → v {
    : Operand operand ( operand_at c id )
    : i number . operand number
    ?? . operand kind {
        Register → ( write_numbered c `%v` id )
        Constant → ( write_constant c . operand type number )
        TextAddress → ( write_numbered c `@text.` ( need c TextNeed number ) )
        GlobalAddress → ( write_numbered c `@global.` ( need c GlobalNeed number ) )
        FunctionAddress → ( write_symbol c number )
        ClosureCode | ClosureManager → {
            ( write_symbol c . . c tree instance )
            ( write c ? == . operand kind ClosureCode `.closure.?` `.manager.?` number )
        }
        DropGlue → ( write_numbered c `@nu.gen.drop.` ( need c DropNeed number ) )
        CopyGlue → ( write_numbered c `@nu.gen.copy.` ( need c CopyNeed number ) )
        ThreadWordsAddress → ( write_text c `@thread.words` )
    }
}

@ write_symbol inout Compiler c i instance → v {
    ? ( is_foreign c instance ) { ^ ( write c `@!` ( c_symbol c ( need c ForeignNeed instance ) ) ) } {}
    ( write c `@nu.!.?` . ( function_of c instance ) name ( need c FunctionNeed instance ) )
}

@ write_constant inout Compiler c i type i number → v {
    ? ( is_address c type ) ( write c ? == number 0 `null` `inttoptr (i64 ? to ptr)` number )
    ? == type FLOAT ( write c `bitcast (i64 ? to double)` number )
    ? == type FLOAT32 ( write c `bitcast (i32 ? to float)` ( f32_to_bits ( bits_to_f64 number ) ) )
    ? ( is_aggregate c type ) ( write_text c `zeroinitializer` )
    ( write_numbered c `` number )
}

@ is_aggregate inout Compiler c i type → b { & & ( has_value type ) ! ( is_scalar c type ) ! ( is_bare_enum c type ) }

@ mention_type inout Compiler c i type → v { ? ( is_aggregate c type ) { ( need c TypeNeed type ) } {} }

// Where a `v` has to be stored or passed, it is a byte.
@ write_type inout Compiler c i type → v {
    ?? ( kind_of c type ) {
        VoidType | NeverType → ( write_text c `i8` )
        BoolType → ( write_text c `i1` )
        IntegerType → ( write_numbered c `i` ( bits_of c type ) )
        FloatType → ( write c ? == type FLOAT `double` `float` )
        TextType | PointerType | ReferenceType → ( write_text c `ptr` )
        _ → ? ( is_bare_enum c type ) ( write_text c `i64` ) ( write_numbered c `%t` ( need c TypeNeed type ) )
    }
}

@ write_result inout Compiler c i type → v { ? ( has_value type ) ( write_type c type ) ( write_text c `void` ) }

@ write_operands inout Compiler c ( Vec i ) operands → v {
    ( write_text c `(` )
    : ~ b is_first T
    ~ operand operands {
        ? ! is_first { ( write_text c `, ` ) } {}
        ( write_typed_operand c operand )
        = is_first F
    }
    ( write_text c `)` )
}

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

@ load inout Compiler c i type i address → i { ? ( size_of c type ) ( compute c type `load ^, $` type address ) ( constant c type 0 ) }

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

@ pair_of inout Compiler c i type i first i second → i { ( insert c ( insert c ( constant c type 0 ) 0 first ) 1 second ) }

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
