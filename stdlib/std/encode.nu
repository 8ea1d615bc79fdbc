// Hexadecimal, base64 and base32 (RFC 4648). The decoders skip whitespace and need no padding.

$ `stdlib/std/bytes.nu`

: s __BASE64 `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/`
: s __BASE64_URL `ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_`
: s __BASE32 `ABCDEFGHIJKLMNOPQRSTUVWXYZ234567`

// `width` bits to a digit, and `group` bytes to a whole number of digits.
inline unsafe @ __encode ( Slice u ) bytes * u alphabet i width i group b padded → String {
    : i digits / * group 8 width
    : i groups / + . bytes len - group 1 group
    : String text ( string_with_cap * groups digits )
    : *u out ( string_reserve_at text * groups digits )
    : ~ i k 0
    ~ < k groups {
        : i start * k group
        : ~ i bits 0
        ? <= + start 8 . bytes len { = bits ( __bits `bswap` ( __slice_word bytes start 8 ) ) } {
            = bits ( __bits `bswap` ( __slice_word bytes start - . bytes len start ) )
        }
        : ~ i digit 0
        ~ < digit digits {
            = . out + * k digits digit . alphabet & >> bits - 64 * + digit 1 width - << 1 width 1
            = digit + digit 1
        }
        = k + k 1
    }
    ( string_commit text / + * . bytes len 8 - width 1 width )
    ~ & padded != % ( string_len text ) digits 0 { ( string_push_char text 61 ) }
    text
}

unsafe @ __base64 ( Slice u ) bytes b for_url → String { ( __encode bytes ? for_url __BASE64_URL __BASE64 6 3 ! for_url ) }

unsafe @ __base32 ( Slice u ) bytes → String { ( __encode bytes __BASE32 5 5 T ) }

// One more than the value of each byte as a digit, or 0. Base32 takes either case.
@ __digit_values s alphabet → ( Vec u ) {
    : ( Slice u ) digits ( slice_of_str alphabet )
    : ( Vec u ) values ( vec_zeroed [u] 256 )
    : ~ i k ( slice_len [u] digits )
    ~ > k 0 {
        ( vec_put [u] values ( slice_byte digits - k 1 ) k )
        ? == ( slice_len [u] digits ) 32 { ( vec_put [u] values ( to_lower_ascii ( slice_byte digits - k 1 ) ) k ) } {}
        = k - k 1
    }
    values
}

// Decodes eight digits at a time, which make `width` bytes, up to the first other byte. Gives the offset reached.
inline unsafe @ __decode_run ( Slice u ) text i from ( Vec u ) values i width ( Vec u ) bytes → i {
    : ( Slice u ) table ( slice_prefix [u] ( __view values ) 256 )
    : ~ i at from
    ~ <= + at 8 ( slice_len [u] text ) {
        : ( Slice u ) digits ( slice_window [u] text at 8 )
        : ~ i bits 0
        : ~ i k 0
        ~ < k 8 {
            = bits | << bits width - ( slice_byte table ( slice_byte digits k ) ) 1
            = k + k 1
        }
        ? < bits 0 { break } {}
        ( slice_put_u64_le ( slice_from_raw [u] ( __vec_spare bytes 8 ) 8 ) 0 ( __bits `bswap` << bits - 64 * width 8 ) )
        ( __vec_commit bytes width )
        = at + at 8
    }
    at
}

inline @ __decode s str s alphabet i width → !( Vec u ) ParseErr {
    : ( Slice u ) text ( slice_of_str str )
    : ( Vec u ) values ( __digit_values alphabet )
    : ( Vec u ) bytes ( vec_with_cap [u] + >> * ( slice_len [u] text ) width 3 8 )
    : i padding ( __slice_find_byte text 61 0 )
    : ~ i bits 0
    : ~ i held 0
    : ~ i at 0
    ~ T {
        ? == held 0 { = at ( __decode_run text at values width bytes ) } {}
        ? >= at padding { break } {}
        : i byte ( slice_byte text at )
        : i value - # i ( vec_at [u] values byte ) 1
        = at + at 1
        ? < value 0 { ? ( is_space byte ) { continue } { ^ @ !( Vec u ) ParseErr { F BadFormat } } } {}
        = bits | << bits width value
        = held + held width
        ? >= held 8 {
            = held - held 8
            ( vec_push [u] bytes >> bits & held 7 )
        } {}
    }
    : ~ i pads 0
    ~ | == ( slice_byte text at ) 61 != ( is_space ( slice_byte text at ) ) 0 {
        = pads + pads # i == ( slice_byte text at ) 61
        = at + at 1
    }
    ? < at ( slice_len [u] text ) { ^ @ !( Vec u ) ParseErr { F TrailingGarbage } } {}
    // Padding is absent, or completes the last group: the fewest digits that end on a byte.
    : ~ i missing 0
    ~ != & + held * missing width 7 0 { = missing + missing 1 }
    ? | & > pads 0 != pads missing | >= held width != & bits - << 1 held 1 0 { ^ @ !( Vec u ) ParseErr { F BadFormat } } {}
    @ !( Vec u ) ParseErr { T bytes }
}

