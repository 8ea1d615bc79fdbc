// Fibers: many cheap threads of control on a few worker threads. Channels, locks, `sleep_ms` and
// sockets park a fiber rather than its worker. A fiber's stack is 256 KiB.

$ `stdlib/std/async_ffi.nu`

/// A fiber. Copies are the same one, and dropping them does not stop it.
: Fiber { s ctl }

unsafe % Send Fiber {}
unsafe % Sync Fiber {}

unsafe @ Fiber_drop sink Fiber h → v { ( rcbox_release [_Fiber] # i . h ctl ) }

unsafe @ Fiber_share Fiber h → Fiber { @ Fiber { # s ( rcbox_share # i . h ctl ) } }

: i __MAX_WORKERS 1024
: i __ONLINE_PROCESSORS 84

unsafe @ __start_workers * _Scheduler scheduler i wanted → v {
    ? > . scheduler worker_count 0 { ^ } {}
    : i chosen ? > wanted 0 wanted ( atoll ( getenv `NURL_WORKERS` ) )
    : i count ( __clamp ? > chosen 0 chosen ( __c_sysconf __ONLINE_PROCESSORS ) 1 __MAX_WORKERS )
    : *i workers ( alloc [i] count )
    = . scheduler workers # i workers
    ~ < . scheduler worker_count count {
        = . workers . scheduler worker_count # i ( __worker_start . scheduler worker_count )
        = . scheduler worker_count + . scheduler worker_count 1
    }
}

/// Starts the workers, unless they run already. 0 takes their number from `NURL_WORKERS`, or else the cores.
///     : Atomic ran ( atomic_new 0 )
///     ( runtime_init 2 ) ( spawn \ → v { ( atomic_add ran 1 ) } ) ( runtime_run ) ( runtime_shutdown )
///     ( atomic_load ran )  // => 1
unsafe @ runtime_init i workers → v {
    : _Held held ( __hold ( __scheduler ) )
    ( __start_workers ( __scheduler ) workers )
}

/// Waits until every fiber has ended. Call it outside the fibers.
unsafe @ runtime_run → v {
    : *_Scheduler scheduler ( __scheduler )
    : _Held held ( __hold scheduler )
    ~ > . scheduler alive 0 { ( __wait scheduler __NEVER ) }
}

/// Stops the workers, outside the fibers. While some fiber has not ended they go on, until the program ends.
unsafe @ runtime_shutdown → v {
    : *_Scheduler scheduler ( __scheduler )
    : _Held held ( __hold scheduler )
    ? > . scheduler alive 0 { ^ } {}
    : *i workers # *i . scheduler workers
    ~ > . scheduler worker_count 0 {
        = . scheduler worker_count - . scheduler worker_count 1
        ( __worker_stop # *_Worker . workers . scheduler worker_count )
    }
    ( __deallocate workers )
    = . scheduler workers 0
}

/// Starts a fiber, and the workers if need be. The captures move to it.
unsafe @ spawn ( @ v ) body → Fiber {
    ( __sends body )
    : i job ( __job_of body )
    : i block ( rcbox_share ( rcbox_zero [_Fiber] ) )
    : *_Fiber fiber ( rcbox_ptr [_Fiber] block )
    : *_Scheduler scheduler ( __scheduler )
    ( __lock scheduler )
    ( __start_workers scheduler 0 )
    = . fiber worker . # *i . scheduler workers % . scheduler spawned . scheduler worker_count
    = . scheduler spawned + . scheduler spawned 1
    = . scheduler alive + . scheduler alive 1
    ( __unlock scheduler )
    = . fiber job job
    = . fiber is_parked T
    ( __fiber_wake fiber )
    @ Fiber { # s block }
}

/// The same as `spawn`.
@ spawn_owned ( @ v ) body → Fiber { ( spawn body ) }

/// The same as `spawn`: every fiber can be joined.
///     : Atomic worker ( atomic_new -1 )
///     ( fiber_join ( spawn_joinable \ → v { ( yield ) ( atomic_store worker ( fiber_worker_id ) ) } ) )
///     >= ( atomic_load worker ) 0  // => T
@ spawn_joinable ( @ v ) body → Fiber { ( spawn body ) }

/// Waits until `f` has ended.
unsafe @ fiber_join Fiber f → v {
    : *_Fiber fiber ( __state . f ctl )
    : _Held held ( __hold fiber )
    ~ ! . fiber has_ended { ( __wait fiber __NEVER ) }
}

/// Lets the worker's other fibers run. Outside a fiber it does nothing.
unsafe @ yield → v { ? != ( __running_fiber ) 0 { ( __fiber_yield ) } {} }

/// The running fiber; none outside one.
///     ( opt_is_some [Fiber] ( fiber_current ) )  // => F
unsafe @ fiber_current → ?Fiber {
    ? == ( __running_fiber ) 0 { ^ @ ?Fiber { F } } {}
    @ ?Fiber { T @ Fiber { # s ( rcbox_share - # i ( __running_fiber ) 8 ) } }
}

/// The number of the running fiber's worker; -1 outside a fiber.
///     ( fiber_worker_id )  // => -1
unsafe @ fiber_worker_id → i { ? == ( __running_fiber ) 0 -1 . # *_Worker . ( __running_fiber ) worker number }

@ __wait_in_fiber i fd i events i timeout_ms → i {
    ? < ( fiber_worker_id ) 0 -1 # i ( __await_descriptor fd events ( __deadline_after timeout_ms ) )
}

/// Parks until `fd` can be read: 1, or 0 on a timeout, or -1 outside a fiber. A negative timeout is none.
///     ( wait_readable 0 10 )  // => -1
@ wait_readable i fd i timeout_ms → i { ( __wait_in_fiber fd __POLLIN timeout_ms ) }

/// `wait_readable` for writing.
@ wait_writable i fd i timeout_ms → i { ( __wait_in_fiber fd __POLLOUT timeout_ms ) }

& `c` @ __c_sysconf i32 name → i
