// `??` and its arms.

// An arm before the type of the whole match is known.
: Pending { ( Vec i ) values ( Vec i ) slots i guard i body i token }

@ check_match inout Compiler c → i {
    : i token ( advance c )
    ? ( sees c OpenBrace ) { ^ ( unsupported c token `a select on channels` ) } {}
    : i scrutinee ( require_value c ( check_head c token ) )
    : i matched ( type_of c scrutinee )
    ? == ( case_count c matched ) 0 { ^ ( reject c `E0302` token `'$' cannot be matched` matched ) } {}
    ( expect c OpenBrace `'{' and the arms` )
    : b was_due ( set_block_due c F )
    : ( Vec Pending ) pending ( vec_new [Pending] )
    : ( Vec i ) covered ( no_items )
    : ~ b has_default F
    : ~ i type NEVER
    ~ ( list_continues c CloseBrace ) {
        : Pending arm ( check_match_arm c matched )
        ? ( always_fits c arm ) { ( cover c covered arm ) } {}
        = has_default | has_default == ( count_of . arm values ) 0
        = type ( joined_type c type . arm body )
        ( vec_push [Pending] pending arm )
    }
    ( set_block_due c was_due )
    : b is_exhaustive | has_default == ( count_of covered ) ( case_count c matched )
    ? | ( vec_is_empty [Pending] pending ) & ! is_exhaustive ! ( is_integer c matched ) {
        ^ ( reject c `E0312` token `this match does not cover every case` )
    } {}
    : ( Vec i ) arms ( no_items )
    ~ arm pending {
        : i body ( as_arm c . arm body type )
        ( vec_push [i] arms ( add_node c @ Form { Arm . arm values . arm slots . arm guard body } ( type_of c body ) . arm token ) )
    }
    ( add_node c @ Form { Match scrutinee arms is_exhaustive } ? & == type NEVER ! is_exhaustive VOID type token )
}

// How many arms it takes to cover a type: NONE for an integer, and 0 if it cannot be matched.
@ case_count inout Compiler c i type → i {
    ?? ( kind_of c type ) {
        EnumType → ( member_count c type )
        OptionType | ResultType | BoolType → 2
        IntegerType → NONE
        _ → 0
    }
}

@ always_fits inout Compiler c Pending arm → b {
    ~ slot . arm slots { ? & != slot NONE ( is_number c slot ) { ^ F } {} }
    == . arm guard NONE
}

@ cover inout Compiler c ( Vec i ) covered Pending arm → v {
    ~ value . arm values {
        ? ( has_item covered value ) { ( report c `E0311` . arm token `an earlier arm already takes this case` ) } {}
        ( vec_push [i] covered value )
    }
}

@ check_match_arm inout Compiler c i matched → Pending {
    : i token ( here c )
    : i names ( open_names c )
    : ( Vec i ) values ( no_items )
    ? ! ( accept_word c `_` ) {
        ( vec_push [i] values ( check_case c matched ) )
        ~ ( accept c Pipe ) { ( vec_push [i] values ( check_case c matched ) ) }
    } {}
    : ( Vec i ) slots ? == ( count_of values ) 1 ( check_slots c matched ( item_at values 0 ) ) ( no_items )
    : b may_have_guard | == ( count_of values ) 1 & > ( count_of values ) 0 ( is_integer c matched )
    : i guard ? & may_have_guard ( sees c Question ) ( as_condition c ( check_operand c ( advance c ) ) ) NONE
    ( expect c Arrow `'→'` )
    : i body ( check_statement c )
    ( close_names c names )
    @ Pending { values slots guard body token }
}

// The tag or integer that a pattern names.
@ check_case inout Compiler c i matched → i {
    : i token ( here c )
    : i tag ? ( is_kind c matched EnumType ) ( sees_field c matched ) NONE
    ?? ( peek c ) {
        Whole ? ( is_integer c matched ) → ^ ( check_pattern_integer c matched )
        Truth ? | == matched BOOL ( is_fallible c matched ) → ^ # i == ( value_at c ( advance c ) ) TRUE_NAME
        Word ? != tag NONE → ( advance c )
        Word | Whole | Truth → ( report c `E0311` token `this is no case of '$'` matched )
        _ → ( unexpected c `a pattern` )
    }
    tag
}

@ check_pattern_integer inout Compiler c i type → i {
    : i token ( advance c )
    : i value ( value_at c token )
    ? ! ( is_integer c type ) { ( report c `E0311` token `'$' is not an integer` type ) } {}
    ? ! ( literal_fits c value type ) { ( report c `E0318` token `% does not fit in '$'` value type ) } {}
    ( wrapped c type value )
}

// The types of what a case carries. An option's `F` takes a slot that holds nothing.
@ case_payloads inout Compiler c i matched i tag → ( Vec i ) {
    ?? ( kind_of c matched ) {
        EnumType → ( payloads_of c matched tag )
        OptionType → ( one_item ? tag ( inner_type c matched ) VOID )
        ResultType → ( one_item ( member_type c matched - 2 tag ) )
        _ → ( no_items )
    }
}

@ check_slots inout Compiler c i matched i tag → ( Vec i ) {
    : ( Vec i ) slots ( no_items )
    ? ( is_abandoned c ) { ^ slots } {}
    : ( Vec i ) payloads ( case_payloads c matched tag )
    ~ | ( is_name ( peek c ) ) ( sees c Whole ) {
        : i token ( here c )
        ? == ( count_of slots ) ( count_of payloads ) {
            ( report c `E0311` token `this pattern has too many slots` )
            break
        } {}
        : i type ( item_at payloads ( count_of slots ) )
        : i slot ? ( accept_word c `_` ) NONE
        ? ( sees c Whole ) ( add_number c ( check_pattern_integer c type ) type token )
        ( add_local c ( add_variable c @ Variable { ( take_name c ) type NONE } ) token )
        ( vec_push [i] slots slot )
    }
    slots
}
