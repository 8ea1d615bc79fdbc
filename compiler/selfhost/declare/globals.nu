// Globals, which are scalars that start from a constant.

// `value` is an integer, the bits of an `f`, or the name that holds a text.
: Global { i declaration Progress progress i type b is_mutable b is_text i value }

@ global_at inout Compiler c i id → Global { ( vec_at [Global] . c globals id ) }

@ global_of inout Compiler c i declaration → i {
    : i count ( vec_len [Global] . c globals )
    ~ id ( up_to count ) {
        ? != . ( global_at c id ) declaration declaration { continue } {}
        ? != . ( global_at c id ) progress Finished { ( abandon c ) } {}
        ^ id
    }
    : Global global @ Global { declaration Underway INT }
    ( vec_push [Global] . c globals global )
    ? ! ( is_abandoned c ) { ( vec_put [Global] . c globals count ( parse_global c declaration ) ) } {}
    count
}

@ parse_global inout Compiler c i id → Global {
    : Declaration declaration ( declaration_at c id )
    : i type ( type_written_at c . declaration rest )
    : Global global @ Global { id Finished type == ( kind_at c - . declaration rest 1 ) Tilde }
    : Cursor outer ( enter c . declaration body )
    : TokenKind kind ( peek c )
    : i value ( peek_value c )
    ? ! ( is_scalar c type ) { ( refuse c . declaration token `a global that is not a scalar` ) } {}
    ?? kind {
        OpenParen ? ( spells c ( peek_value c 1 ) `pkg_version` ) → ( refuse c ( here c ) `'pkg_version'` )
        Quoted ? ( is_address c type ) → {
            = . global is_text T
            = . global value value
        }
        Fraction ? ( is_float type ) → = . global value value
        Truth ? | == type BOOL ( is_integer c type ) → = . global value # i == value TRUE_NAME
        Whole ? & == value 0 ! ( is_float type ) → {}
        _ → = . global value ( wrapped c type ? ( is_integer c type ) ( fold_initialiser c id ) ( bad_initialiser c ( here c ) ) )
    }
    ( leave c outer )
    ? ( is_abandoned c ) { = . global progress Failed } {}
    global
}

@ bad_initialiser inout Compiler c i token → i {
    ( report c `E0212` token `this is not a constant that a global can start from` )
    0
}

@ fold_initialiser inout Compiler c i folding → i {
    : TokenKind kind ( peek c )
    : i token ( advance c )
    ? == kind Whole { ^ ( value_at c token ) } {}
    ? == kind Word { ^ ( earlier_constant c token folding ) } {}
    ? ! & ( is_binary_operator kind ) ( descend c ) { ^ ( bad_initialiser c token ) } {}
    : i left ( fold_initialiser c folding )
    : i right ( fold_initialiser c folding )
    ( ascend c )
    ?? kind {
        Plus → + left right
        Minus → - left right
        Star → * left right
        Slash ? == right -1 → - 0 left
        Slash ? != right 0 → / left right
        ShiftLeft ? < # u64 right 64 → << left right
        ShiftRight ? < # u64 right 64 → >> left right
        Ampersand → & left right
        Pipe → | left right
        Xor → ^^ left right
        _ → ( bad_initialiser c token )
    }
}

@ earlier_constant inout Compiler c i token i folding → i {
    : i id ( resolve_name c token AsValue )
    ? | | == id NONE == id folding != ( sort_of c id ) GlobalItem { ^ ( bad_initialiser c token ) } {}
    ? & == ( file_of c . ( declaration_at c id ) token ) ( file_of c token ) > id folding {
        ^ ( bad_initialiser c token )
    } {}
    : Global global ( global_at c ( global_of c id ) )
    ? | . global is_mutable ! ( is_integer c . global type ) ( bad_initialiser c token ) . global value
}
