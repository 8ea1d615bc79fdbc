// Clocks and the Gregorian calendar.

$ `stdlib/core/posix.nu`
$ `stdlib/std/async_ffi.nu`
$ `stdlib/std/time_text.nu`

/// A date and a time of day. `month` and `day` count from 1, and `wday` from Sunday as 0.
: Time { i year i month i day i hour i min i sec i ns i wday }

: i __DAY 86400

// The Unix seconds of a year further from 0 may not fit an `i`.
: i __FARTHEST_YEAR 292277022656
// The days in 400 years, and from 1 March of the year 0 to 1970.
: i __ERA 146097
: i __EPOCH_DAY 719468

// C's `struct tm`.
: _BrokenDown { i32 sec i32 min i32 hour i32 day i32 month i32 year i32 wday i32 yday i32 is_dst i offset i zone }

/// Milliseconds since 1970.
///     > ( now_ms ) 1700000000000  // => T
@ now_ms → i { / ( __clock_ns __WALL_CLOCK ) 1000000 }

/// Seconds since 1970.
///     > ( now_seconds ) 1700000000  // => T
@ now_seconds → i { / ( now_ms ) 1000 }

/// Nanoseconds on a clock that never steps back.
@ monotonic_ns → i { ( __clock_ns __STEADY_CLOCK ) }

/// Milliseconds since `t0`, a reading of `monotonic_ns`.
///     : i start ( monotonic_ns ) ( sleep_ms 5 )
///     >= ( elapsed_ms_since start ) 5  // => T
@ elapsed_ms_since i t0 → i { / - ( monotonic_ns ) t0 1000000 }

/// Waits. In a fiber it parks the fiber, not its thread.
@ sleep_ms i ms → v { ? > ms 0 { ( __sleep_until ( __deadline_after ms ) ) } {} }

