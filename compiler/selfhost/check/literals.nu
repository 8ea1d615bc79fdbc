// Struct, enum, option, result and slice literals.

@ check_elements inout Compiler c TokenKind closer → ( Vec i ) {
    : b was_due ( set_block_due c F )
    : ( Vec i ) elements ( no_items )
    ~ ( list_continues c closer ) { ( vec_push [i] elements ( check_expression c ) ) }
    ( set_block_due c was_due )
    elements
}

@ check_slice_literal inout Compiler c → i {
    : i token ( advance c )
    : i element ( parse_type c )
    ( expect c Pipe `'|' after the element type` )
    : ( Vec i ) elements ( no_items )
    ~ node ( check_elements c CloseBracket ) { ( vec_push [i] elements ( convert c node element AtStore ) ) }
    ( add_node c @ Form { Elements elements } ( make_type c SliceType element ) token )
}

@ check_aggregate inout Compiler c → i {
    : i token ( advance c )
    : i type ( parse_type c )
    ( expect c OpenBrace `'{' and the literal's fields` )
    ? & & ( is_kind c type OptionType ) ( sees c Truth ) != ( peek_value c ) TRUE_NAME {
        = . . c tree idle_payload + ( here c ) 1
    } {}
    ?? ( kind_of c type ) {
        EnumType → ( check_variant c type token )
        OptionType | ResultType → ( fallible_of c type ( check_elements c CloseBrace ) token )
        StructType | SliceType → {
            : ( Vec i ) values ( check_elements c CloseBrace )
            : b is_raw | ( is_sealed c type ) & ( is_kind c type SliceType ) > ( count_of values ) 0
            ? is_raw { ( require_unsafe c token `build this type` ) } {}
            ( aggregate_of c type values token )
        }
        ClosureType → ( unsupported c token `a closure that is made from two pointers` )
        _ → ( reject c `E0308` token `'$' has no literal` type )
    }
}

@ zero_of inout Compiler c i type i token → i {
    ? & ! . . c tree is_unsafe ! ( zero_is_valid c type ) {
        ( report c `E0319` token `a zero '$' is not a value` type )
    } {}
    ? ( is_scalar c type ) ( add_number c 0 type token ) ( add_node c Zero type token )
}

// `values` as the `types`, with zeros for those that are left out.
@ parts_of inout Compiler c ( Vec i ) types ( Vec i ) values i token → ( Vec i ) {
    ? > ( count_of values ) ( count_of types ) { ( report c `E0308` token `this literal has too many values` ) } {}
    : ( Vec i ) parts ( no_items )
    ~ type types {
        : i index ( count_of parts )
        ( vec_push [i] parts ? < index ( count_of values ) ( convert c ( item_at values index ) type AtStore ) ( zero_of c type token ) )
    }
    parts
}

@ aggregate_of inout Compiler c i type ( Vec i ) values i token → i {
    : ( Vec i ) types ( no_items )
    ~ index ( up_to ( member_count c type ) ) { ( vec_push [i] types ( member_type c type index ) ) }
    ( add_node c @ Form { Aggregate ( parts_of c types values token ) } type token )
}

@ check_variant inout Compiler c i enum i token → i {
    : i tag ( sees_field c enum )
    ? == tag NONE { ^ ( reject c `E0308` token `a literal of '$' starts with a variant's name` enum ) } {}
    ( advance c )
    : ( Vec i ) payloads ( parts_of c ( payloads_of c enum tag ) ( check_elements c CloseBrace ) token )
    ( add_node c @ Form { Variant tag payloads } enum token )
}

// A variant whose payloads have no zero is good for comparing only, which drops this node.
@ bare_variant inout Compiler c i enum i tag i token → i {
    ? ( is_abandoned c ) { ^ ( placeholder c ) } {}
    : ( Vec i ) payloads ( no_items )
    ~ type ( payloads_of c enum tag ) {
        ( vec_push [i] payloads ( add_node c ? ( zero_is_valid c type ) Zero Missing type token ) )
    }
    ( add_node c @ Form { Variant tag payloads } enum token )
}

@ fallible_of inout Compiler c i type ( Vec i ) values i token → i {
    : i tag ? > ( count_of values ) 0 ( item_at values 0 ) ( placeholder c )
    ? | != ( type_of c tag ) BOOL > ( count_of values ) 2 {
        ^ ( reject c `E0308` token `this literal holds 'T' or 'F', and one payload` )
    } {}
    : b is_option ( is_kind c type OptionType )
    : b is_success ?? ( form_of c tag ) { Number 0 → F _ → T }
    ? & ! ( is_number c tag ) | ! is_option ( needs_drop c type ) {
        ^ ( unsupported c token `a computed tag in this literal` )
    } {}
    : i slot ? | is_option is_success 1 2
    : i payload_type ( member_type c type slot )
    : b is_idle | & is_option ! is_success == payload_type VOID
    : i given ? == ( count_of values ) 2 ( item_at values 1 ) NONE
    : ( Vec i ) parts ( one_item tag )
    ~ index ( vec_iota 1 ( member_count c type ) ) {
        : i part ? | != index slot & is_idle ( is_filler c given ) ( add_node c Zero ( member_type c type index ) token )
        ? == given NONE ( zero_of c payload_type token ) ( convert c given payload_type AtStore )
        ? & & is_idle ! ( is_filler c given ) ( needs_drop c payload_type ) {
            ( refuse c token `an owning payload beside 'F'` )
        } {}
        ( vec_push [i] parts part )
    }
    ( add_node c @ Form { Aggregate parts } type token )
}

@ is_filler inout Compiler c i node → b { | == node NONE ?? ( form_of c node ) { Literal 0 → T Zero → T _ → F } }
