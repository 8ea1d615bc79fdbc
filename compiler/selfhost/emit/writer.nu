// The text of one routine, and how operands and types are spelt in it.

: | OperandKind {
    Register Constant TextAddress GlobalAddress FunctionAddress ClosureCode ClosureManager DropGlue CopyGlue ThreadWordsAddress
}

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

@ writer_new → Writer {
    @ Writer { ( string_new ) ( string_new ) ( vec_new [Operand] ) ( no_items ) ( vec_new [StackSlot] ) ( vec_new [b] ) }
}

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
