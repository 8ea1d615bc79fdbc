// Bytes to tokens.

: | TokenKind {
    SizeWord PubWord SimdWord InlineWord UnsafeWord BreakWord ContinueWord
    Word TypeWord Truth Whole Fraction Quoted
    Plus Minus Star Slash Percent ShiftLeft ShiftRight Ampersand Pipe Xor AndAnd OrOr
    Less Greater LessEqual GreaterEqual EqualEqual NotEqual
    Equal Bang Question DoubleQuestion Caret Tilde Backslash Colon Semicolon AtSign Hash Dot Dollar Arrow Ellipsis
    OpenParen CloseParen OpenBrace CloseBrace OpenBracket CloseBracket
    Stray End
}

// `value` is a name, an integer or the bits of a float.
: Token { TokenKind kind i value i32 line u16 column u16 file }

// `line_start` moves on past each continuation byte, so that columns count characters.
: Lexer { ( Slice u ) text i file i at i line i line_start }

// How far the parser looks ahead.
: i LOOKAHEAD 3

@ lex_file inout Compiler c i file s text → v {
    : ( Slice u ) bytes ( slice_of_str text )
    : b has_byte_order_mark & & == ( slice_byte bytes 0 ) 0xef == ( slice_byte bytes 1 ) 0xbb == ( slice_byte bytes 2 ) 0xbf
    : i start ? has_byte_order_mark 3 0
    : ~ Lexer lexer @ Lexer { bytes file start 1 start }
    ~ ( skip_blanks lexer ) { ( lex_token c lexer ) }
    ~ index ( up_to LOOKAHEAD ) { ( vec_push [Token] . c tokens ( token_here lexer End ) ) }
}

@ token_here inout Lexer lexer TokenKind kind → Token {
    @ Token { kind 0 . lexer line + - . lexer at . lexer line_start 1 . lexer file }
}

@ byte_ahead inout Lexer lexer i distance → i { ( slice_byte . lexer text + . lexer at distance ) }

@ skip_bytes inout Lexer lexer i count → v { = . lexer at + . lexer at count }

// Steps over one byte of any kind.
@ skip_counting_lines inout Lexer lexer → v {
    : i byte ( byte_ahead lexer 0 )
    ( skip_bytes lexer 1 )
    ? == byte 10 {
        = . lexer line + . lexer line 1
        = . lexer line_start . lexer at
    } {}
    ? == & byte 0xc0 0x80 { = . lexer line_start + . lexer line_start 1 } {}
}

// Whether a token follows the blanks and comments.
@ skip_blanks inout Lexer lexer → b {
    ~ T {
        ?? ( byte_ahead lexer 0 ) {
            0 → ^ F
            32 | 9 | 13 | 10 → ( skip_counting_lines lexer )
            47 ? == ( byte_ahead lexer 1 ) 47 → ~ & != ( byte_ahead lexer 0 ) 10 != ( byte_ahead lexer 0 ) 0 { ( skip_bytes lexer 1 ) }
            _ → ^ T
        }
    }
}

