// The members of each type, and where they lie.

// A field; or a variant, whose `type` is the list of its payloads.
: Member { i name i type i offset }

: | Progress { Unstarted Underway Finished Failed }

: Layout { Progress progress i size i alignment Range members }

: i WORD_BYTES 8

@ layout_of inout Compiler c i type → Layout {
    : Layout known ( vec_at [Layout] . . c types layouts type )
    ?? . known progress {
        Finished → ^ known
        Unstarted ? ! ( is_abandoned c ) → ^ ( lay_out c type )
        Underway ? ( is_kind c type StructType ) → ( report c `E0211` . ( declaration_of c type ) token `'$' holds itself` type )
        Underway → ( report c `E0211` ( here c ) `'$' holds itself` type )
        _ → ( abandon c )
    }
    @ Layout { Failed 0 1 }
}

@ size_of inout Compiler c i type → i { . ( layout_of c type ) size }

@ member_count inout Compiler c i type → i { . . ( layout_of c type ) members count }

@ member_at inout Compiler c i type i index → Member {
    : Range members . ( layout_of c type ) members
    ? >= index . members count { ^ @ Member { NONE ? ( is_kind c type EnumType ) NONE INT } } {}
    ( vec_at [Member] . . c types members + . members start index )
}

@ member_type inout Compiler c i type i index → i { . ( member_at c type index ) type }

// The index of a field or variant, or NONE.
@ find_member inout Compiler c i type i name → i {
    : Range members . ( layout_of c type ) members
    : ~ i index 0
    ~ < index . members count {
        ? == . ( vec_at [Member] . . c types members + . members start index ) name name { ^ index } {}
        = index + index 1
    }
    NONE
}

@ payloads_of inout Compiler c i enum i tag → ( Vec i ) { ( list_items c ( member_type c enum tag ) ) }

// An enum whose variants have no payloads is only its tag.
@ is_bare_enum inout Compiler c i type → b { & ( is_kind c type EnumType ) == ( size_of c type ) WORD_BYTES }

// A payload that does not fit in its slot lies on the heap.
@ is_boxed inout Compiler c i payload → b { > ( size_of c payload ) WORD_BYTES }

@ payload_offset i position → i { * + position 1 WORD_BYTES }

@ aligned i offset i alignment → i { & + offset - alignment 1 - 0 alignment }

@ lay_out inout Compiler c i id → Layout {
    ( vec_put [Layout] . . c types layouts id @ Layout { Underway } )
    : Type type ( type_at c id )
    : Layout layout ?? . type kind {
        VoidType | NeverType → @ Layout { Finished 0 1 }
        BoolType → @ Layout { Finished 1 1 }
        IntegerType | FloatType → @ Layout { Finished / . type first 8 / . type first 8 }
        TextType | PointerType | ReferenceType → @ Layout { Finished WORD_BYTES WORD_BYTES }
        EnumType → ( lay_out_enum c ( declared_members c type ) )
        StructType → ( lay_out_fields c ( declared_members c type ) )
        _ → ( lay_out_fields c ( built_in_fields c type ) )
    }
    ? ( is_abandoned c ) { = . layout progress Failed } {}
    ( vec_put [Layout] . . c types layouts id layout )
    layout
}

@ built_in_fields inout Compiler c Type type → ( Vec Member ) {
    : ( Vec Member ) fields ( vec_new [Member] )
    ?? . type kind {
        SliceType → {
            ( vec_push [Member] fields @ Member { ( intern c `ptr` ) ( make_type c PointerType . type first ) } )
            ( vec_push [Member] fields @ Member { ( intern c `length` ) INT } )
        }
        ClosureType → ~ index ( up_to 2 ) { ( vec_push [Member] fields @ Member { NONE ADDRESS } ) }
        _ → {
            ( vec_push [Member] fields @ Member { NONE BOOL } )
            ~ payload ( written_parts c type ) { ( vec_push [Member] fields @ Member { NONE payload } ) }
        }
    }
    fields
}

@ declared_members inout Compiler c Type type → ( Vec Member ) {
    : ( Vec Member ) members ( vec_new [Member] )
    : Cursor outer ( enter c + . ( declaration_at c . type first ) body 1 )
    ( bind_type_parameters c . type first . type second )
    ~ ( list_continues c CloseBrace ) {
        : Member member ? == . type kind EnumType @ Member { ( take_name c ) ( parse_payloads c ) } ( parse_field c )
        ~ earlier members {
            ? & != . member name NONE == . earlier name . member name {
                ( report c `E0206` - ( here c ) 1 `'#' is declared twice` . member name )
            } {}
        }
        ( vec_push [Member] members member )
    }
    ( leave c outer )
    members
}

@ parse_field inout Compiler c → Member {
    : i type ( parse_type c )
    @ Member { ? ( is_name ( peek c ) ) ( take_name c ) NONE type }
}

@ parse_payloads inout Compiler c → i {
    ? ( sees_type c ) ( list_prepend c ( parse_type c ) ( parse_payloads c ) ) NONE
}

@ store_members inout Compiler c ( Vec Member ) members → Range {
    : i start ( vec_len [Member] . . c types members )
    ( vec_extend [Member] . . c types members members )
    @ Range { start ( vec_len [Member] members ) }
}

// As in C. A field of type `v` takes one byte.
@ lay_out_fields inout Compiler c ( Vec Member ) fields → Layout {
    : ( Vec Member ) placed ( vec_new [Member] )
    : ~ i end 0
    : ~ i alignment 1
    ~ field fields {
        : Layout inner ( layout_of c ? == . field type VOID BYTE . field type )
        : i offset ( aligned end . inner alignment )
        ( vec_push [Member] placed @ Member { . field name . field type offset } )
        = end + offset . inner size
        ? > . inner alignment alignment { = alignment . inner alignment } {}
    }
    @ Layout { Finished ( aligned end alignment ) alignment ( store_members c placed ) }
}

@ lay_out_enum inout Compiler c ( Vec Member ) variants → Layout {
    : ~ i slots 0
    ~ variant variants { ? > ( list_len c . variant type ) slots { = slots ( list_len c . variant type ) } {} }
    @ Layout { Finished ( payload_offset slots ) WORD_BYTES ( store_members c variants ) }
}
