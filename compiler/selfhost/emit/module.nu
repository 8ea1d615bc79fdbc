// What the routines need from the rest of the module. Each thing is written once, on its first use.

// A symbol is the C name that one or more foreign functions stand for.
: | Need { TypeNeed TextNeed GlobalNeed ForeignNeed SymbolNeed FunctionNeed DropNeed CopyNeed }

// The needs before `defined` have their definitions, and those before `generated` their code.
: Module { Table needs i defined i generated }

@ module_new → Module { @ Module { ( table_new ) } }

// Gives `id` back.
@ need inout Compiler c Need kind i id → i {
    ( table_add . . c module needs # i kind id )
    id
}

@ write_preamble inout Compiler c → v {
    ( start_routine c )
    ( write c `@thread.words = internal thread_local global [32 x i64] zeroinitializer\n` )
    ~ bits [i | 8 16 32 64] {
        ~ name [s | `cttz` `ctlz`] { ( write c `declare i? @llvm.!.i?(i?, i1)\n` bits ( intern c name ) bits bits ) }
        ~ name [s | `fshl` `fshr`] {
            ( write c `declare i? @llvm.!.i?(` bits ( intern c name ) bits )
            ( write c `i?, i?, i?)\n` bits bits bits )
        }
        ( write c `declare i? @llvm.ctpop.i?(i?)\n` bits bits bits )
        ? > bits 8 { ( write c `declare i? @llvm.bswap.i?(i?)\n` bits bits bits ) } {}
    }
    ( write_slice ( string_bytes . . c writer text ) )
}

@ write_definitions inout Compiler c → v {
    ~ < . . c module defined ( table_len . . c module needs ) {
        : Key key ( table_key . . c module needs . . c module defined )
        = . . c module defined + . . c module defined 1
        ?? # Need . key first {
            TypeNeed → ( define_type c . key second )
            TextNeed → ( define_text c . key second )
            GlobalNeed → ( define_global c . key second )
            ForeignNeed → ( declare_foreign c . key second )
            _ → {}
        }
    }
}

@ define_type inout Compiler c i type → v {
    : b is_enum ( is_kind c type EnumType )
    ( write c `%t? = type {` type )
    ~ index ( up_to ? is_enum / ( size_of c type ) WORD_BYTES ( member_count c type ) ) {
        ( write c ? index `, ^` `^` ? is_enum INT ( member_type c type index ) )
    }
    ( write c `}\n` )
}

@ define_text inout Compiler c i name → v {
    : i length ( string_len ( name_text c name ) )
    ( write c `@text.? = private unnamed_addr constant [? x i8] c"` name + length 1 )
    ~ index ( up_to length ) {
        : i byte ( string_get ( name_text c name ) index )
        : b is_plain & & >= byte 32 < byte 127 & != byte 34 != byte 92
        ? is_plain { ( string_push_char . . c writer text byte ) } {
            ( write c `\\` )
            ~ digit [i | >> byte 4 & byte 15] { ( string_push_char . . c writer text + digit ? < digit 10 48 55 ) }
        }
    }
    ( write c `\\00"\n` )
}

@ define_global inout Compiler c i id → v {
    : Global global ( global_at c id )
    : i value ? . global is_text ( address_operand c TextAddress . global value ) ( constant c . global type . global value )
    ( write c `@global.? = internal global $\n` id value )
}

// The library's `__c_X` is C's `X`.
@ c_symbol inout Compiler c i instance → i {
    : i name . ( function_of c instance ) name
    ? ! & ( is_library_instance c instance ) ( name_starts_with c name `__c_` ) { ^ name } {}
    : String symbol ( string_substr ( name_text c name ) 4 ( string_len ( name_text c name ) ) )
    ( intern c ( string_data symbol ) )
}

// C passes a narrow integer as an `int`.
@ c_argument_type inout Compiler c i type → i {
    ? | == type BOOL & ( is_integer c type ) < ( bits_of c type ) 32 INT32 type
}

@ declare_foreign inout Compiler c i instance → v {
    : i symbol ( c_symbol c instance )
    ? != ( table_find . . c module needs # i SymbolNeed symbol ) NONE { ^ } {}
    : Signature signature ( signature_of c instance )
    ( write c `declare ` )
    ( write_result c . signature result )
    ( write c ` @!(` ( need c SymbolNeed symbol ) )
    ~ index ( up_to . . signature parameters count ) {
        ( write c ? index `, ^` `^` ( c_argument_type c ( passed_type ( parameter_at c . signature parameters index ) ) ) )
    }
    ( write c ? ! . signature is_variadic `)\n` ? . . signature parameters count `, ...)\n` `...)\n` )
}

@ passed_type Parameter parameter → i { ? == . parameter mode Inout ADDRESS . parameter type }