@ lex_token inout Compiler c inout Lexer lexer → v {
    : i byte ( byte_ahead lexer 0 )
    : i index ( vec_len [Token] . c tokens )
    : ~ Token token ( token_here lexer Stray )
    : b is_number != ( is_digit ( byte_ahead lexer # i == byte 45 ) ) 0
    ? is_number ( lex_number lexer token )
    ? ( is_alnum_us byte ) ( lex_word . c names lexer token )
    ? == byte 96 ( lex_string . c names lexer token )
    { = . token kind ( lex_sign lexer ) }
    ( vec_push [Token] . c tokens token )
    ? != . token kind Stray { ^ } {}
    ? is_number ( report c `E0102` index `this is not a number` )
    ? == byte 96 ( report c `E0103` index `this string is never closed` )
    ? == byte 45 ( report c `E0104` index `the arrow is '→'` )
    ( report c `E0101` index `this character is no part of the language` )
    ( recover_from_error c )
}

@ bytes_since inout Lexer lexer i start → ( Slice u ) { ( slice_window [u] . lexer text start - . lexer at start ) }

@ skip_word inout Lexer lexer → v { ~ ( is_alnum_us ( byte_ahead lexer 0 ) ) { ( skip_bytes lexer 1 ) } }

@ skip_digits inout Lexer lexer → v { ~ ( is_digit ( byte_ahead lexer 0 ) ) { ( skip_bytes lexer 1 ) } }

@ at_glue inout Lexer lexer → b {
    & & == ( byte_ahead lexer 0 ) 58 == ( byte_ahead lexer 1 ) 58 != ( is_alnum_us ( byte_ahead lexer 2 ) ) 0
}

@ lex_word Names names inout Lexer lexer inout Token token → v {
    : i start . lexer at
    ( skip_word lexer )
    : i name ? ( at_glue lexer ) ( lex_glued_word names lexer start ) ( intern_bytes names ( bytes_since lexer start ) )
    = . token value name
    = . token kind ? >= name FIRST_FREE_NAME Word
    ? >= name FIRST_KEYWORD # TokenKind - name FIRST_KEYWORD
    ? >= name TRUE_NAME Truth TypeWord
}

// `a::b` is `a__b`.
@ lex_glued_word Names names inout Lexer lexer i start → i {
    ~ ( at_glue lexer ) {
        ( skip_bytes lexer 2 )
        ( skip_word lexer )
    }
    : String written ( string_new )
    ( string_push_window written . lexer text start - . lexer at start )
    ( intern_bytes names ( string_bytes ( string_replace written `::` `__` ) ) )
}

@ lex_number inout Lexer lexer inout Token token → v {
    : i start . lexer at
    : b is_negative == ( byte_ahead lexer 0 ) 45
    ( skip_bytes lexer # i is_negative )
    : i marker ? == ( byte_ahead lexer 0 ) 48 ( to_lower_ascii ( byte_ahead lexer 1 ) ) 0
    : i base ?? marker { 120 → 16 98 → 2 _ → 10 }
    ? != base 10 { ( skip_bytes lexer 2 ) } {}
    : i first_digit . lexer at
    : ~ i value 0
    ~ < # u64 ( hex_val ( byte_ahead lexer 0 ) ) base {
        = value + * value base ( hex_val ( byte_ahead lexer 0 ) )
        ( skip_bytes lexer 1 )
    }
    = . token kind Whole
    = . token value ? is_negative - 0 value value
    ? & & == base 10 == ( byte_ahead lexer 0 ) 46 != ( is_digit ( byte_ahead lexer 1 ) ) 0 {
        ( skip_fraction lexer )
        = . token kind Fraction
        = . token value ( f64_to_bits ( slice_parse_float ( bytes_since lexer start ) ) )
    } {}
    ? | == . lexer at first_digit != ( is_alnum_us ( byte_ahead lexer 0 ) ) 0 {
        ( skip_word lexer )
        = . token kind Stray
    } {}
}

@ skip_fraction inout Lexer lexer → v {
    ( skip_bytes lexer 1 )
    ( skip_digits lexer )
    : i first_digit ?? ( byte_ahead lexer 1 ) { 43 | 45 → 2 _ → 1 }
    ? & == ( to_lower_ascii ( byte_ahead lexer 0 ) ) 101 != ( is_digit ( byte_ahead lexer first_digit ) ) 0 {
        ( skip_bytes lexer first_digit )
        ( skip_digits lexer )
    } {}
}

@ lex_string Names names inout Lexer lexer inout Token token → v {
    : String text ( string_new )
    ( skip_bytes lexer 1 )
    ~ != ( byte_ahead lexer 0 ) 96 {
        : i byte ( byte_ahead lexer 0 )
        ? == byte 0 { ^ } {}
        : i escaped ? == byte 92 ?? ( byte_ahead lexer 1 ) { 110 → 10 116 → 9 114 → 13 92 → 92 _ → 0 } 0
        ( skip_counting_lines lexer )
        ? escaped { ( skip_bytes lexer 1 ) } {}
        // A file saved with CRLF has the same strings.
        ? | != byte 13 != ( byte_ahead lexer 0 ) 10 { ( string_push_char text ? escaped escaped byte ) } {}
    }
    ( skip_bytes lexer 1 )
    = . token kind Quoted
    = . token value ( intern_bytes names ( string_bytes text ) )
}

// `long` if the byte `second` follows, else `short`.
@ one_or_two inout Lexer lexer i second TokenKind long TokenKind short → TokenKind {
    ? != ( byte_ahead lexer 0 ) second { ^ short } {}
    ( skip_bytes lexer 1 )
    long
}

@ lex_sign inout Lexer lexer → TokenKind {
    : i byte ( byte_ahead lexer 0 )
    : i next_two | << ( byte_ahead lexer 1 ) 8 ( byte_ahead lexer 2 )
    ( skip_bytes lexer 1 )
    ?? byte {
        33 → ( one_or_two lexer 61 NotEqual Bang )
        35 → Hash
        36 → Dollar
        37 → Percent
        38 → ( one_or_two lexer 38 AndAnd Ampersand )
        40 → OpenParen
        41 → CloseParen
        42 → Star
        43 → Plus
        45 → ( one_or_two lexer 62 Stray Minus )
        46 ? == next_two 0x2e2e → {
            ( skip_bytes lexer 2 )
            Ellipsis
        }
        46 → Dot
        47 → Slash
        58 → Colon
        59 → Semicolon
        60 ? == ( byte_ahead lexer 0 ) 61 → ( one_or_two lexer 61 LessEqual Less )
        60 → ( one_or_two lexer 60 ShiftLeft Less )
        61 → ( one_or_two lexer 61 EqualEqual Equal )
        62 ? == ( byte_ahead lexer 0 ) 61 → ( one_or_two lexer 61 GreaterEqual Greater )
        62 → ( one_or_two lexer 62 ShiftRight Greater )
        63 → ( one_or_two lexer 63 DoubleQuestion Question )
        64 → AtSign
        91 → OpenBracket
        92 → Backslash
        93 → CloseBracket
        94 → ( one_or_two lexer 94 Xor Caret )
        123 → OpenBrace
        124 → ( one_or_two lexer 124 OrOr Pipe )
        125 → CloseBrace
        126 → Tilde
        _ → {
            ~ == & ( byte_ahead lexer 0 ) 0xc0 0x80 { ( skip_counting_lines lexer ) }
            ? & == byte 0xe2 == next_two 0x8692 Arrow Stray
        }
    }
}
