// A growable string of bytes.

$ `stdlib/core/str.nu`

/// Bytes that always end in a NUL and may hold others. Indices and lengths count bytes.
: String { s ctl }

// The longest text of an integer or a float.
: i __NUMBER_BYTES 24

unsafe @ String_drop sink String str → v { ( __buffer_free . str ctl ) }

@ String_clone String str → String { ( string_clone str ) }

// A String of `length` bytes yet to be written, with room for `capacity`.
inline unsafe @ __string_blank i length i capacity → *__Buffer {
    // With the NUL, in the steps in which malloc gives memory anyway.
    : *__Buffer buffer ( __buffer_with_capacity & ( alloc_count_add capacity 16 ) -16 1 )
    = . buffer length length
    = . . buffer data length 0
    buffer
}

/// An empty String.
///     ( string_new )  // => ``
@ string_new → String { ( string_with_cap 0 ) }

/// An empty String with room for `n` bytes.
///     ( string_len ( string_with_cap 100 ) )  // => 0
unsafe @ string_with_cap i n → String { @ String { # s ( __string_blank 0 ( __max n 0 ) ) } }

/// A copy of `raw`.
///     ( string_from `abc` )  // => `abc`
@ string_from s raw → String { ( __string_of ( slice_of_str raw ) ) }

unsafe @ __string_of ( Slice u ) bytes → String { ( string_from_bytes . bytes data . bytes len ) }

/// Takes over owned text. Null gives the empty String.
///     ( string_adopt ( nurl_str_int 42 ) )  // => `42`
unsafe @ string_adopt sink s raw → String { ( string_from_take # *u raw + ( strlen raw ) 1 ) }

/// A copy.
///     ( string_clone ( string_from `abc` ) )  // => `abc`
@ string_clone String str → String { ( __string_of ( string_bytes str ) ) }

/// Releases `str` early.
@ string_free sink String str → v {}

/// A copy of the `n` bytes at `src`.
///     ( string_from_bytes `abc` 2 )  // => `ab`
unsafe @ string_from_bytes * u src i n → String {
    : i length ? == src 0 0 ( __max n 0 )
    : *__Buffer buffer ( __string_blank length length )
    ( nurl_memcpy . buffer data src length )
    @ String { # s buffer }
}

/// The same as `string_from_bytes`.
///     ( string_from_bytes_packed `abc` 2 )  // => `ab`
unsafe @ string_from_bytes_packed * u src i n → String { ( string_from_bytes src n ) }

/// Takes over a block of `raw_cap` bytes from `nurl_alloc` that holds NUL-terminated text.
unsafe @ string_from_take sink * u raw i raw_cap → String {
    ? == raw 0 { ^ ( string_new ) } {}
    : i length ( strlen raw )
    @ String { # s ( __buffer_over raw length ( __max raw_cap + length 1 ) ) }
}

/// Takes over the bytes of `v`, without copying them.
///     ( string_from_vec ( slice_to_vec [u] ( slice_of_str `abcd` ) ) )  // => `abcd`
unsafe @ string_from_vec sink ( Vec u ) v → String {
    : *u end ( __vec_spare v 1 )
    = . end 0 0
    : *__Buffer buffer . v ctl
    ( mem_forget v )
    @ String { # s buffer }
}

/// The length in bytes.
///     ( string_len ( string_from `häj` ) )  // => 4
unsafe @ string_len String str → i { . # *__Buffer . str ctl length }

/// A view of the text, which ends when `str` changes.
///     : String name ( string_from `abc` )
///     ( string_data name )  // => `abc`
unsafe @ string_data String str → s { ( __view_of str # s . # *__Buffer . str ctl data ) }

/// A view of all the bytes, inner NULs included.
///     : String name ( string_from `abc` )
///     ( slice_len [u] ( string_bytes name ) )  // => 3
unsafe @ string_bytes String str → ( Slice u ) {
    : *__Buffer buffer . str ctl
    ( __view_of str @ ( Slice u ) { . buffer data . buffer length } )
}

/// A byte; 0 when out of range.
///     ( string_get ( string_from `abc` ) 2 )  // => 99
@ string_get String str i idx → i { ( slice_byte ( string_bytes str ) idx ) }

/// Whether both hold the same bytes.
///     ( string_eq ( string_from `a` ) ( string_from `b` ) )  // => F
@ string_eq String a String b → b { ( slice_bytes_eq ( string_bytes a ) ( string_bytes b ) ) }

@ __is_named String name s text → b { ( slice_bytes_eq ( string_bytes name ) ( slice_of_str text ) ) }

/// Appends the low 8 bits of `c` as one byte.
///     : String text ( string_from `a` ) ( string_push_char text 98 )
///     text  // => `ab`
unsafe @ string_push_char String str i c → v {
    ( __reallocates str )
    : *__Buffer buffer . str ctl
    : i length . buffer length
    ? >= + length 1 . buffer capacity { ( __buffer_grow buffer 2 1 ) } {}
    : *u data . buffer data
    = . data length c
    = . data + length 1 0
    = . buffer length + length 1
}

/// Appends `raw`.
///     : String text ( string_from `a` ) ( string_push_str text `bc` )
///     text  // => `abc`
unsafe @ string_push_str String str s raw → v { ( string_push_bytes str raw ( strlen raw ) ) }

/// Appends `src`.
///     : String text ( string_from `a` ) ( string_append text ( string_from `bc` ) )
///     text  // => `abc`
unsafe @ string_append String str String src → v {
    : *__Buffer source . src ctl
    ( string_push_bytes str . source data . source length )
}

unsafe @ __string_push String str ( Slice u ) bytes → v { ( string_push_bytes str . bytes data . bytes len ) }

/// Appends `n` in decimal.
///     : String text ( string_new ) ( string_push_int text -12 )
///     text  // => `-12`
unsafe @ string_push_int String str i n → v {
    ( string_commit str ( __nurl_format_int n ( string_reserve_at str __NUMBER_BYTES ) ) )
}

/// Appends `x` as `nurl_str_float` writes it.
///     : String text ( string_new ) ( string_push_float text 0.1 )
///     text  // => `0.1`
unsafe @ string_push_float String str f x → v {
    ( string_commit str ( __nurl_format_float x ( string_reserve_at str __NUMBER_BYTES ) ) )
}

/// Appends `n` bytes of `s` from `off`; panics unless they fit.
///     : String text ( string_new ) ( string_push_window text ( slice_of_str `hello` ) 1 3 )
///     text  // => `ell`
@ string_push_window String str ( Slice u ) s i off i n → v { ( __string_push str ( slice_window [u] s off n ) ) }

/// Appends the `n` bytes at `src`, which may lie in `str` itself.
unsafe @ string_push_bytes String str * u src i n → v {
    ( __reallocates str )
    ? <= n 0 { ^ } {}
    : *__Buffer buffer . str ctl
    : i length . buffer length
    : *u from ? >= n - . buffer capacity length ( __buffer_grow_keeping buffer + n 1 src ) src
    : *u end ( __offset . buffer data length )
    ( memcpy end from n )
    = . end n 0
    = . buffer length + length n
}

/// Makes room for `n` more bytes and gives their address. `string_commit` then keeps them.
///     : String text ( string_from `a` ) : *u room ( string_reserve_at text 4 ) = . room 0 98 ( string_commit text 1 )
///     text  // => `ab`
unsafe @ string_reserve_at String str i n → *u {
    ( __reallocates str )
    : *__Buffer buffer . str ctl
    ? >= n - . buffer capacity . buffer length { ( __buffer_grow buffer + n 1 1 ) } {}
    ( __offset . buffer data . buffer length )
}

/// Extends `str` by `n` bytes written after `string_reserve_at`; panics if there was no room for them.
unsafe @ string_commit String str i n → v {
    ( __reallocates str )
    : *__Buffer buffer . str ctl
    ( __check_window . buffer length ( __max n 0 ) - . buffer capacity 1 )
    ( __string_end_at buffer + . buffer length ( __max n 0 ) )
}

inline unsafe @ __string_end_at * __Buffer buffer i length → v {
    = . buffer length length
    = . . buffer data length 0
}

/// Empties `str` and keeps its capacity.
///     : String text ( string_from `abc` ) ( string_clear text )
///     text  // => ``
@ string_clear String str → v { ( __string_truncate str 0 ) }

unsafe @ __string_truncate String str i length → v {
    ( __reallocates str )
    ( __string_end_at . str ctl ( __clamp length 0 ( string_len str ) ) )
}

// Removes a final LF or CRLF.
@ __strip_line_end String line → v {
    : i length ( string_len line )
    ? == ( string_get line - length 1 ) 10 { ( __string_truncate line - length ? == ( string_get line - length 2 ) 13 2 1 ) } {}
}

/// Whether `str` starts with `prefix`.
///     ( string_starts_with ( string_from `hello` ) `he` )  // => T
@ string_starts_with String str s prefix → b { ( __slice_starts_with ( string_bytes str ) ( slice_of_str prefix ) ) }

/// Whether `str` ends with `suffix`.
///     ( string_ends_with ( string_from `hello` ) `he` )  // => F
@ string_ends_with String str s suffix → b { ( __slice_ends_with ( string_bytes str ) ( slice_of_str suffix ) ) }

/// Whether `needle` occurs in `str`.
///     ( string_contains ( string_from `hello` ) `ll` )  // => T
@ string_contains String str s needle → b { >= ( __slice_find ( string_bytes str ) ( slice_of_str needle ) 0 ) 0 }

/// The index of the first `needle`. An empty one is at 0.
///     ( string_index_of ( string_from `hello` ) `l` )  // => T 2
@ string_index_of String str s needle → ?i { ( __found ( __slice_find ( string_bytes str ) ( slice_of_str needle ) 0 ) ) }

// An index, or none for a negative one.
inline @ __found i index → ?i { ? >= index 0 @ ?i { T index } @ ?i { F } }

/// How often `needle` occurs without overlapping; 0 for an empty one.
///     ( string_count ( string_from `aaaaa` ) `aa` )  // => 2
@ string_count String str s needle → i {
    : ( Slice u ) wanted ( slice_of_str needle )
    ? ( slice_is_empty [u] wanted ) { ^ 0 } {}
    : ~ i count 0
    : ~ i at ( __slice_find ( string_bytes str ) wanted 0 )
    ~ >= at 0 {
        = count + count 1
        = at ( __slice_find ( string_bytes str ) wanted + at ( slice_len [u] wanted ) )
    }
    count
}

/// `a` followed by `b`.
///     ( string_concat ( string_from `a` ) ( string_from `b` ) )  // => `ab`
@ string_concat String a String b → String {
    : String joined ( string_with_cap + ( string_len a ) ( string_len b ) )
    ( string_append joined a )
    ( string_append joined b )
    joined
}

/// A copy of `len` bytes from `from`. Both are clamped.
///     ( string_substr ( string_from `hello` ) 3 99 )  // => `lo`
@ string_substr String str i from i len → String {
    : i start ( __clamp from 0 ( string_len str ) )
    ( __string_of ( slice_window [u] ( string_bytes str ) start ( __clamp len 0 - ( string_len str ) start ) ) )
}

// A copy in which the 26 letters from `first` have their case flipped.
unsafe @ __string_flip_case String str u first → String {
    : i length ( string_len str )
    : *u from ( string_data str )
    : *__Buffer buffer ( __string_blank length length )
    : *u to . buffer data
    : ~ i k 0
    ~ < k length {
        : u byte . from k
        = . to k ? < - byte first 26 ^^ byte 32 byte
        = k + k 1
    }
    @ String { # s buffer }
}

/// A copy with the ASCII letters in lower case.
///     ( string_to_lower ( string_from `ÄbC@[` ) )  // => `Äbc@[`
@ string_to_lower String str → String { ( __string_flip_case str 65 ) }

/// A copy with the ASCII letters in upper case.
///     ( string_to_upper ( string_from `az{` ) )  // => `AZ{`
@ string_to_upper String str → String { ( __string_flip_case str 97 ) }

/// A copy with the bytes reversed.
///     ( string_reverse ( string_from `abc` ) )  // => `cba`
unsafe @ string_reverse String str → String {
    : String copy ( string_clone str )
    ( __reverse_elements [u] ( string_data copy ) ( string_len copy ) )
    copy
}

/// `str` repeated; empty unless `times` is positive.
///     ( string_repeat ( string_from `ab` ) 3 )  // => `ababab`
unsafe @ string_repeat String str i times → String {
    : i total ( alloc_size ( string_len str ) ( __max times 0 ) )
    : String repeated ( string_with_cap total )
    ? > total 0 { ( string_append repeated str ) } {}
    : *__Buffer buffer . repeated ctl
    ~ < . buffer length total { ( string_push_bytes repeated . buffer data ( __min . buffer length - total . buffer length ) ) }
    repeated
}

@ __slice_trim_start ( Slice u ) bytes → ( Slice u ) {
    : ~ i start 0
    ~ ( is_space ( slice_byte bytes start ) ) { = start + start 1 }
    ( __slice_from bytes start )
}

@ __slice_trim_end ( Slice u ) bytes → ( Slice u ) {
    : ~ i end ( slice_len [u] bytes )
    ~ ( is_space ( slice_byte bytes - end 1 ) ) { = end - end 1 }
    ( slice_prefix [u] bytes end )
}

/// A copy without whitespace at either end.
///     ( string_trim ( string_from ` a b\n` ) )  // => `a b`
@ string_trim String str → String { ( __string_of ( __slice_trim_end ( __slice_trim_start ( string_bytes str ) ) ) ) }

/// A copy without leading whitespace.
///     ( string_trim_start ( string_from ` a ` ) )  // => `a `
@ string_trim_start String str → String { ( __string_of ( __slice_trim_start ( string_bytes str ) ) ) }

/// A copy without trailing whitespace.
///     ( string_trim_end ( string_from ` a ` ) )  // => ` a`
@ string_trim_end String str → String { ( __string_of ( __slice_trim_end ( string_bytes str ) ) ) }

/// The pieces between separators, empty ones included. An empty `sep` gives the whole string.
///     ( string_split ( string_from `a,,b,` ) `,` )  // => [`a` `` `b` ``]
@ string_split String str s sep → ( Vec String ) { ( __split ( string_bytes str ) ( slice_of_str sep ) ) }

@ __split ( Slice u ) text ( Slice u ) separator → ( Vec String ) {
    : ( Vec String ) pieces ( vec_new [String] )
    : ~ i start 0
    ~ ! ( slice_is_empty [u] separator ) {
        : i end ( __slice_find text separator start )
        ? < end 0 { break } {}
        ( vec_push [String] pieces ( __string_of ( __slice_range text start end ) ) )
        = start + end ( slice_len [u] separator )
    }
    ( vec_push [String] pieces ( __string_of ( __slice_from text start ) ) )
    pieces
}

/// The parts with `sep` between them.
///     ( string_join ( string_split ( string_from `a b` ) ` ` ) `, ` )  // => `a, b`
@ string_join ( Vec String ) parts s sep → String {
    : ( Slice u ) separator ( slice_of_str sep )
    : ~ i total 0
    ~ part parts { = total + total + ( string_len part ) ( slice_len [u] separator ) }
    : String joined ( string_with_cap total )
    ~ part parts {
        ( string_append joined part )
        ( __string_push joined separator )
    }
    ( __string_truncate joined - total ( slice_len [u] separator ) )
    joined
}

/// A copy with every `from` replaced by `to`. An empty `from` replaces nothing.
///     ( string_replace ( string_from `a-b-c` ) `-` `+-` )  // => `a+-b+-c`
@ string_replace String str s from s to → String {
    : ( Slice u ) text ( string_bytes str )
    : ( Slice u ) old ( slice_of_str from )
    : ( Slice u ) new ( slice_of_str to )
    : String replaced ( string_with_cap ( string_len str ) )
    : ~ i start 0
    ~ ! ( slice_is_empty [u] old ) {
        : i end ( __slice_find text old start )
        ? < end 0 { break } {}
        ( __string_push replaced ( __slice_range text start end ) )
        ( __string_push replaced new )
        = start + end ( slice_len [u] old )
    }
    ( __string_push replaced ( __slice_from text start ) )
    replaced
}

/// The whole string as an integer: an optional sign, then only digits.
///     ( string_to_int ( string_from `-42` ) )  // => T -42
///     ( string_to_int ( string_from `9223372036854775808` ) )  // => F Overflow
///     ( string_to_int ( string_from `+` ) )  // => F Empty
@ string_to_int String str → !i ParseErr { ( __parse_int ( string_bytes str ) ) }

/// The whole string as a float written in digits.
///     ( string_to_float ( string_from `.5e1` ) )  // => T 5
///     ( string_to_float ( string_from `inf` ) )  // => F
@ string_to_float String str → ?f { ( __parse_float ( string_bytes str ) ) }

& `c` @ __nurl_format_int i n * u out → i

& `c` @ __nurl_format_float f x * u out → i
