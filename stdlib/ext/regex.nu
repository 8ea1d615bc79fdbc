// Regular expressions on bytes. A match is the leftmost, then the longest, and every search takes time
// linear in the text. The syntax is `.` (not a newline), `| * + ?`, groups, `[…]`, `[^…]`, `^` and `$`
// (of the whole text), `\d \w \s` and their capitals, and `\n \t \r \f \v`.

$ `stdlib/ext/regex_engine.nu`

/// A compiled pattern. Searching does not change it.
: Regex { _Program forward _Program backward _Dfa dfa i groups }

/// Where a match starts, and its length.
: Match { i start i len }

/// Compiles a pattern. A stray `)` is `TrailingGarbage`, and groups nested over 128 deep an `Overflow`.
///     ( res_err [Regex ParseErr] ( regex_compile `(a` ) )  // => T BadFormat
///     ( res_err [Regex ParseErr] ( regex_compile `a)` ) )  // => T TrailingGarbage
@ regex_compile s pattern → !Regex ParseErr {
    ? == ( strlen pattern ) 0 { ^ @ !Regex ParseErr { F Empty } } {}
    : ~ _Pattern source @ _Pattern { ( slice_of_str pattern ) 0 0 }
    : _Node tree \ ( __parse_choice source 0 )
    ? >= ( __pattern_peek source ) 0 { ^ @ !Regex ParseErr { F TrailingGarbage } } {}
    : _Program forward ( __program_of tree F )
    : _Dfa dfa ( __dfa_of forward )
    @ !Regex ParseErr { T @ Regex { forward ( __program_of tree T ) dfa . source groups } }
}

// Calls `found` with the start and end of each match, until it gives F.
// Trying the table at each position is fast, but could take quadratic time. So once it has read
// the text 32 times over, one backward pass answers for all the positions that are left.
inline @ __each_match Regex r ( Slice u ) text ( @ b i i ) found → v {
    : i length ( slice_len [u] text )
    : ~ i budget ? ( vec_is_empty [i32] . . r dfa rows ) 0 * length 32
    : ~ i at 0
    ~ & <= at length > budget 0 {
        = at ( __dfa_candidate . r dfa text at )
        : i end ( __dfa_longest . r dfa text at budget )
        ? & >= end 0 ! ( found at end ) { ^ } {}
        = at ( __max end + at 1 )
    }
    ? > at length { ^ } {}
    : ( Vec i ) ends ( __longest_ends . r backward text )
    ~ <= at length {
        : i end ( vec_at [i] ends at )
        ? & >= end 0 ! ( found at end ) { ^ } {}
        = at ( __max end + at 1 )
    }
}

/// Whether there is a match anywhere.
///     ( regex_test ( res_unwrap [Regex ParseErr] ( regex_compile `\d+` ) ) `route 66` )  // => T
@ regex_test Regex r s text → b { ?? ( regex_find r text ) { T _ → T F → F } }

/// Whether the whole text matches.
///     ( regex_match ( res_unwrap [Regex ParseErr] ( regex_compile `\d+` ) ) `route 66` )  // => F
@ regex_match Regex r s text → b {
    : ( Slice u ) bytes ( slice_of_str text )
    : i length ( slice_len [u] bytes )
    ? | == length 0 ( vec_is_empty [i32] . . r dfa rows ) { ^ == ( vec_at [i] ( __longest_ends . r backward bytes ) 0 ) length } {}
    : ~ i budget 0
    == ( __dfa_longest . r dfa bytes 0 budget ) length
}

/// The first match.
///     ( regex_find ( res_unwrap [Regex ParseErr] ( regex_compile `b|bcd|c` ) ) `abcde` )  // => T Match { 1 3 }
@ regex_find Regex r s text → ?Match {
    : ~ Match first @ Match { -1 0 }
    ( __each_match r ( slice_of_str text ) \ i start i end → b {
        = first @ Match { start - end start }
        F
    } )
    ? < . first start 0 @ ?Match { F } @ ?Match { T first }
}

