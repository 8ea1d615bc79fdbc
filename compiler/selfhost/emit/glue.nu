// The routines that drop a value of each type, and that turn a shallow copy into a deep one, in place.

: | Visit { Dropping Copying }

@ drop_at inout Compiler c i type i address → v { ( visit_at c Dropping type address ) }

@ copy_at inout Compiler c i type i address → v { ( visit_at c Copying type address ) }

// An `s` is taken to own its text.
@ visit_at inout Compiler c Visit action i type i address → v {
    ? ! ( is_reachable c ) { ^ } {}
    ? != type TEXT {
        ( emit_call c VOID ( address_operand c ? == action Dropping DropGlue CopyGlue type ) ( one_item address ) )
    } {
        : i text ( load c TEXT address )
        ? == action Dropping ( deallocate c text ) ( store c ( call_library c `nurl_strdup` ( one_item text ) ) address )
    }
}

@ visit_part inout Compiler c Visit action i type i address i offset → v {
    ? ( needs_drop c type ) { ( visit_at c action type ( offset_address c address offset ) ) } {}
}

@ visit_range inout Compiler c Visit action i element i data i from i to → v {
    ? ! ( needs_drop c element ) { ^ } {}
    : Counter counter ( begin_counting c from to )
    ( visit_at c action element ( element_address c element data . counter index ) )
    ( end_counting c counter )
}

@ deallocate inout Compiler c i block → v { ( call_library c `nurl_free` ( one_item block ) ) }

@ duplicate_block inout Compiler c i block i bytes → i {
    : ( Vec i ) operands ( two_items ( allocate c bytes ) block )
    ( vec_push [i] operands bytes )
    ( call_library c `nurl_memcpy` operands )
    ( item_at operands 0 )
}

@ duplicate_elements inout Compiler c i element i data i count → i {
    ( duplicate_block c data ( compute c INT `mul $, ?` count ( size_of c element ) ) )
}

// The hook that the glue calls, which has to be compiled first; or NONE.
@ hook_for inout Compiler c Visit action i type → i {
    ? == action Dropping . ( lifecycle_of c type ) finaliser . ( lifecycle_of c type ) cloner
}

@ emit_glue inout Compiler c Visit action i type → v {
    ( start_routine c )
    : i address ( add_parameter c ADDRESS )
    : i hook ( hook_for c action type )
    ? != hook NONE { ( call_hook c action hook type address ) } {}
    ? | == hook NONE == action Dropping { ( visit_contents c action type address ) } {}
    ( terminate c `ret void` )
    ( finish_routine c ( address_operand c ? == action Dropping DropGlue CopyGlue type ) VOID )
}

@ call_hook inout Compiler c Visit action i hook i type i address → v {
    : Signature signature ( signature_of c hook )
    : Summary summary . ( instance_at c hook ) summary
    ? | | != . . signature parameters count 1 . summary may_lend != . summary keeps 0 {
        ^ ( refuse c . ( function_of c hook ) token `a hook that keeps its receiver, lends its result or takes more` )
    } {}
    : i end ( begin_if c ? . ( lifecycle_of c type ) is_handle ( is_set c type address ) YES )
    : i receiver ? == . ( parameter_at c . signature parameters 0 ) mode Inout address ( load c type address )
    : i result ( emit_call c . signature result ( address_operand c FunctionAddress hook ) ( one_item receiver ) )
    ? == action Copying { ( store c result address ) } {}
    ( place_label c end )
}

// Whether the value at `address` is other than zero.
@ is_set inout Compiler c i type i address → i {
    ? ( is_kind c type EnumType ) { ^ ( is_set c INT address ) } {}
    ? ( is_scalar c type ) {
        ^ ( compute c BOOL ? ( is_float type ) `fcmp une $, 0.0` `icmp ne $, zeroinitializer` ( load c type address ) )
    } {}
    : ~ i any NO
    ~ index ( up_to ( member_count c type ) ) {
        : Member member ( member_at c type index )
        = any ( compute c BOOL `or $, #` any ( is_set c . member type ( offset_address c address . member offset ) ) )
    }
    any
}

@ visit_contents inout Compiler c Visit action i type i address → v {
    ?? ( kind_of c type ) {
        EnumType → ( visit_variants c action type address )
        SliceType → ( visit_slice c action ( inner_type c type ) address )
        ClosureType → ( visit_environment c action ( offset_address c address WORD_BYTES ) )
        _ → ~ index ( up_to ( member_count c type ) ) {
            : Member member ( member_at c type index )
            ? ! ( needs_drop c . member type ) { continue } {}
            : i end ? ( is_fallible c type ) ( begin_if c ( load c BOOL address ) == index 1 ) NONE
            ( visit_part c action . member type address . member offset )
            ? != end NONE { ( place_label c end ) } {}
        }
    }
}

@ visit_variants inout Compiler c Visit action i type i address → v {
    : i selector ( load c INT address )
    ~ tag ( up_to ( member_count c type ) ) {
        : ( Vec i ) payloads ( payloads_of c type tag )
        : ~ b owns F
        ~ payload payloads { = owns | owns | ( is_boxed c payload ) ( needs_drop c payload ) }
        ? ! owns { continue } {}
        : i end ( begin_if c ( equals c selector tag ) )
        ~ position ( up_to ( count_of payloads ) ) {
            : i payload ( item_at payloads position )
            ? ( is_boxed c payload ) ( visit_box c action payload ( offset_address c address ( payload_offset position ) ) )
            ( visit_part c action payload address ( payload_offset position ) )
        }
        ( place_label c end )
    }
}

@ visit_box inout Compiler c Visit action i payload i slot → v {
    : i end ( begin_if c ( is_set c ADDRESS slot ) )
    ( visit_block c action payload slot ( constant c INT 1 ) )
    ( place_label c end )
}

@ visit_slice inout Compiler c Visit action i element i address → v {
    ( visit_block c action element address ( load c INT ( offset_address c address WORD_BYTES ) ) )
}

// `slot` points at `count` elements on the heap.
@ visit_block inout Compiler c Visit action i element i slot i count → v {
    : ~ i block ( load c ADDRESS slot )
    ? == action Copying {
        = block ( duplicate_elements c element block count )
        ( store c block slot )
    } {}
    ( visit_range c action element block ( constant c INT 0 ) count )
    ? == action Dropping { ( deallocate c block ) } {}
}

@ visit_environment inout Compiler c Visit action i slot → v {
    : i end ( begin_if c ( is_set c ADDRESS slot ) )
    : i block ( load c ADDRESS slot )
    : i copy ( emit_call c ADDRESS ( load c ADDRESS block ) ( two_items block ? == action Copying YES NO ) )
    ? == action Copying { ( store c copy slot ) } {}
    ( place_label c end )
}
