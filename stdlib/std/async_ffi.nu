// Waiting for a time or a descriptor, in a way that blocks a thread but only parks a fiber.

$ `stdlib/core/posix.nu`
$ `stdlib/std/scheduler.nu`

: i __WALL_CLOCK 0
: i __STEADY_CLOCK 1
: i __NEVER 0x7fffffffffffffff

// The thread word that holds the running fiber.
: i __RUNNING_FIBER 7

: _Timespec { i seconds i nanoseconds }

@ __timespec i ns → _Timespec { @ _Timespec { / ns 1000000000 % ns 1000000000 } }

@ __clock_ns i clock → i {
    : ~ _Timespec now @ _Timespec {}
    ( __c_clock_gettime clock now )
    + * . now seconds 1000000000 . now nanoseconds
}

// A deadline is a reading of the steady clock. A negative wait, or one of centuries, has none.
@ __deadline_after i ms → i { ? > # u64 ms 0x40000000000 __NEVER + ( __clock_ns __STEADY_CLOCK ) * ms 1000000 }

@ __has_passed i deadline → b { & != deadline __NEVER >= ( __clock_ns __STEADY_CLOCK ) deadline }

// The time left as `poll` takes it.
@ __timeout_ms i deadline → i {
    ? == deadline __NEVER -1 ( __clamp / + - deadline ( __clock_ns __STEADY_CLOCK ) 999999 1000000 0 0x7fffffff )
}

// The running fiber, or null. Callers test `runtime_run` first, so that only `std/async` brings the scheduler.
inline unsafe @ __running_fiber → *_Fiber { # *_Fiber . ( __thread_words ) __RUNNING_FIBER }

unsafe @ __sleep_until i deadline → v {
    ? ( __program_names `runtime_run` ) {
        ? != ( __running_fiber ) 0 {
            ~ ! ( __has_passed deadline ) { ( __fiber_park deadline ) }
            ^
        } {}
    } {}
    : ~ _Timespec until ( __timespec deadline )
    ~ == # i ( __c_clock_nanosleep __STEADY_CLOCK 1 until 0 ) __EINTR {}
}

// Waits until `fd` is ready for `events`, or has failed; F if the deadline comes first.
unsafe @ __await_descriptor i fd i events i deadline → b {
    ? ( __program_names `runtime_run` ) { ? != ( __running_fiber ) 0 { ^ ( __fiber_await fd events deadline ) } {} } {}
    : ~ _PollEntry entry @ _PollEntry { fd events 0 }
    ~ T {
        : i ready ( poll ( __address_of [_PollEntry] entry ) 1 ( __timeout_ms deadline ) )
        ? & != ready 0 ! ( __interrupted ready ) { ^ T } {}
        ? ( __has_passed deadline ) { break } {}
    }
    F
}

& `c` @ __c_clock_gettime i32 clock inout _Timespec now → i32

& `c` @ __c_clock_nanosleep i32 clock i32 absolute inout _Timespec until i remaining → i32
