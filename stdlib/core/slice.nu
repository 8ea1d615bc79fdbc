// A view of elements that something else owns.

$ `stdlib/core/vec.nu`

/// A run of elements. It owns nothing, and ends when its source may move.
: Slice [A] { * A data i len }

/// A view of all of `v`.
///     : ( Vec i ) xs ( vec_iota 0 3 )
///     ( slice_len [i] ( slice_from_vec [i] xs ) )  // => 3
unsafe @ slice_from_vec [A] ( Vec A ) v → ( Slice A ) {
    : *__Buffer buffer . v ctl
    ( __view_of v @ ( Slice A ) { # *A . buffer data . buffer length } )
}

/// A view of nothing.
///     ( slice_is_empty [i] ( slice_empty [i] ) )  // => T
unsafe @ slice_empty [A] → ( Slice A ) { @ ( Slice A ) { # *A 0 0 } }

/// A view of the bytes of `text`.
///     ( slice_len [u] ( slice_of_str `abc` ) )  // => 3
unsafe @ slice_of_str s text → ( Slice u ) { ( __view_of text @ ( Slice u ) { ( __chars text ) ( strlen text ) } ) }

/// A view of `len` elements at `data`.
unsafe @ slice_from_raw [A] * A data i len → ( Slice A ) { @ ( Slice A ) { data ( __max len 0 ) } }

/// The address of the first element.
unsafe @ slice_data [A] ( Slice A ) s → *A { ( __view_of s . s data ) }

/// The number of elements.
unsafe @ slice_len [A] ( Slice A ) s → i { . s len }

/// Whether there are no elements.
unsafe @ slice_is_empty [A] ( Slice A ) s → b { == . s len 0 }

/// Lends an element; none when out of range.
///     ( slice_get [u] ( slice_of_str `abc` ) 1 )  // => T 98
unsafe @ slice_get [A] ( Slice A ) s i idx → ?A {
    ? >= # u64 idx . s len { ^ @ ?A { F } } {}
    : *A data . s data
    @ ?A { T ( __element_of s . data idx ) }
}

/// Lends the first element.
///     ( slice_first [u] ( slice_of_str `` ) )  // => F
@ slice_first [A] ( Slice A ) s → ?A { ( slice_get [A] s 0 ) }

/// Lends the last element.
///     ( slice_last [u] ( slice_of_str `abc` ) )  // => T 99
@ slice_last [A] ( Slice A ) s → ?A { ( slice_get [A] s - ( slice_len [A] s ) 1 ) }

/// Lends an element; panics when out of range.
///     ( slice_at [u] ( slice_of_str `abc` ) 0 )  // => 97
unsafe @ slice_at [A] ( Slice A ) s i idx → A {
    ? >= # u64 idx . s len { ( __panic_slice_index idx . s len ) } {}
    : *A data . s data
    ( __element_of s . data idx )
}

/// Overwrites an element and drops the old one; panics when out of range.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( slice_put [i] ( slice_from_vec [i] xs ) 1 9 )
///     xs  // => [0 9 2]
unsafe @ slice_put [A] ( Slice A ) s i idx A x → v {
    ( __replaces [A] s )
    ? >= # u64 idx . s len { ( __panic_slice_index idx . s len ) } {}
    : *A data . s data
    : A old ( __taken_from s . data idx )
    = . data idx ( __stored_in s x )
}

@ __check_slice_index i index i length s at → v {
    ? >= # u64 index length { ( __panic_at `index out of bounds: the index is # but the slice length is #` index length at ) } {}
}

/// `slice_at`, whose panic names the place `at`.
///     ( slice_at_loc [u] ( slice_of_str `abc` ) 0 `a.nu:1:1` )  // => 97
@ slice_at_loc [A] ( Slice A ) s i idx s at → A {
    ( __check_slice_index idx ( slice_len [A] s ) at )
    ( slice_at [A] s idx )
}

/// `slice_put`, whose panic names the place `at`.
///     : ( Vec i ) xs ( vec_iota 0 2 ) ( slice_put_loc [i] ( slice_from_vec [i] xs ) 0 9 `a.nu:1:1` )
///     xs  // => [9 1]
@ slice_put_loc [A] ( Slice A ) s i idx A x s at → v {
    ( __check_slice_index idx ( slice_len [A] s ) at )
    ( slice_put [A] s idx x )
}

/// The elements from `from` up to `to`. Both are clamped; none if `from` is then past `to`.
///     ( slice_sub [u] ( slice_of_str `hello` ) 1 99 )  // => T `ello`
@ slice_sub [A] ( Slice A ) s i from i to → ?( Slice A ) {
    : i start ( __clamp from 0 ( slice_len [A] s ) )
    : i end ( __clamp to 0 ( slice_len [A] s ) )
    ? > start end { ^ @ ?( Slice A ) { F } } {}
    @ ?( Slice A ) { T ( slice_window [A] s start - end start ) }
}

/// The first `n` elements; panics unless there are that many.
///     ( slice_prefix [u] ( slice_of_str `hello` ) 2 )  // => `he`
@ slice_prefix [A] ( Slice A ) s i n → ( Slice A ) { ( slice_window [A] s 0 n ) }

inline @ __check_window i from i count i length → v {
    ? | > # u64 from length > # u64 count - length from { ( __panic_window from count length ) } {}
}

@ __panic_window i from i count i length → v {
    ? > # u64 from length { ( __panic_slice_index from length ) } {}
    ( __panic_with `range out of bounds: it has # elements but the slice has # from its start` count - length from )
}

/// The `n` elements from `from`; panics unless they fit.
///     ( slice_window [u] ( slice_of_str `hello` ) 1 3 )  // => `ell`
unsafe @ slice_window [A] ( Slice A ) s i from i n → ( Slice A ) {
    ( __check_window from n . s len )
    ( __view_of s @ ( Slice A ) { # *A ( __offset . s data * from Z A ) n } )
}

/// Copies of the elements.
///     ( slice_to_vec [u] ( slice_of_str `ab` ) )  // => [97 98]
@ slice_to_vec [A] ( Slice A ) s → ( Vec A ) {
    : ( Vec A ) copy ( vec_with_cap [A] ( slice_len [A] s ) )
    : ~ i k 0
    ~ < k ( slice_len [A] s ) {
        ( vec_push [A] copy ( slice_at [A] s k ) )
        = k + k 1
    }
    copy
}

/// Copies as many elements as both have, and gives that count. The two may overlap.
///     : ( Vec u ) bytes ( vec_zeroed [u] 3 )
///     ( slice_copy [u] ( slice_from_vec [u] bytes ) ( slice_of_str `ab` ) )  // => 2
///     bytes  // => [97 98 0]
unsafe @ slice_copy [A] ( Slice A ) dst ( Slice A ) src → i {
    : i count ( __min . dst len . src len )
    : b backward > # u64 . dst data # u64 . src data
    : ~ i k 0
    ~ < k count {
        : i at ? backward - - count 1 k k
        ( slice_put [A] dst at ( slice_at [A] src at ) )
        = k + k 1
    }
    count
}

/// Copies `n` elements from `from` to `to` within `s`; panics unless both ranges fit.
///     : ( Vec i ) xs ( vec_iota 0 5 ) ( slice_move [i] ( slice_from_vec [i] xs ) 0 1 3 )
///     xs  // => [0 0 1 2 4]
@ slice_move [A] ( Slice A ) s i from i to i n → v {
    ( slice_copy [A] ( slice_window [A] s to n ) ( slice_window [A] s from n ) )
}

/// A byte; 0 when out of range.
///     ( slice_byte ( slice_of_str `a` ) 1 )  // => 0
unsafe @ slice_byte ( Slice u ) s i idx → i { ? < # u64 idx . s len # i . . s data idx 0 }

/// Whether both hold the same bytes.
///     ( slice_bytes_eq ( slice_of_str `ab` ) ( slice_of_str `ab` ) )  // => T
unsafe @ slice_bytes_eq ( Slice u ) a ( Slice u ) b → b {
    : i n . a len
    ? != n . b len { ^ F } {}
    ? > n 8 { ^ == ( memcmp . a data . b data n ) 0 } {}
    ? == n 0 { ^ T } {}
    // Overlapping reads cover a short text without a call: a `memcmp` of a fixed size is inlined.
    : *u x . a data
    : *u y . b data
    ? < n 4 { ^ == 0 | | ^^ . x 0 . y 0 ^^ . x >> n 1 . y >> n 1 ^^ . x - n 1 . y - n 1 } {}
    & == 0 ( memcmp x y 4 ) == 0 ( memcmp ( __offset x - n 4 ) ( __offset y - n 4 ) 4 )
}

/// -1, 0 or 1 in byte order. A prefix sorts first.
///     ( slice_bytes_cmp ( slice_of_str `az one word` ) ( slice_of_str `äa one word` ) )  // => -1
///     ( slice_bytes_cmp ( slice_of_str `one word b` ) ( slice_of_str `one word a` ) )  // => 1
///     ( slice_bytes_cmp ( slice_of_str `ab` ) ( slice_of_str `abc` ) )  // => -1
unsafe @ slice_bytes_cmp ( Slice u ) a ( Slice u ) b → i {
    : i common ( __min . a len . b len )
    // Most texts differ in their first word, which spares the call.
    ? >= common 8 {
        : u64 left ( __bits `bswap` ( __slice_word a 0 8 ) )
        : u64 right ( __bits `bswap` ( __slice_word b 0 8 ) )
        ? != left right { ^ ? < left right -1 1 } {}
    } {}
    : i order ? > common 0 # i ( memcmp . a data . b data common ) 0
    ( __sign ? != order 0 order - . a len . b len )
}

inline @ __sign i n → i { - # i > n 0 # i < n 0 }

// The offset of the first `needle` at or after `from`, which is within `hay`, or -1.
unsafe @ __slice_find ( Slice u ) hay ( Slice u ) needle i from → i {
    : i offset ( nurl_byte_substr ( __offset . hay data from ) - . hay len from . needle data . needle len )
    ? < offset 0 -1 + from offset
}

// The offset of the first `byte` at or after `from`, or the length.
unsafe @ __slice_find_byte ( Slice u ) hay i byte i from → i {
    ? >= # u64 from . hay len { ^ . hay len } {}
    : *u found ( __c_memchr ( __offset . hay data from ) byte - . hay len from )
    ? == found 0 . hay len - # i found # i . hay data
}

@ __slice_range ( Slice u ) bytes i from i to → ( Slice u ) { ( slice_window [u] bytes from - to from ) }

@ __slice_from ( Slice u ) bytes i from → ( Slice u ) { ( __slice_range bytes from ( slice_len [u] bytes ) ) }

@ __slice_starts_with ( Slice u ) bytes ( Slice u ) prefix → b {
    : i count ( slice_len [u] prefix )
    & <= count ( slice_len [u] bytes ) ( slice_bytes_eq ( slice_prefix [u] bytes count ) prefix )
}

@ __slice_ends_with ( Slice u ) bytes ( Slice u ) suffix → b {
    : i start - ( slice_len [u] bytes ) ( slice_len [u] suffix )
    & >= start 0 ( slice_bytes_eq ( __slice_from bytes start ) suffix )
}

// A copy works at any alignment, and the optimiser makes it one load. Every target is little-endian.
inline unsafe @ __slice_word ( Slice u ) s i off i width → i {
    ( __check_window off width . s len )
    : ~ i word 0
    ( memcpy ( __address_of [i] word ) ( __offset . s data off ) width )
    word
}

inline unsafe @ __slice_put_word ( Slice u ) s i off i x i width → v {
    ( __replaces [u] s )
    ( __check_window off width . s len )
    : ~ i word x
    ( memcpy ( __offset . s data off ) ( __address_of [i] word ) width )
}

/// The little-endian 16-bit word at `off`; panics if it does not fit.
///     ( slice_u16_le ( slice_of_str `xAB` ) 1 )  // => 16961
@ slice_u16_le ( Slice u ) s i off → i { ( __slice_word s off 2 ) }

/// The little-endian 32-bit word at `off`; panics if it does not fit.
///     == ( slice_u32_le ( slice_of_str `ABCD` ) 0 ) 0x44434241  // => T
@ slice_u32_le ( Slice u ) s i off → i { ( __slice_word s off 4 ) }

/// The little-endian 64-bit word at `off`; panics if it does not fit.
///     == ( slice_u64_le ( slice_of_str `ABCDEFGH` ) 0 ) 0x4847464544434241  // => T
@ slice_u64_le ( Slice u ) s i off → i { ( __slice_word s off 8 ) }

/// Stores the low 16 bits of `x` at `off`; panics if they do not fit.
///     : ( Vec u ) bytes ( vec_zeroed [u] 3 ) ( slice_put_u16_le ( slice_from_vec [u] bytes ) 1 0x0102 )
///     bytes  // => [0 2 1]
@ slice_put_u16_le ( Slice u ) s i off i x → v { ( __slice_put_word s off x 2 ) }

/// Stores the low 32 bits of `x` at `off`; panics if they do not fit.
///     : ( Vec u ) bytes ( vec_zeroed [u] 5 ) ( slice_put_u32_le ( slice_from_vec [u] bytes ) 0 -1 )
///     bytes  // => [255 255 255 255 0]
@ slice_put_u32_le ( Slice u ) s i off i x → v { ( __slice_put_word s off x 4 ) }

/// Stores `x` at `off`; panics if it does not fit.
///     : ( Vec u ) bytes ( vec_zeroed [u] 8 ) ( slice_put_u64_le ( slice_from_vec [u] bytes ) 0 0x0100000000000002 )
///     bytes  // => [2 0 0 0 0 0 0 1]
@ slice_put_u64_le ( Slice u ) s i off i x → v { ( __slice_put_word s off x 8 ) }
