// Functions on raw text, and on the bytes of numbers. Part of `core/string`.

$ `stdlib/core/errors.nu`
$ `stdlib/core/slice.nu`
$ `stdlib/core/char.nu`

/// The length in bytes.
///     ( nurl_str_len `abc` )  // => 3
@ nurl_str_len s str → i { ( strlen str ) }

/// 1 if the texts are equal, else 0.
///     ( nurl_str_eq `a` `a` )  // => 1
@ nurl_str_eq s a s b → i { # i == ( strcmp a b ) 0 }

/// -1, 0 or 1 in byte order.
///     ( nurl_str_cmp `a` `z` )  // => -1
@ nurl_str_cmp s a s b → i { ( __sign ( strcmp a b ) ) }

/// 1 if `str` starts with `prefix`, else 0.
///     ( nurl_str_starts `hello` `he` )  // => 1
@ nurl_str_starts s str s prefix → i { # i == ( strncmp str prefix ( strlen prefix ) ) 0 }

/// 1 if `str` ends with `suffix`, else 0.
///     ( nurl_str_ends `lo` `hello` )  // => 0
@ nurl_str_ends s str s suffix → i { # i ( __slice_ends_with ( slice_of_str str ) ( slice_of_str suffix ) ) }

/// The index of the first `needle`, or -1.
///     ( nurl_str_find `hello` `l` )  // => 2
@ nurl_str_find s haystack s needle → i { ( nurl_str_find_from haystack 0 needle ) }

/// The index of the first `needle` at or after `from`; -1 without one, or if `from` is outside the text.
///     ( nurl_str_find_from `hello` 3 `l` )  // => 3
///     ( nurl_str_find_from `hello` 6 `` )  // => -1
unsafe @ nurl_str_find_from s haystack i from s needle → i {
    ? | < from 0 < ( strnlen haystack from ) from { ^ -1 } {}
    : *u start ( __chars haystack )
    : *u found ( __c_strstr ( __offset start from ) ( __chars needle ) )
    ? == found 0 -1 - # i found # i start
}

/// A byte; 0 when out of range. It measures the text up to `idx`, so a loop is better off with a Slice.
///     ( nurl_str_get `abc` 1 )  // => 98
unsafe @ nurl_str_get s str i idx → i { ? & >= idx 0 == ( strnlen str idx ) idx # i . ( __chars str ) idx 0 }

/// The two texts joined.
///     ( nurl_str_cat `a` `b` )  // => `ab`
@ nurl_str_cat s a s b → s { ( nurl_str_cat4 a b `` `` ) }

/// The three texts joined.
///     ( nurl_str_cat3 `a` `b` `c` )  // => `abc`
@ nurl_str_cat3 s a s b s c → s { ( nurl_str_cat4 a b c `` ) }

/// The four texts joined.
///     ( nurl_str_cat4 `a` `b` `c` `d` )  // => `abcd`
unsafe @ nurl_str_cat4 s a s b s c s d → s {
    : i a_end ( strlen a )
    : i b_end + a_end ( strlen b )
    : i c_end + b_end ( strlen c )
    : i d_end + c_end ( strlen d )
    : *u text ( __allocate + d_end 1 )
    ( nurl_memcpy text a a_end )
    ( nurl_memcpy ( __offset text a_end ) b - b_end a_end )
    ( nurl_memcpy ( __offset text b_end ) c - c_end b_end )
    ( nurl_memcpy ( __offset text c_end ) d - d_end c_end )
    = . text d_end 0
    ( __nurl_own_text text )
}

/// A copy of `n` bytes from `start`. Both are clamped.
///     ( nurl_str_slice `hello` 3 99 )  // => `lo`
unsafe @ nurl_str_slice s str i start i n → s {
    : *u from ( __offset ( __chars str ) ( strnlen str ( __max start 0 ) ) )
    ( nurl_strdup_n from ( strnlen from ( __max n 0 ) ) )
}

/// The integer that starts the text, as `atoll` reads it; 0 without one.
///     ( nurl_str_to_int `-12x` )  // => -12
@ nurl_str_to_int s str → i { ( atoll str ) }

/// The float that starts the text, after spaces, tabs and line ends; 0.0 without one.
///     ( nurl_str_to_float ` 1.5e2x` )  // => 150
@ nurl_str_to_float s str → f {
    : ( Slice u ) text ( slice_of_str str )
    : ~ i at 0
    ~ ( __is_blank ( slice_byte text at ) ) { = at + at 1 }
    ( slice_parse_float ( __slice_from text at ) )
}

// A space, tab, line feed or carriage return.
inline @ __is_blank i c → b { | | == c 32 == c 10 | == c 13 == c 9 }

// 1 if the byte at `at` is a sign, else 0.
@ __sign_width ( Slice u ) text i at → i { # i | == ( slice_byte text at ) 45 == ( slice_byte text at ) 43 }

/// The integer that starts the bytes, wrapping; 0 without one.
///     ( slice_parse_int ( slice_of_str `-42,7` ) )  // => -42
@ slice_parse_int ( Slice u ) b → i {
    : ~ i at ( __sign_width b 0 )
    : ~ i value 0
    ~ ( is_digit ( slice_byte b at ) ) {
        = value + * value 10 - ( slice_byte b at ) 48
        = at + at 1
    }
    ? == ( slice_byte b 0 ) 45 - 0 value value
}

/// The float that starts the bytes; 0.0 without one.
///     ( slice_parse_float ( slice_of_str `0.25,7` ) )  // => 0.25
unsafe @ slice_parse_float ( Slice u ) b → f { ( nurl_fast_atof . b data . b len ) }

// All of `text` as an integer.
@ __parse_int ( Slice u ) text → !i ParseErr {
    : ~ i at ( __sign_width text 0 )
    ? == at ( slice_len [u] text ) { ^ @ !i ParseErr { F Empty } } {}
    : b negative == ( slice_byte text 0 ) 45
    : u64 limit + 0x7fffffffffffffff # i negative
    : ~ u64 magnitude 0
    : ~ b overflowed F
    ~ < at ( slice_len [u] text ) {
        : u64 digit - ( slice_byte text at ) 48
        ? > digit 9 { ^ @ !i ParseErr { F BadFormat } } {}
        = overflowed | overflowed | > magnitude 922337203685477580 > + * magnitude 10 digit limit
        = magnitude + * magnitude 10 digit
        = at + at 1
    }
    ? overflowed { ^ @ !i ParseErr { F Overflow } } {}
    @ !i ParseErr { T ? negative - 0 magnitude magnitude }
}

: _FloatScan { i consumed i out_of_range }

unsafe @ __scan_float ( Slice u ) text inout _FloatScan scan → f {
    ( nurl_fast_atof_ex . text data . text len # *u ( mem_addr scan ) )
}

// All of `text` as a float written in digits.
@ __parse_float ( Slice u ) text → ?f {
    ? ( is_alpha ( slice_byte text ( __sign_width text 0 ) ) ) { ^ @ ?f { F } } {}
    : ~ _FloatScan scan @ _FloatScan {}
    : f value ( __scan_float text scan )
    ? & > . scan consumed 0 == . scan consumed ( slice_len [u] text ) @ ?f { T value } @ ?f { F }
}

/// A byte of the `len` at `str`; 0 when out of range.
///     ( nurl_str_at `abc` 2 2 )  // => 0
unsafe @ nurl_str_at * u str i len i idx → i { ( slice_byte ( slice_from_raw [u] str len ) idx ) }

/// `slice_parse_int` of the `len` bytes at `p`.
///     ( nurl_parse_int_range `123` 2 )  // => 12
unsafe @ nurl_parse_int_range * u p i len → i { ( slice_parse_int ( slice_from_raw [u] p len ) ) }

/// `slice_parse_float` of the `len` bytes at `p`.
///     ( nurl_parse_float_range `1.25` 3 )  // => 1.2
unsafe @ nurl_parse_float_range * u p i len → f { ( nurl_fast_atof p len ) }

/// -1, 0 or 1 in byte order. A prefix sorts first.
///     ( nurl_memcmp_lex `abc` 3 `abd` 2 )  // => 1
unsafe @ nurl_memcmp_lex * u a i la * u b i lb → i {
    ( slice_bytes_cmp ( slice_from_raw [u] a la ) ( slice_from_raw [u] b lb ) )
}

/// The offset of `needle` in `hay`, or -1.
///     ( nurl_memmem_range `abc` 2 `c` 1 )  // => -1
unsafe @ nurl_memmem_range * u hay i hlen * u needle i nlen → i { ( nurl_byte_substr hay hlen needle nlen ) }

& `c` @ __nurl_own_text * u block → sink s
