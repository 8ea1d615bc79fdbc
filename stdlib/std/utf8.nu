// UTF-8 text as code points. Overlong forms and surrogates are invalid.

$ `stdlib/core/string.nu`

/// A decoded code point, its width in bytes, and 1 if it was valid.
: Utf8Dec { i cp i width i ok }

/// What stands for invalid input.
: i UTF8_REPLACEMENT 0xfffd
/// The highest code point.
: i UTF8_MAX 0x10ffff

inline @ __is_scalar i cp → b { & ( __is_between cp 0 UTF8_MAX ) ! ( __is_between cp 0xd800 0xdfff ) }

inline @ __utf8_width i cp → i { ? < cp 0x80 1 ? < cp 0x800 2 ? < cp 0x10000 3 4 }

@ __utf8_at ( Slice u ) text i pos → Utf8Dec {
    ? >= # u64 pos ( slice_len [u] text ) { ^ @ Utf8Dec { 0 0 0 } } {}
    : i lead ( slice_byte text pos )
    ? < lead 0x80 { ^ @ Utf8Dec { lead 1 1 } } {}
    : i width ( __bits `clz` # u ~ lead )
    : ~ b valid ( __is_between width 2 4 )
    : ~ i cp & lead >> 0x7f width
    : ~ i k 1
    ~ & valid < k width {
        : i byte ( slice_byte text + pos k )
        = valid == & byte 0xc0 0x80
        = cp | << cp 6 & byte 0x3f
        = k + k 1
    }
    ? & valid & ( __is_scalar cp ) == ( __utf8_width cp ) width @ Utf8Dec { cp width 1 } @ Utf8Dec { UTF8_REPLACEMENT 1 0 }
}

/// The code point at byte `pos`. Invalid input gives U+FFFD of width 1, and the end gives width 0.
/// It measures the text up to `pos`, so a loop is better off with `utf8_codepoints`.
///     . ( utf8_decode `a€` 1 ) cp  // => 8364
///     . ( utf8_decode `a€` 2 ) ok  // => 0
unsafe @ utf8_decode s str i pos → Utf8Dec { ( utf8_decode_n str ( strnlen str ( __max + pos 4 0 ) ) pos ) }

/// `utf8_decode` within the first `n` bytes of `str`, which must have that many.
///     . ( utf8_decode_n `€` 2 0 ) cp  // => 65533
raw @ utf8_decode_n s str i n i pos → Utf8Dec { ( __utf8_at ( slice_from_raw [u] ( __chars str ) n ) pos ) }

/// Whether all of `str` is valid.
///     ( utf8_valid `häj` )  // => T
@ utf8_valid s str → b { >= ( utf8_len str ) 0 }

/// The number of code points; -1 if `str` is invalid.
///     ( utf8_len `häj €` )  // => 5
@ utf8_len s str → i {
    : ( Slice u ) text ( slice_of_str str )
    : ~ i count 0
    : ~ i at 0
    ~ < at ( slice_len [u] text ) {
        ? & <= + at 8 ( slice_len [u] text ) == & ( slice_u64_le text at ) 0x8080808080808080 0 {
            = at + at 8
            = count + count 8
            continue
        } {}
        : Utf8Dec next ( __utf8_at text at )
        ? == . next ok 0 { ^ -1 } {}
        = at + at . next width
        = count + count 1
    }
    count
}

// The offset `count` code points after `from`; -1 past the end.
@ __utf8_skip ( Slice u ) text i from i count → i {
    : ~ i at from
    : ~ i left count
    ~ & > left 0 < at ( slice_len [u] text ) {
        = at + at . ( __utf8_at text at ) width
        = left - left 1
    }
    ? == left 0 at -1
}

/// Code point number `n`.
///     ( utf8_nth `häj` 2 )  // => T 106
@ utf8_nth s str i n → ?i {
    : Utf8Dec found ( __utf8_at ( slice_of_str str ) ( utf8_byte_offset str n ) )
    ( __found ? > . found width 0 . found cp -1 )
}

/// Where code point number `n` starts; -1 past the end.
///     ( utf8_byte_offset `häj` 3 )  // => 4
@ utf8_byte_offset s str i n → i { ( __utf8_skip ( slice_of_str str ) 0 n ) }

/// `count` code points from number `from`. Both are clamped.
///     ( utf8_substr `häj €` 1 2 )  // => `äj`
@ utf8_substr s str i from i count → String {
    : ( Slice u ) text ( slice_of_str str )
    : i start ( __utf8_skip text 0 ( __max from 0 ) )
    ? < start 0 { ^ ( string_new ) } {}
    : i end ( __utf8_skip text start ( __max count 0 ) )
    ( __string_of ( __slice_range text start ? < end 0 ( slice_len [u] text ) end ) )
}

/// The code points in reverse order.
///     ( utf8_reverse `hä€` )  // => `€äh`
@ utf8_reverse s str → String {
    : ( Vec i ) points ( utf8_codepoints str )
    ( vec_reverse [i] points )
    ( utf8_from_codepoints points )
}

/// Appends a code point. An invalid one becomes U+FFFD.
unsafe @ utf8_push_cp String out i cp → v {
    ? ( __is_between cp 0 0x7f ) { ^ ( string_push_char out cp ) } {}
    : i scalar ? ( __is_scalar cp ) cp UTF8_REPLACEMENT
    : i width ( __utf8_width scalar )
    // The four-byte form, first byte lowest. A shorter one is its end, with the lead's marks added.
    : i sextets | | >> scalar 18 & >> scalar 4 0x3f00 | & << scalar 10 0x3f0000 & << scalar 24 0x3f000000
    : i bytes | >> | sextets 0x80808080 * - 4 width 8 & >> 0xff00 width 0xff
    ( slice_put_u32_le ( slice_from_raw [u] ( string_reserve_at out 4 ) 4 ) 0 bytes )
    ( __string_end_at . out ctl + ( string_len out ) width )
}

/// One code point as text.
///     ( utf8_encode_cp 0x1f600 )  // => `😀`
@ utf8_encode_cp i cp → String {
    : String text ( string_new )
    ( utf8_push_cp text cp )
    text
}

/// The code points, with U+FFFD for each invalid byte.
///     ( utf8_codepoints `aä` )  // => [97 228]
@ utf8_codepoints s str → ( Vec i ) {
    : ( Slice u ) text ( slice_of_str str )
    : ( Vec i ) points ( vec_new [i] )
    : ~ i at 0
    ~ < at ( slice_len [u] text ) {
        : Utf8Dec next ( __utf8_at text at )
        ( vec_push [i] points . next cp )
        = at + at . next width
    }
    points
}

/// Code points as text.
///     ( utf8_from_codepoints ( vec_iota 228 230 ) )  // => `äå`
@ utf8_from_codepoints ( Vec i ) cps → String {
    : String text ( string_with_cap ( vec_len [i] cps ) )
    ~ cp cps { ( utf8_push_cp text cp ) }
    text
}

// 3 if `text` starts with a byte order mark, else 0.
@ __bom_width ( Slice u ) text → i { ? == . ( __utf8_at text 0 ) cp 0xfeff 3 0 }
