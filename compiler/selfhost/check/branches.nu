// `?`, `^`, try, and the type of a join.

@ check_conditional inout Compiler c → i {
    : i token ( advance c )
    : i test ( as_condition c ( check_head c token ) )
    ? & == test . . c tree last_predicate | . . c tree is_unsafe ( is_in_library c token ) {
        ^ ( check_chosen_arm c test token )
    } {}
    : b starts_braced ( sees c OpenBrace )
    : b was_due ( set_block_due c T )
    : i yes ( check_arm c token F )
    ( set_block_due c was_due )
    : i no ( check_arm c token starts_braced )
    ? & & ( sees c OpenBrace ) ! was_due ! & ( is_braced c yes ) ( is_braced c no ) {
        ( report c `E0111` ( here c ) `this block follows a '?' that already has both its arms` )
    } {}
    : i type ( joined_type c ( joined_type c NEVER yes ) no )
    ( add_node c @ Form { If test ( as_arm c yes type ) ( as_arm c no type ) } type token )
}

@ check_arm inout Compiler c i operator b follows_block → i {
    : b is_statement ?? ( peek c ) { Equal | BreakWord | ContinueWord → T _ → F }
    // An assignment on a later line is the next statement, which shows that an arm is missing.
    ? & is_statement ! & follows_block ( starts_line c ( here c ) ) ( check_statement c ) ( check_operand c operator )
}

@ is_braced inout Compiler c i arm → b {
    ?? ( form_of c arm ) {
        If _ _ no → ( is_braced c no )
        _ → == ( kind_at c ( token_of c arm ) ) OpenBrace
    }
}

// A block that a constant predicate rules out is not even typed.
@ check_chosen_arm inout Compiler c i test i token → i {
    : i chosen_index ?? ( form_of c test ) { Number 1 → 0 _ → 1 }
    : ~ i chosen NONE
    ~ index ( up_to 2 ) {
        ? == index chosen_index { = chosen ( check_arm c token F ) } {
            ? ( sees c OpenBrace ) ( skip_block c ) ( check_arm c token F )
        }
    }
    ( scoped c chosen )
}

// The type of the arms so far, with one more. Arms that disagree give no value.
@ joined_type inout Compiler c i so_far i arm → i {
    : i type ( type_of c arm )
    ? | == type NEVER == type so_far so_far
    ? == so_far NEVER type
    ? & ( is_integer c type ) ( is_integer c so_far ) ? | == type UINT64 == so_far UINT64 UINT64 INT
    ? & ( is_float type ) ( is_float so_far ) FLOAT
    ? & ( is_address c type ) ( is_address c so_far ) so_far
    VOID
}

@ as_arm inout Compiler c i arm i type → i {
    : i own ( type_of c arm )
    ? & & ( has_value type ) ( has_value own ) != own type ( converted c arm type ) arm
}

// The result of the function or closure that the `^` or `\` at `token` leaves.
@ result_for_exit inout Compiler c i token → i {
    ? . . . c tree context is_defer { ( report c `E0314` token `a defer cannot return` ) } {}
    . . . c tree context result
}

@ check_return inout Compiler c → i {
    : i token ( advance c )
    : i result ( result_for_exit c token )
    : b starts_next_arm & == ( peek c 1 ) Arrow ! ( sees c Backslash )
    : b ends_here | | ( ends_operands ( peek c ) ) ( starts_line c ( here c ) ) starts_next_arm
    ? | ( sees c CloseBrace ) & == result VOID ends_here {
        ? != result VOID { ^ ( reject c `E0310` token `this returns no value, but '$' is needed` result ) } {}
        ^ ( add_node c @ Form { Return NONE } NEVER token )
    } {}
    ( add_node c @ Form { Return ( convert c ( check_operand c token ) result AtResult ) } NEVER token )
}

@ check_try inout Compiler c → i {
    : i token ( advance c )
    : i node ( check_value c token )
    : Type tried ( type_at c ( type_of c node ) )
    : i result ( result_for_exit c token )
    : b agrees & == . tried kind ( kind_of c result ) == . tried second . ( type_at c result ) second
    ? & agrees ( is_fallible c result ) ( add_node c @ Form { Try node } . tried first token )
    ( reject c `E0313` token `'$' cannot be tried where the result is '$'` ( type_of c node ) result )
}
