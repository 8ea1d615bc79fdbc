// Reading tokens. A declaration is read again wherever it is needed, a generic once for each instance.

// The type arguments from `first_argument` on belong to the declaration being read.
: Cursor { i at i first_argument i depth }

: TypeArgument { i name i type }

@ token_at inout Compiler c i index → Token { ( vec_at [Token] . c tokens index ) }

@ here inout Compiler c → i { . . c cursor at }

@ move_to inout Compiler c i token → v { = . . c cursor at token }

@ kind_at inout Compiler c i index → TokenKind { . ( token_at c index ) kind }

@ value_at inout Compiler c i index → i { . ( token_at c index ) value }

@ file_of inout Compiler c i index → i { # i . ( token_at c index ) file }

@ starts_line inout Compiler c i index → b { != . ( token_at c index ) line . ( token_at c - index 1 ) line }

@ peek inout Compiler c i distance = 0 → TokenKind { ? ( is_abandoned c ) End ( kind_at c + ( here c ) distance ) }

@ peek_value inout Compiler c i distance = 0 → i { ( value_at c + ( here c ) distance ) }

@ sees inout Compiler c TokenKind kind → b { == ( peek c ) kind }

@ sees_word inout Compiler c s word → b { & ( sees c Word ) ( spells c ( peek_value c ) word ) }

// Type keywords are names too.
@ is_name TokenKind kind → b { | == kind Word == kind TypeWord }

// Steps over the current token, and gives its index.
@ advance inout Compiler c → i {
    : i token ( here c )
    ? ! ( sees c End ) { ( move_to c + token 1 ) } {}
    token
}

@ accept inout Compiler c TokenKind kind → b {
    : b is_there ( sees c kind )
    ? is_there { ( advance c ) } {}
    is_there
}

@ accept_word inout Compiler c s word → b { & ( sees_word c word ) ( accept c Word ) }

@ unexpected inout Compiler c s wanted → v { ( report c `E0105` ( here c ) `expected #` ( intern c wanted ) ) }

@ expect inout Compiler c TokenKind kind s wanted → i {
    ? ! ( sees c kind ) { ( unexpected c wanted ) } {}
    ( advance c )
}

@ take_name inout Compiler c → i {
    ? ( is_name ( peek c ) ) { ^ ( value_at c ( advance c ) ) } {}
    ( unexpected c `a name` )
    0
}

// Whether a bracketed list has another item. If not, its closer is taken.
@ list_continues inout Compiler c TokenKind closer → b {
    ? ( accept c closer ) { ^ F } {}
    : b is_unclosed ?? ( peek c ) {
        CloseParen | CloseBrace | CloseBracket | End → T
        Colon | Equal | Semicolon → != closer CloseBrace
        _ → F
    }
    ? is_unclosed { ( report c `E0106` ( here c ) `a bracket is still open here` ) } {}
    ! is_unclosed
}

@ skip_block inout Compiler c → v {
    : i opener ( expect c OpenBrace `'{'` )
    : ~ i depth 1
    ~ > depth 0 {
        ?? ( peek c ) {
            OpenBrace → = depth + depth 1
            CloseBrace → = depth - depth 1
            End → ^ ( report c `E0106` opener `this '{' is never closed` )
            _ → {}
        }
        ( advance c )
    }
}

// Starts to read another declaration, with no type arguments yet. `leave` takes the result.
@ enter inout Compiler c i token → Cursor {
    : Cursor outer . c cursor
    = . c cursor @ Cursor { token ( vec_len [TypeArgument] . c type_arguments ) . outer depth }
    outer
}

@ leave inout Compiler c Cursor outer → v {
    ( vec_truncate [TypeArgument] . c type_arguments . . c cursor first_argument )
    = . c cursor outer
}

@ bind_type_argument inout Compiler c i name i type → v {
    ( vec_push [TypeArgument] . c type_arguments @ TypeArgument { name type } )
}

// The type that `name` stands for in this instance, or NONE.
@ type_argument inout Compiler c i name → i {
    : ~ i index . . c cursor first_argument
    ~ < index ( vec_len [TypeArgument] . c type_arguments ) {
        : TypeArgument argument ( vec_at [TypeArgument] . c type_arguments index )
        ? == . argument name name { ^ . argument type } {}
        = index + index 1
    }
    NONE
}

// Types and expressions are read by recursion, which this keeps within a stack of 8 MiB.
: i MAX_NESTING 1000

// Whether there is room for one more level. `ascend` gives it back.
@ descend inout Compiler c → b {
    ? >= . . c cursor depth MAX_NESTING {
        ( refuse c ( here c ) `nesting more than % deep` MAX_NESTING )
        ^ F
    } {}
    = . . c cursor depth + . . c cursor depth 1
    T
}

@ ascend inout Compiler c → v { = . . c cursor depth - . . c cursor depth 1 }
