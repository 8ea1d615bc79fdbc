// The functions that the compiler itself provides. docs/library-internals.md says what each one means.

: | Intrinsic {
    ElementOf ViewOf TakenFrom StoredIn Exchange
    Duplicate Forget AddressOf DropRange MoveDrop
    ThreadWords Catch Unwind Reinterpret Bits Atomic
    // These leave no trace in the tree.
    Reallocates Replaces Removes Cold Unwinds Sanitizes ProgramNames DropRunsCode
}

: s INTRINSIC_NAMES `__element_of __view_of __taken_from __stored_in __exchange
mem_dup mem_forget mem_addr mem_drop_range mem_move_drop
__thread_words __catch __unwind __reinterpret __bits __atomic
__reallocates __replaces __removes __cold __unwinds __sanitizes __program_names mem_drop_runs_code`

// The rest of the language's intrinsics, by how their names start.
@ is_other_intrinsic inout Compiler c i token → b {
    : i name ( value_at c token )
    ? ( name_starts_with c name `__` ) { ^ ( is_in_library c token ) } {}
    ~ prefix [s | `nurl_v128_` `nurl_v256_` `nurl_v512_`] { ? ( name_starts_with c name prefix ) { ^ T } {} }
    ( is_among c name `pkg_version mem_take mem_put_back mem_trace mem_send_check mem_cyclic mem_rc_nested mem_resource` )
}

@ check_intrinsic inout Compiler c i token → i {
    : i name ( value_at c token )
    : b is_hidden & ( name_starts_with c name `__` ) ! ( is_in_library c token )
    : i position ? is_hidden NONE ( position_among c name INTRINSIC_NAMES )
    ? == position NONE {
        ? ( is_other_intrinsic c token ) { ( refuse c token `the intrinsic '#'` name ) } {}
        ^ ( reject c `E0204` token `'#' is not declared` name )
    } {}
    : Intrinsic intrinsic # Intrinsic position
    : i types ( check_type_list c )
    : ( Vec i ) operands ( check_arguments c )
    ? ! ( takes_operands intrinsic ( count_of operands ) ) {
        ^ ( reject c `E0304` token `'#' takes other arguments` name )
    } {}
    ? != ( list_len c types ) ( type_argument_count intrinsic ) {
        ^ ( reject c `E0302` token `'#' takes other type arguments` name )
    } {}
    ? ( is_abandoned c ) { ^ ( placeholder c ) } {}
    ( intrinsic_of c intrinsic ? == types NONE NONE ( list_head c types ) operands token )
}

@ takes_operands Intrinsic intrinsic i count → b {
    ?? intrinsic {
        ThreadWords | Unwind | Cold | Unwinds | DropRunsCode → == count 0
        ElementOf | ViewOf | TakenFrom | StoredIn | Exchange → == count 2
        Bits → | == count 2 == count 3
        DropRange → == count 3
        Atomic → & >= count 3 <= count 5
        MoveDrop → == count 6
        _ → == count 1
    }
}

@ type_argument_count Intrinsic intrinsic → i {
    ?? intrinsic { DropRange | MoveDrop | Reinterpret | Replaces | Removes | DropRunsCode → 1 _ → 0 }
}

@ add_predicate inout Compiler c b holds i token → i {
    = . . c tree last_predicate ( add_number c # i holds BOOL token )
    . . c tree last_predicate
}

// The name that a literal operand holds.
@ quoted_name inout Compiler c i node → i { ?? ( form_of c node ) { Quote name → name _ → 0 } }

@ intrinsic_of inout Compiler c Intrinsic intrinsic i type_argument ( Vec i ) written i token → i {
    : ( Vec i ) operands ( vec_clone [i] written )
    : i first ? > ( count_of operands ) 0 ( item_at operands 0 ) NONE
    ?? intrinsic {
        Forget | AddressOf | DropRange | MoveDrop → ( require_unsafe c token `call this intrinsic` )
        _ → {}
    }
    : i type ?? intrinsic {
        ElementOf | ViewOf | TakenFrom | StoredIn | Duplicate → ( type_of c ( last_of operands ) )
        Exchange → ( type_of c first )
        AddressOf → {
            ( require_writable c first T )
            ( make_type c PointerType ( type_of c first ) )
        }
        DropRange | MoveDrop → {
            : i data ( make_type c PointerType type_argument )
            : i word ( make_type c PointerType INT )
            ( convert_operands c operands 0 ? == intrinsic DropRange [i | data INT INT] [i | data INT data INT word INT] )
            VOID
        }
        Forget → VOID
        ThreadWords → ( make_type c PointerType INT )
        Catch → {
            ? ! . c unwinds { ( refuse c token `a 'recover' that only the library calls` ) } {}
            BOOL
        }
        Unwind → NEVER
        Reinterpret → type_argument
        Bits → ( bits_result c operands )
        Atomic → {
            : i integer ( inner_type c ( type_of c ( item_at operands 2 ) ) )
            ( convert_operands c operands 3 [i | integer integer] )
            ? ( spells c ( quoted_name c first ) `store` ) VOID integer
        }
        Reallocates | Replaces | Removes | Cold → {
            ? == intrinsic Cold { = . . c tree is_cold T } {}
            ^ ( add_node c @ Form { Sequence ( no_items ) } VOID token )
        }
        Unwinds → ^ ( add_predicate c . c unwinds token )
        Sanitizes → ^ ( add_predicate c F token )
        ProgramNames → {
            : i asker ( file_of c token )
            : is_another_file \ i file → b { & != file PRELUDE_FILE != file asker }
            ^ ( add_predicate c ( some_file_names c ( quoted_name c first ) is_another_file ) token )
        }
        DropRunsCode → ^ ( add_predicate c ( has_trait c type_argument | RUNS_CODE HOLDS_CLOSURE ) token )
    }
    ( add_node c @ Form { Builtin intrinsic operands } type token )
}

// Converts the operands from `first` on to the `types`.
@ convert_operands inout Compiler c ( Vec i ) operands i first [i types → v {
    ~ index ( vec_iota first ( count_of operands ) ) {
        ( vec_put [i] operands index ( convert c ( item_at operands index ) . types - index first AtLooseArgument ) )
    }
}

@ bits_result inout Compiler c ( Vec i ) operands → i {
    : i integer ( type_of c ( item_at operands 1 ) )
    ( convert_operands c operands 2 [i | integer] )
    ? ( is_among c ( quoted_name c ( item_at operands 0 ) ) `mul_overflows add_overflows` ) BOOL integer
}