@ __decode_base64 s str s alphabet → !( Vec u ) ParseErr { ( __decode str alphabet 6 ) }

/// Two lower-case digits per byte.
///     ( hex_encode `Hi` )  // => `4869`
@ hex_encode s str → String { ( __hex_of ( slice_of_str str ) ) }

/// Base64 with padding.
///     ( b64_encode `hi?>` )  // => `aGk/Pg==`
@ b64_encode s str → String { ( __base64 ( slice_of_str str ) F ) }

/// Base64 with `-` and `_`, and no padding.
///     ( b64_url_encode `hi?>` )  // => `aGk_Pg`
@ b64_url_encode s str → String { ( __base64 ( slice_of_str str ) T ) }

/// Base32 with padding.
///     ( b32_encode `hi` )  // => `NBUQ====`
@ b32_encode s str → String { ( __base32 ( slice_of_str str ) ) }

/// `b64_encode` of bytes.
///     ( b64_encode_vec ( vec_zeroed [u] 2 ) )  // => `AAA=`
@ b64_encode_vec ( Vec u ) v → String { ( __base64 ( __view v ) F ) }

/// `b64_url_encode` of bytes.
///     ( b64_url_encode_vec ( vec_zeroed [u] 2 ) )  // => `AAA`
@ b64_url_encode_vec ( Vec u ) v → String { ( __base64 ( __view v ) T ) }

/// `b32_encode` of bytes.
///     ( b32_encode_vec ( vec_zeroed [u] 5 ) )  // => `AAAAAAAA`
@ b32_encode_vec ( Vec u ) v → String { ( __base32 ( __view v ) ) }

/// `b64_encode` of the `len` bytes at `str`, which must have that many.
///     ( b64_encode_len `hi?>` 3 )  // => `aGk/`
raw @ b64_encode_len s str i len → String { ( __base64 ( slice_from_raw [u] str len ) F ) }

/// `b32_encode` of the `len` bytes at `str`, which must have that many.
///     ( b32_encode_len `hi?>` 2 )  // => `NBUQ====`
raw @ b32_encode_len s str i len → String { ( __base32 ( slice_from_raw [u] str len ) ) }

/// `bytes_from_hex` as a String.
///     ( hex_decode `4869` )  // => T `Hi`
@ hex_decode s str → !String ParseErr { @ !String ParseErr { T ( string_from_vec \ ( bytes_from_hex str ) ) } }

/// Decodes base64. A bad digit, leftover bits or incomplete padding are `BadFormat`, and data after padding `TrailingGarbage`.
///     ( b64_decode `aGk/\nPg` )  // => T `hi?>`
///     ( b64_decode `aGk=a` )  // => F TrailingGarbage
///     ( b64_decode `aGl=` )  // => F BadFormat
@ b64_decode s str → !String ParseErr { @ !String ParseErr { T ( string_from_vec \ ( b64_decode_vec str ) ) } }

/// Decodes base64 with `-` and `_`.
///     ( b64_url_decode `aGk_Pg` )  // => T `hi?>`
@ b64_url_decode s str → !String ParseErr { @ !String ParseErr { T ( string_from_vec \ ( b64_url_decode_vec str ) ) } }

/// Decodes base32 of either case.
///     ( b32_decode `nbuq` )  // => T `hi`
@ b32_decode s str → !String ParseErr { @ !String ParseErr { T ( string_from_vec \ ( __decode str __BASE32 5 ) ) } }

/// `b64_decode` as bytes.
///     ( b64_decode_vec `AP8=` )  // => T [0 255]
@ b64_decode_vec s str → !( Vec u ) ParseErr { ( __decode_base64 str __BASE64 ) }

/// `b64_url_decode` as bytes.
///     ( b64_url_decode_vec `AP/` )  // => F BadFormat
@ b64_url_decode_vec s str → !( Vec u ) ParseErr { ( __decode_base64 str __BASE64_URL ) }