inline @ __floor_div i n i divisor → i { - / n divisor # i < % n divisor 0 }

inline @ __floor_mod i n i divisor → i { - n * ( __floor_div n divisor ) divisor }

// Years start on 1 March here, which puts the leap day last.
@ __days_before_year i year → i { + - + * year 365 ( __floor_div year 4 ) ( __floor_div year 100 ) ( __floor_div year 400 ) }

@ __days_before_month i from_march → i { / + * from_march 153 2 5 }

@ __unix_day i year i month i day → i {
    : i months + * year 12 - month 3
    - + + ( __days_before_year ( __floor_div months 12 ) ) ( __days_before_month ( __floor_mod months 12 ) ) - day 1 __EPOCH_DAY
}

@ __with_ns Time t i ns → Time { @ Time { . t year . t month . t day . t hour . t min . t sec ns . t wday } }

/// The time now, in UTC.
///     >= . ( time_now ) year 2024  // => T
@ time_now → Time {
    : i now ( __clock_ns __WALL_CLOCK )
    ( __with_ns ( time_from_unix / now 1000000000 ) % now 1000000000 )
}

/// The time now, in the local zone.
///     >= . ( time_now_local ) year 2024  // => T
@ time_now_local → Time {
    : Time now ( time_now )
    ( time_add_seconds now ( tz_offset ( time_to_unix now ) ) )
}

/// Unix seconds as a time in UTC.
///     ( time_format_iso ( time_from_unix -1 ) )  // => `1969-12-31T23:59:59Z`
@ time_from_unix i secs → Time {
    : i unix_day ( __floor_div secs __DAY )
    : i days + unix_day __EPOCH_DAY
    // The average length of a year gives the year, or the one before it.
    : ~ i year ( __floor_div * days 400 __ERA )
    ? >= days ( __days_before_year + year 1 ) { = year + year 1 } {}
    : i day_of_year - days ( __days_before_year year )
    : i from_march / + * day_of_year 5 2 153
    : i second ( __floor_mod secs __DAY )
    @ Time {
        + year / from_march 10
        + % + from_march 2 12 1
        + - day_of_year ( __days_before_month from_march ) 1
        / second 3600
        % / second 60 60
        % second 60
        0
        ( __floor_mod + unix_day 4 7 )
    }
}

/// Unix seconds as a time in the local zone.
///     ( env_set `TZ` `EET-2` )
///     . ( time_local 0 ) hour  // => 2
@ time_local i secs → Time { ( time_from_unix + secs ( tz_offset secs ) ) }

/// A time in UTC as Unix seconds.
///     ( time_to_unix @ Time { 1970 1 2 } )  // => 86400
@ time_to_unix Time t → i { + * ( __unix_day . t year . t month . t day ) __DAY + * . t hour 3600 + * . t min 60 . t sec }

/// The Unix seconds of a time in UTC; `BadFormat` if there is no such time. `sec` may be 60.
///     ( time_make 2000 2 29 0 0 0 )  // => T 951782400
///     ( time_make 1900 2 29 0 0 0 )  // => F BadFormat
@ time_make i year i month i day i hour i min i sec → !i ParseErr {
    : b is_date & ( __is_between year - 0 __FARTHEST_YEAR __FARTHEST_YEAR ) & >= day 1 <= day ( days_in_month year month )
    : b is_time & ( __is_between hour 0 23 ) & ( __is_between min 0 59 ) ( __is_between sec 0 60 )
    ? ! & is_date is_time { ^ @ !i ParseErr { F BadFormat } } {}
    @ !i ParseErr { T ( time_to_unix @ Time { year month day hour min sec } ) }
}

/// Whether `y` has a 29 February.
///     ( is_leap_year 2100 )  // => F
@ is_leap_year i y → b { & == % y 4 0 | != % y 100 0 == % y 400 0 }

/// The days in month `m` of year `y`; 0 if there is no such month.
///     ( days_in_month 2024 2 )  // => 29
@ days_in_month i y i m → i { ? ( __is_between m 1 12 ) - ( __unix_day y + m 1 1 ) ( __unix_day y m 1 ) 0 }

/// The day of the year, from 1.
///     ( time_yday @ Time { 2024 12 31 } )  // => 366
@ time_yday Time t → i { - ( __unix_day . t year . t month . t day ) ( __unix_day . t year 1 0 ) }

/// -1, 0 or 1 as `a` is before, at or after `b`.
///     ( time_cmp @ Time { 2024 1 1 0 0 0 5 } @ Time { 2024 1 1 } )  // => 1
@ time_cmp Time a Time b → i {
    : i left ( time_to_unix a )
    : i right ( time_to_unix b )
    ? < left right -1 ? > left right 1 ( __sign - . a ns . b ns )
}

/// The whole seconds from `b` to `a`.
///     ( time_diff_seconds @ Time { 2024 1 1 } @ Time { 2024 1 2 } )  // => -86400
@ time_diff_seconds Time a Time b → i { - ( time_to_unix a ) ( time_to_unix b ) }

/// Whether both are the same instant.
///     ( time_eq ( time_from_unix 0 ) @ Time { 1970 1 1 } )  // => T
@ time_eq Time a Time b → b { == ( time_cmp a b ) 0 }

/// Whether `a` is earlier.
///     ( time_before @ Time { 2023 12 31 } @ Time { 2024 1 1 } )  // => T
@ time_before Time a Time b → b { < ( time_cmp a b ) 0 }

/// Whether `a` is later.
///     ( time_after @ Time { 2023 12 31 } @ Time { 2024 1 1 } )  // => F
@ time_after Time a Time b → b { > ( time_cmp a b ) 0 }

/// `t` moved by `secs`.
@ time_add_seconds Time t i secs → Time { ( __with_ns ( time_from_unix + ( time_to_unix t ) secs ) . t ns ) }

/// `t` moved by `days`.
///     ( time_format_iso ( time_add_days @ Time { 2024 2 28 } 2 ) )  // => `2024-03-01T00:00:00Z`
@ time_add_days Time t i days → Time { ( time_add_seconds t * days __DAY ) }

@ __local_zone i secs → _BrokenDown {
    : ~ i instant secs
    : ~ _BrokenDown local @ _BrokenDown {}
    ( __c_tzset )
    ( __c_localtime_r instant local )
    local
}

/// The seconds by which the local zone is ahead of UTC at that instant.
@ tz_offset i secs → i { . ( __local_zone secs ) offset }

/// The local zone's abbreviation at that instant.
///     ( env_set `TZ` `EET-2` )
///     ( tz_name 0 )  // => T `EET`
unsafe @ tz_name i secs → ?String {
    : i zone . ( __local_zone secs ) zone
    ? == zone 0 @ ?String { F } @ ?String { T ( string_from # s zone ) }
}

& `c` @ __c_localtime_r inout i instant inout _BrokenDown local → s

& `c` @ __c_tzset → v
