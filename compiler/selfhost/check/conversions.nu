// Implicit conversions, and the errors where none applies.

// Where a value meets a declared type. A loose argument is one of a foreign function or a builtin.
: | Boundary { AtStore AtArgument AtLooseArgument AtResult }

@ require_value inout Compiler c i node → i {
    ?? ( kind_of c ( type_of c node ) ) {
        VoidType → ( reject c `E0310` ( token_of c ( tail_of c node ) ) `this gives no value` )
        NeverType → ( converted c node INT )
        _ → node
    }
}

// A scalar as another scalar, whether or not the language allows it.
@ converted inout Compiler c i node i to → i {
    : i from ( type_of c node )
    : i token ( token_of c node )
    : b folds & ! ( is_float from ) ! ( is_float to )
    ?? ( form_of c node ) {
        Literal value ? folds → ( add_number c ( wrapped c to value ) to token )
        Number value ? & folds != from to → ( add_number c ( wrapped c to value ) to token )
        _ → ? == from to node ( add_node c @ Form { Convert node } to token )
    }
}

// `. option 0` as its tag; anything else as it is.
@ tag_if_selected inout Compiler c i node → i {
    ? | != node . . c tree last_tag_selector ! ( is_fallible c ( type_of c node ) ) { ^ node } {}
    ( add_node c @ Form { Field node 0 } BOOL ( token_of c node ) )
}

@ compared_with_zero inout Compiler c TokenKind operator i node → i {
    : i token ( token_of c node )
    ( add_node c @ Form { Binary operator node ( add_number c 0 ( type_of c node ) token ) } BOOL token )
}

@ as_condition inout Compiler c i operand → i {
    : i node ( tag_if_selected c ( require_value c operand ) )
    : i type ( type_of c node )
    ? == type BOOL node
    ? ( is_integer c type ) ( compared_with_zero c NotEqual node )
    ( reject c `E0301` ( token_of c node ) `a condition is a 'b' or an integer, not '$'` type )
}

@ convert inout Compiler c i operand i to Boundary boundary → i {
    : i node ? == to BOOL ( tag_if_selected c operand ) operand
    : i from ( type_of c node )
    ? == from to { ^ node } {}
    ? ( can_convert c node to boundary ) { ^ ( converted c node to ) } {}
    : i variant ( variant_of_same_name c node to )
    ? != variant NONE { ^ variant } {}
    ? == from VOID {
        ^ ( reject c `E0310` ( token_of c ( tail_of c node ) ) `this gives no value, but '$' is needed` to )
    } {}
    ( reject c `E0301` ( token_of c ( tail_of c node ) ) `expected '$', found '$'` to from )
}

@ can_convert inout Compiler c i node i to Boundary boundary → b {
    : i from ( type_of c node )
    : b may_resize | != boundary AtResult ( has_width_of c node to )
    ?? ( kind_of c from ) {
        NeverType → T
        VoidType → ( ends_in_open_match c node )
        BoolType → ( is_integer c to )
        FloatType → & ( is_float to ) may_resize
        IntegerType ? ( is_integer c to ) → may_resize
        IntegerType ? ( is_address c to ) →
        & == boundary AtLooseArgument ? ( is_literal c node ) ( is_literal_zero c node ) . . c tree is_unsafe
        IntegerType → & == to BOOL == boundary AtStore
        TextType | PointerType → {
            ? & == to TEXT ! ( is_in_library c ( here c ) ) {
                ( require_unsafe c ( token_of c node ) `take a raw pointer for text` )
            } {}
            ( is_address c to )
        }
        _ → F
    }
}

// A match on an integer whose arms all leave. Where its value is needed, finding no arm panics.
@ ends_in_open_match inout Compiler c i node → b {
    ?? ( form_of c ( tail_of c node ) ) {
        Match _ arms is_exhaustive → {
            ~ arm arms { ? != ( type_of c arm ) NEVER { ^ F } {} }
            ! is_exhaustive
        }
        _ → F
    }
}

// A result must have the declared width already, or be a literal that fits, on every path.
@ has_width_of inout Compiler c i block i to → b {
    : i node ( tail_of c block )
    : i type ( type_of c node )
    ? | == type NEVER == ( size_of c type ) ( size_of c to ) { ^ T } {}
    ?? ( form_of c node ) {
        Literal value → ( literal_fits c value to )
        Number value → | ( is_float type ) & == type INT ( literal_fits c value to )
        If _ yes no → & ( arm_has_width_of c yes to ) ( arm_has_width_of c no to )
        Arm _ _ _ body → ( arm_has_width_of c body to )
        Match _ arms → {
            ~ arm arms { ? ! ( has_width_of c arm to ) { ^ F } {} }
            T
        }
        _ → F
    }
}

// Looks through the widening that a join adds, which has the token of what it widens.
@ arm_has_width_of inout Compiler c i arm i to → b {
    ?? ( form_of c arm ) {
        Convert inner ? == ( token_of c inner ) ( token_of c arm ) → ( has_width_of c inner to )
        _ → ( has_width_of c arm to )
    }
}

// Two enums may share a variant's name, and the expected type picks between them. NONE if that is not the case.
@ variant_of_same_name inout Compiler c i node i to → i {
    : i token ( token_of c node )
    : b is_bare ?? ( form_of c node ) { Variant → == ( kind_at c token ) Word _ → F }
    : i tag ? & is_bare ( is_kind c to EnumType ) ( find_member c to ( value_at c token ) ) NONE
    ? == tag NONE NONE ( bare_variant c to tag token )
}
