// A closure's environment starts on the stack, borrowing its captures. Whoever needs to own the closure
// copies it to the heap. Its first word is its manager, the routine that copies or drops it.

: Captured { i variable b is_by_reference i type i offset }

@ environment_of inout Compiler c ( Vec i ) captures → ( Vec Captured ) {
    : ( Vec Captured ) environment ( vec_new [Captured] )
    ~ capture captures {
        ?? ( form_of c capture ) {
            Capture variable is_by_reference → {
                : i type ? is_by_reference ADDRESS ( type_of c capture )
                ( vec_push [Captured] environment @ Captured { variable is_by_reference type ( environment_size c environment ) } )
            }
            _ → {}
        }
    }
    environment
}

@ environment_size inout Compiler c ( Vec Captured ) environment → i {
    ?? ( vec_get [Captured] environment - ( vec_len [Captured] environment ) 1 ) {
        T last → ( aligned + . last offset ( size_of c . last type ) WORD_BYTES )
        F → WORD_BYTES
    }
}

@ lower_closure inout Compiler c i node ( Vec i ) captures → Value {
    : i type ( type_of c node )
    : i code ( address_operand c ClosureCode node )
    ? == ( count_of captures ) 0 { ^ ( made_value type ( pair_of c type code ( constant c ADDRESS 0 ) ) EITHER 0 ) } {}
    : ( Vec Captured ) environment ( environment_of c captures )
    : i block ( stack_slot c INT / ( environment_size c environment ) WORD_BYTES )
    ( store c ( address_operand c ClosureManager node ) block )
    : ~ i lenders TEMPORARY
    ~ captured environment {
        : Value value ? . captured is_by_reference ( capture_place c . captured variable ) ( capture_value c . captured variable )
        ( store c . value operand ( offset_address c block . captured offset ) )
        = lenders | lenders . value lenders
    }
    ( made_value type ( pair_of c type code block ) NO lenders )
}

@ capture_place inout Compiler c i variable → Value {
    : Value place ( variable_place c variable )
    ? == . place type TEXT { ( give_up_on c `a closure that assigns an 's' outside it` ) } {}
    ? ( needs_drop c . place type ) { ( require_owned_parts c variable ) } {}
    place
}

@ capture_value inout Compiler c i variable → Value {
    : Value value ( read_variable c variable )
    ? ( has_trait c . value type RUNS_CODE ) { ( give_up_on c `a closure that captures a value with a destructor` ) } {}
    ? & == . value type TEXT ( overlaps . value lenders ~ . . c round outside ) {
        : Facts facts ( facts_of c variable )
        = . facts is_captured_as_copy T
        ( vec_put [Facts] . . c frame facts variable facts )
    } {}
    value
}

// An environment on the heap has its own copy of such a capture.
@ is_owned_capture inout Compiler c Captured captured → b {
    | ( needs_drop c . captured type ) & == . captured type TEXT . ( facts_of c . captured variable ) is_captured_as_copy
}

@ emit_closure inout Compiler c i node → v {
    ?? ( form_of c node ) {
        Lambda parameters captures body → {
            : ( Vec Captured ) environment ( environment_of c captures )
            : i result ( inner_type c ( type_of c node ) )
            ~ T {
                ( start_round c @ Summary {} result T )
                ( bind_captures c environment ( add_parameter c ADDRESS ) )
                ~ id parameters {
                    : Variable parameter ( variable_at c id )
                    ( bind_parameter c id ( add_parameter c ? . parameter is_inout ADDRESS . parameter type ) F )
                }
                ( lower_body c body )
                ? ( finish_round c ) { break } {}
            }
            ( finish_routine c ( address_operand c ClosureCode node ) result )
            ? > ( count_of captures ) 0 { ( emit_manager c node environment ) } {}
        }
        _ → {}
    }
}

@ bind_captures inout Compiler c ( Vec Captured ) environment i block → v {
    ~ captured environment {
        : i address ( offset_address c block . captured offset )
        : b is_indirect . captured is_by_reference
        : i bit ( bind_address c . captured variable ? is_indirect ( load c ADDRESS address ) address is_indirect )
        ? ! ( is_owned_capture c captured ) { = . . c round outside | . . c round outside bit } {}
    }
}

// It takes an environment and whether to copy it, and gives the copy.
@ emit_manager inout Compiler c i node ( Vec Captured ) environment → v {
    ( start_routine c )
    : i block ( add_parameter c ADDRESS )
    : i dropping ( begin_if c ( add_parameter c BOOL ) )
    : i copy ( duplicate_block c block ( constant c INT ( environment_size c environment ) ) )
    ( visit_captures c Copying environment copy )
    ( terminate c `ret $` copy )
    ( place_label c dropping )
    ( visit_captures c Dropping environment block )
    ( deallocate c block )
    ( terminate c `ret ptr null` )
    ( finish_routine c ( address_operand c ClosureManager node ) ADDRESS )
}

@ visit_captures inout Compiler c Visit action ( Vec Captured ) environment i block → v {
    ~ captured environment {
        ? ( is_owned_capture c captured ) {
            ( visit_at c action . captured type ( offset_address c block . captured offset ) )
        } {}
    }
}