/// Every match that does not overlap an earlier one, empty ones included.
///     ( regex_find_all ( res_unwrap [Regex ParseErr] ( regex_compile `a*` ) ) `baa` )  // => [Match { 0 0 } Match { 1 2 } Match { 3 0 }]
@ regex_find_all Regex r s text → ( Vec Match ) {
    : ( Vec Match ) matches ( vec_new [Match] )
    ( __each_match r ( slice_of_str text ) \ i start i end → b {
        ( vec_push [Match] matches @ Match { start - end start } )
        T
    } )
    matches
}

/// The first match. `slots` becomes the start and end of each group, from group 0; -1 for an unused one.
///     : ( Vec i ) slots ( vec_new [i] )
///     ( regex_find_caps ( res_unwrap [Regex ParseErr] ( regex_compile `(\w+)=(\d+)?` ) ) ` id=x` slots )  // => T Match { 1 3 }
///     slots  // => [1 4 1 3 -1 -1]
///     ( regex_expand ` id=x` slots `<\1|&|\2\&>` )  // => `<id|id=|&>`
@ regex_find_caps Regex r s text ( Vec i ) slots → ?Match {
    ( vec_clear [i] slots )
    : Match found \ ( regex_find r text )
    ( __capture . r forward ( slice_of_str text ) . found start + . found start . found len . r groups slots )
    @ ?Match { T found }
}

/// `tmpl` with `&` and `\0` to `\9` replaced by the groups in `slots`. A backslash protects any other byte.
@ regex_expand s text ( Vec i ) slots s tmpl → String {
    : ( Slice u ) template ( slice_of_str tmpl )
    : String out ( string_new )
    : ~ i at 0
    ~ < at ( slice_len [u] template ) {
        : b escaped & == ( slice_byte template at ) 92 < + at 1 ( slice_len [u] template )
        : i byte ( slice_byte template + at # i escaped )
        = at + at + 1 # i escaped
        ? & escaped != ( is_digit byte ) 0 { ( __push_group out text slots - byte 48 ) }
        ? & ! escaped == byte 38 { ( __push_group out text slots 0 ) }
        { ( string_push_char out byte ) }
    }
    out
}

@ __push_group String out s text ( Vec i ) slots i group → v {
    ? >= + * group 2 1 ( vec_len [i] slots ) { ^ } {}
    : i start ( vec_at [i] slots * group 2 )
    ? >= start 0 { ( string_push_str out ( nurl_str_slice text start - ( vec_at [i] slots + * group 2 1 ) start ) ) } {}
}

/// `text` with every match replaced by `repl`, taken literally.
///     ( regex_replace ( res_unwrap [Regex ParseErr] ( regex_compile `\s+` ) ) `a \t b c` `_` )  // => `a_b_c`
@ regex_replace Regex r s text s repl → String {
    : ( Slice u ) bytes ( slice_of_str text )
    : ( Slice u ) replacement ( slice_of_str repl )
    : String out ( string_with_cap ( slice_len [u] bytes ) )
    : ~ i copied 0
    ( __each_match r bytes \ i start i end → b {
        ( __string_push out ( __slice_range bytes copied start ) )
        ( __string_push out replacement )
        = copied end
        T
    } )
    ( __string_push out ( __slice_from bytes copied ) )
    out
}

/// The pieces between matches. Empty matches are ignored.
///     ( regex_split ( res_unwrap [Regex ParseErr] ( regex_compile `[,;]* ?` ) ) `a, b;;c` )  // => [`a` `b` `c`]
@ regex_split Regex r s text → ( Vec String ) {
    : ( Slice u ) bytes ( slice_of_str text )
    : ( Vec String ) pieces ( vec_new [String] )
    : ~ i copied 0
    ( __each_match r bytes \ i start i end → b {
        ? < start end {
            ( vec_push [String] pieces ( __string_of ( __slice_range bytes copied start ) ) )
            = copied end
        } {}
        T
    } )
    ( vec_push [String] pieces ( __string_of ( __slice_from bytes copied ) ) )
    pieces
}

/// The number of capturing groups.
///     ( regex_ngroups ( res_unwrap [Regex ParseErr] ( regex_compile `(a(b))|(c)` ) ) )  // => 3
@ regex_ngroups Regex r → i { . r groups }

/// Releases `r` early.
@ regex_free sink Regex r → v {}
