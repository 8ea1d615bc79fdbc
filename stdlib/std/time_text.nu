// Times as text, in English. Part of `std/time`.

$ `stdlib/std/time.nu`

@ __month_name i month → s {
    ?? month {
        1 → `January` 2 → `February` 3 → `March` 4 → `April` 5 → `May` 6 → `June`
        7 → `July` 8 → `August` 9 → `September` 10 → `October` 11 → `November` 12 → `December`
        _ → `???`
    }
}

@ __weekday_name i wday → s {
    ?? wday { 0 → `Sunday` 1 → `Monday` 2 → `Tuesday` 3 → `Wednesday` 4 → `Thursday` 5 → `Friday` 6 → `Saturday` _ → `???` }
}

/// The form of RFC 3339.
///     ( time_format_iso ( time_from_unix 1778088645 ) )  // => `2026-05-06T17:30:45Z`
@ time_format_iso Time t → String { ( time_format t `%FT%TZ` ) }

/// The form of HTTP.
///     ( time_format_http ( time_from_unix 1778088645 ) )  // => `Wed, 06 May 2026 17:30:45 GMT`
@ time_format_http Time t → String { ( time_format t `%a, %d %b %Y %T GMT` ) }

/// `fmt` with `%Y y C m d e H k I l p P M S j a A b h B w u F D T R n t %` as in C. Others are copied.
///     ( time_format ( time_from_unix 1778088645 ) `%A %e %B, %I:%M %p %Q` )  // => `Wednesday  6 May, 05:30 PM %Q`
@ time_format Time t s fmt → String {
    : String out ( string_with_cap 32 )
    ( __time_write out t fmt )
    out
}

@ __time_write String out Time t s fmt → v {
    : ( Slice u ) template ( slice_of_str fmt )
    : ~ i at 0
    ~ < at ( slice_len [u] template ) {
        : i byte ( slice_byte template at )
        ? & == byte 37 ( __time_field out t ( slice_byte template + at 1 ) ) { = at + at 1 } { ( string_push_char out byte ) }
        = at + at 1
    }
}

@ __push_padded String out i n i width i filler → v {
    : ~ i limit 10
    : ~ i digits 1
    ~ & >= n 0 < digits width {
        ? < n limit { ( string_push_char out filler ) } {}
        = limit * limit 10
        = digits + digits 1
    }
    ( string_push_int out n )
}

@ __push_abbreviation String out s name → v { ( string_push_window out ( slice_of_str name ) 0 3 ) }

// Appends the field for `letter`; F if there is none.
@ __time_field String out Time t i letter → b {
    : i hour12 + % + . t hour 11 12 1
    ?? letter {
        37 → ( string_push_char out 37 )  // %
        65 → ( string_push_str out ( __weekday_name . t wday ) )  // A
        66 → ( string_push_str out ( __month_name . t month ) )  // B
        67 → ( __push_padded out ( __floor_div . t year 100 ) 2 48 )  // C
        68 → ( __time_write out t `%m/%d/%y` )  // D
        70 → ( __time_write out t `%Y-%m-%d` )  // F
        72 → ( __push_padded out . t hour 2 48 )  // H
        73 → ( __push_padded out hour12 2 48 )  // I
        77 → ( __push_padded out . t min 2 48 )  // M
        80 → ( string_push_str out ? < . t hour 12 `am` `pm` )  // P
        82 → ( __time_write out t `%H:%M` )  // R
        83 → ( __push_padded out . t sec 2 48 )  // S
        84 → ( __time_write out t `%H:%M:%S` )  // T
        89 → ( __push_padded out . t year 4 48 )  // Y
        97 → ( __push_abbreviation out ( __weekday_name . t wday ) )  // a
        98 → ( __push_abbreviation out ( __month_name . t month ) )  // b
        100 → ( __push_padded out . t day 2 48 )  // d
        101 → ( __push_padded out . t day 2 32 )  // e
        104 → ( __time_write out t `%b` )  // h
        106 → ( __push_padded out ( time_yday t ) 3 48 )  // j
        107 → ( __push_padded out . t hour 2 32 )  // k
        108 → ( __push_padded out hour12 2 32 )  // l
        109 → ( __push_padded out . t month 2 48 )  // m
        110 → ( string_push_char out 10 )  // n
        112 → ( string_push_str out ? < . t hour 12 `AM` `PM` )  // p
        116 → ( string_push_char out 9 )  // t
        117 → ( string_push_int out + % + . t wday 6 7 1 )  // u
        119 → ( string_push_int out . t wday )  // w
        121 → ( __push_padded out ( __floor_mod . t year 100 ) 2 48 )  // y
        _ → ^ F
    }
    T
}

// A place in a date's text. After a mismatch it reads on, but `failed` stays set.
: _DateText { ( Slice u ) text i at b failed }

@ __date_peek _DateText date → i { ( slice_byte . date text . date at ) }

// Takes the next byte if it is one of `bytes`.
@ __date_takes inout _DateText date s bytes → b {
    : b found < ( __slice_find_byte ( slice_of_str bytes ) ( __date_peek date ) 0 ) ( strlen bytes )
    = . date at + . date at # i found
    found
}

@ __date_expect inout _DateText date s bytes → v { ? ( __date_takes date bytes ) {} { = . date failed T } }

@ __date_skip inout _DateText date s bytes → v { ~ ( __date_takes date bytes ) {} }

@ __date_number inout _DateText date i fewest i most → i {
    : i start . date at
    ~ & < - . date at start most ( __date_takes date `0123456789` ) {}
    ? < - . date at start fewest { = . date failed T } {}
    ( slice_parse_int ( __slice_range . date text start . date at ) )
}

