// Whole functions. One is lowered again until what it learns of itself stops changing, which is usually at once.

@ is_finaliser inout Compiler c i id → b {
    : Range parameters . ( signature_of c id ) parameters
    & == . parameters count 1 == . ( lifecycle_of c . ( parameter_at c parameters 0 ) type ) finaliser id
}

// What a call of `callee` goes by.
@ summary_for_call inout Compiler c i callee → Summary {
    : Instance instance ( instance_at c callee )
    : Signature signature . instance signature
    ? ( is_foreign c callee ) {
        ^ @ Summary { 0 -1 . signature is_fresh & == . signature result TEXT ! . signature is_fresh }
    } {}
    ? == . instance stage Compiled { ^ . instance summary } {}
    ? == callee . . c tree instance {
        = . . instance summary may_panic T
        ^ . instance summary
    } {}
    // The callee waits for this function. It is taken to keep nothing and to own its result, and is held to that.
    : b is_text == . signature result TEXT
    : b may_view ( has_trait c . signature result HOLDS_VIEWS )
    = . instance summary @ Summary { 0 ? may_view -1 0 ( can_own c . signature result ) is_text . c unwinds T }
    ( update_instance c callee instance )
    . instance summary
}

@ bind_parameter inout Compiler c i id i operand b is_owned b is_kept = F → v {
    : Variable variable ( variable_at c id )
    : i type . variable type
    : i bit ( tracked_bit ( count_of . . c frame tracked ) )
    ? ! is_owned { = . . c round outside | . . c round outside bit } {}
    ? . variable is_inout {
        ( bind_address c id operand T )
        ^
    } {}
    : Value value ( made_value type operand ? is_owned YES NO 0 )
    ? & ! is_owned ( can_own c type ) { = . value holder ( add_parameter_slot c bit ) } {}
    = . value is_alias is_kept
    ( bind c id value T )
}

@ receive_parameters inout Compiler c Range parameters → ( Vec i ) {
    : ( Vec i ) operands ( no_items )
    ~ index ( up_to . parameters count ) {
        ( vec_push [i] operands ( add_parameter c ( passed_type ( parameter_at c parameters index ) ) ) )
    }
    ? . . c tree calls_itself ( restartable c operands ) operands
}

@ bind_parameters inout Compiler c i id i keeps → v {
    : Range parameters . ( signature_of c id ) parameters
    : ( Vec i ) operands ( receive_parameters c parameters )
    // The glue drops a finaliser's receiver, and unsafe code manages a `sink s` by hand.
    : b takes_values ! ( is_finaliser c id )
    ~ index ( up_to . parameters count ) {
        : Parameter parameter ( parameter_at c parameters index )
        : b is_sink == . parameter mode Sink
        : b is_owned ? == . parameter type TEXT & is_sink ! . . c tree is_unsafe
        & & takes_values ( needs_drop c . parameter type ) | is_sink ( overlaps keeps ( tracked_bit index ) )
        ( bind_parameter c index ( item_at operands index ) is_owned & is_owned ! is_sink )
    }
}

// Lowers and prints the function in `c.tree`, and then its closures.
@ emit_function inout Compiler c i id → v {
    : Instance instance ( instance_at c id )
    : Declaration function ( function_of c id )
    : Summary assumed . instance summary
    ( start_frame c )
    ~ T {
        : Summary start . instance summary
        ( start_round c start . . instance signature result F )
        = . . c round token . function token
        ( bind_parameters c id . start keeps )
        ( lower_body c . . c tree body )
        = . instance summary ( next_summary c start assumed )
        ( update_instance c id instance )
        ( verify_summary c id assumed )
        ? ( finish_round c ) { break } {}
    }
    = . instance stage Compiled
    ( update_instance c id instance )
    : b is_cold | . . c tree is_cold ( diverges c id )
    : i result ( returned_type c . . instance signature result . instance summary )
    : s attributes ? is_cold ` cold noinline` ? . . function prefixes is_inline ` alwaysinline` ``
    ( finish_routine c ( address_operand c FunctionAddress id ) result attributes )
    // Outer closures come later in the list, and decide what the inner ones capture.
    : i count ( count_of . . c tree closures )
    ~ index ( up_to count ) { ( emit_closure c ( item_at . . c tree closures - - count 1 index ) ) }
}

// What the next round starts from, or the callers go by.
@ next_summary inout Compiler c Summary start Summary assumed → Summary {
    : Summary learnt . . c round summary
    // What it found of its result rested on borrowing that parameter.
    ? != . learnt keeps . start keeps {
        = . assumed keeps . learnt keeps
        ^ assumed
    } {}
    : b is_unchanged & & == . learnt lends . start lends == . learnt may_own . start may_own == . learnt may_lend . start may_lend
    ? & . . c tree calls_itself ! is_unchanged { ( repeat_round c ) } {}
    learnt
}

@ verify_summary inout Compiler c i id Summary assumed → v {
    : Summary summary . ( instance_at c id ) summary
    ? & . assumed is_assumed | != . summary keeps 0 != . summary may_lend . assumed may_lend {
        ( give_up_on c `mutual recursion that keeps a plain parameter or lends its result` )
    } {}
    ? ! ( is_finaliser c id ) { ^ } {}
    ? != . summary keeps 0 { ( give_up_on c `a destructor that hands its receiver on` ) } {}
    ? & . summary may_panic ! ( is_library_instance c id ) {
        ( give_up_on c `a destructor that may panic, in a program that recovers` )
    } {}
}

// C's `main`.
@ emit_entry inout Compiler c i main → v {
    ( start_routine c )
    ( call_library c `__program_start` ( two_items ( add_parameter c INT32 ) ( add_parameter c ADDRESS ) ) )
    : i result . ( signature_of c main ) result
    : i status ( emit_call c result ( address_operand c FunctionAddress main ) ( no_items ) )
    ( call_library c `__program_end` ( no_items ) )
    ( terminate c `ret $` ? == result VOID ( constant c INT32 0 ) ( resize c status result INT32 ) )
    ( finish_routine c NOTHING INT32 )
}
