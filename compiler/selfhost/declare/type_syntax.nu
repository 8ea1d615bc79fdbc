// Types as they are written, and the type parameters of declarations.

@ names_type inout Compiler c i name → b { | != ( type_argument c name ) NONE != ( lookup c name AsType ) NONE }

@ sees_type inout Compiler c → b {
    ?? ( peek c ) {
        TypeWord | Star | Question | DoubleQuestion | OpenBracket | Bang | Percent | OpenParen → T
        Word | Truth → ( names_type c ( peek_value c ) )
        _ → F
    }
}

@ parse_type inout Compiler c → i {
    : TokenKind kind ( peek c )
    ? ! | | ( sees_type c ) == kind Word == kind Truth {
        ( unexpected c `a type` )
        ^ INT
    } {}
    ? ! ( descend c ) { ^ INT } {}
    : i token ( advance c )
    : i type ?? kind {
        TypeWord → ( primitive_type c token )
        Star → ( make_type c PointerType ( parse_type c ) )
        Question → ( make_type c OptionType ( parse_type c ) )
        DoubleQuestion → ( make_type c OptionType ( make_type c OptionType ( parse_type c ) ) )
        OpenBracket → ( make_type c SliceType ( parse_type c ) )
        Bang → ( make_type c ResultType ( parse_type c ) ( parse_type c ) )
        Percent → {
            ( refuse c token `a trait object` )
            INT
        }
        OpenParen ? ( accept c AtSign ) → ( make_type c ClosureType ( parse_type c ) ( parse_type_list c CloseParen ) )
        OpenParen → ( named_type c ( expect c Word `a type's name` ) ( parse_type_list c CloseParen ) )
        _ → ( named_type c token NONE )
    }
    ( ascend c )
    type
}

@ primitive_type inout Compiler c i token → i {
    : i name ( value_at c token )
    ? >= name FIRST_VECTOR_TYPE { ( refuse c token `a vector type` ) } {}
    ?? - name FIRST_TYPE_ALIAS { 0 → INT 1 → BYTE 2 → FLOAT _ → ? < name FIRST_TYPE_ALIAS name INT }
}

@ parse_type_list inout Compiler c TokenKind closer → i {
    ? ! ( list_continues c closer ) { ^ NONE } {}
    : i type ? ( accept_word c `inout` ) ( make_type c ReferenceType ( parse_type c ) ) ( parse_type c )
    ( list_prepend c type ( parse_type_list c closer ) )
}

@ named_type inout Compiler c i token i arguments → i {
    ? ( is_abandoned c ) { ^ INT } {}
    : i name ( value_at c token )
    ? & == arguments NONE != ( type_argument c name ) NONE { ^ ( type_argument c name ) } {}
    : i id ( resolve_name c token AsType )
    ? == id NONE {
        ( report c `E0205` token `there is no type '#'` name )
        ^ INT
    } {}
    ? ! ( check_type_arguments c token id arguments ) { ^ INT } {}
    ( make_type c ? == ( sort_of c id ) EnumItem EnumType StructType id arguments )
}

// The tokens that name a declaration's type parameters.
@ type_parameters inout Compiler c i id → ( Vec i ) {
    : ( Vec i ) names ( no_items )
    : i opener . ( declaration_at c id ) generics
    : ~ i token + opener 1
    ~ & != opener NONE != ( kind_at c token ) CloseBracket {
        : b is_bound == ( kind_at c token ) Colon
        ? ! is_bound { ( vec_push [i] names token ) } {}
        = token + token ? is_bound 2 1
    }
    names
}

// Whether the use at `token` gives a declaration the type arguments that it asks for.
@ check_type_arguments inout Compiler c i token i id i arguments → b {
    : ( Vec i ) parameters ( type_parameters c id )
    ? != ( count_of parameters ) ( list_len c arguments ) {
        ( report c `E0305` token `'#' takes % type arguments` ( value_at c token ) ( count_of parameters ) )
        ^ F
    } {}
    : ~ i rest arguments
    ~ parameter parameters {
        : ~ i colon + parameter 1
        ~ == ( kind_at c colon ) Colon {
            ( require_impl c token ( value_at c + colon 1 ) ( list_head c rest ) )
            = colon + colon 2
        }
        = rest ( list_rest c rest )
    }
    ! ( is_abandoned c )
}

@ bind_type_parameters inout Compiler c i id i arguments → v {
    : ~ i rest arguments
    ~ parameter ( type_parameters c id ) {
        ? == rest NONE { ^ } {}
        ( bind_type_argument c ( value_at c parameter ) ( list_head c rest ) )
        = rest ( list_rest c rest )
    }
}