// The next letters in lower case, and the spaces after them.
@ __date_word inout _DateText date → String {
    : String word ( string_new )
    ~ ( is_alpha ( __date_peek date ) ) {
        ( string_push_char word ( to_lower_ascii ( __date_peek date ) ) )
        = . date at + . date at 1
    }
    ( __date_skip date ` \t` )
    word
}

// The month that `word` abbreviates, or 0.
@ __month_number String word → i {
    : i at ( nurl_str_find `jan feb mar apr may jun jul aug sep oct nov dec` ( string_data word ) )
    ? & == ( string_len word ) 3 >= at 0 + / at 4 1 0
}

// `hh:mm`, then `:ss` if it is there.
@ __date_clock inout _DateText date inout Time t → v {
    = . t hour ( __date_number date 2 2 )
    ( __date_expect date `:` )
    = . t min ( __date_number date 2 2 )
    ? ( __date_takes date `:` ) { = . t sec ( __date_number date 2 2 ) } {}
}

// An offset from UTC in seconds, or 0 if none starts here.
@ __date_offset inout _DateText date → i {
    : i sign ? == ( __date_peek date ) 45 -1 1
    ? ! ( __date_takes date `+-` ) { ^ 0 } {}
    : i hours ( __date_number date 2 2 )
    : i minutes ? | ( __date_takes date `:` ) != ( is_digit ( __date_peek date ) ) 0 ( __date_number date 2 2 ) 0
    ? | > hours 23 > minutes 59 { = . date failed T } {}
    * sign + * hours 3600 * minutes 60
}

@ __date_result _DateText date Time t i offset → !i ParseErr {
    ? . date failed { ^ @ !i ParseErr { F BadFormat } } {}
    : i seconds \ ( time_make . t year . t month . t day . t hour . t min . t sec )
    ? < . date at ( slice_len [u] . date text ) @ !i ParseErr { F TrailingGarbage } @ !i ParseErr { T - seconds offset }
}

/// The Unix seconds of an RFC 3339 time. A fraction is ignored, no offset means UTC, and under 19 bytes is `Empty`.
///     ( time_parse_iso `1970-01-01T02:00:01.5+02:00` )  // => T 1
///     ( time_parse_iso `1970-13-01T00:00:00Z` )  // => F BadFormat
@ time_parse_iso s p → !i ParseErr {
    ? < ( strlen p ) 19 { ^ @ !i ParseErr { F Empty } } {}
    : ~ _DateText date @ _DateText { ( slice_of_str p ) 0 F }
    : ~ Time t @ Time { ( __date_number date 4 4 ) }
    ( __date_expect date `-` )
    = . t month ( __date_number date 2 2 )
    ( __date_expect date `-` )
    = . t day ( __date_number date 2 2 )
    ( __date_expect date `Tt ` )
    ( __date_clock date t )
    ? ( __date_takes date `.,` ) { ( __date_number date 1 64 ) } {}
    : i offset ? ( __date_takes date `Zz` ) 0 ( __date_offset date )
    ( __date_result date t offset )
}

/// The Unix seconds of a date in any of HTTP's three forms.
///     ( http_date_parse `Sun, 06 Nov 1994 08:49:37 GMT` )  // => T 784111777
///     ( http_date_parse `Sunday, 06-Nov-94 08:49:37 GMT` )  // => T 784111777
///     ( http_date_parse `Sun Nov  6 08:49:37 1994` )  // => T 784111777
@ http_date_parse s p → !i ParseErr { ( __parse_written_date p 70 ) }

/// The Unix seconds of a date in a mail header.
///     ( rfc2822_parse `1 Jan 1970 02:00 +0200 (EET)` )  // => T 0
///     ( rfc2822_parse `Wed, 31 Dec 69 19:00:00 EST` )  // => T 0
@ rfc2822_parse s p → !i ParseErr { ( __parse_written_date p 50 ) }

// A year of two digits is in the 1900s from `pivot` on.
@ __parse_written_date s p i pivot → !i ParseErr {
    : ~ _DateText date @ _DateText { ( __slice_trim_end ( __slice_trim_start ( slice_of_str p ) ) ) 0 F }
    ? ( slice_is_empty [u] . date text ) { ^ @ !i ParseErr { F Empty } } {}
    : ~ Time t @ Time {}
    ( __date_word date )
    ( __date_skip date `, \t` )
    = . t month ( __month_number ( __date_word date ) )
    : b year_last > . t month 0
    = . t day ( __date_number date 1 2 )
    ( __date_skip date `- \t` )
    ? year_last { ( __date_clock date t ) } { = . t month ( __month_number ( __date_word date ) ) }
    ( __date_skip date `- \t` )
    : i year_start . date at
    = . t year ( __date_number date 2 4 )
    ? < - . date at year_start 4 { = . t year + . t year ? < . t year pivot 2000 1900 } {}
    ( __date_skip date ` \t` )
    ? year_last {} { ( __date_clock date t ) }
    ( __date_skip date ` \t` )
    : i offset + ( __date_zone date ) ( __date_offset date )
    ( __date_skip date ` \t` )
    ? ( __date_takes date `(` ) { = . date at + ( __slice_find_byte . date text 41 . date at ) 1 } {}
    ( __date_result date t offset )
}

// The offset of a zone's name. RFC 2822 knows North America's, and takes a single letter as UTC.
@ __date_zone inout _DateText date → i {
    : String name ( __date_word date )
    ? | < ( string_len name ) 2 | ( __is_named name `ut` ) | ( __is_named name `utc` ) ( __is_named name `gmt` ) { ^ 0 } {}
    : i at ( nurl_str_find `edt est cdt cst mdt mst pdt pst` ( string_data name ) )
    ? | < at 0 != ( string_len name ) 3 { = . date failed T } {}
    * -3600 + 4 / + at 4 8
}
