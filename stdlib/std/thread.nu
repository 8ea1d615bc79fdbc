// Threads. Locks are in `std/thread_sync` and `std/thread_locked`, which this module brings.

$ `stdlib/core/marker.nu`
$ `stdlib/std/monitor.nu`
$ `stdlib/std/thread_sync.nu`
$ `stdlib/std/thread_locked.nu`

/// Why a thread did not start.
: | ThreadErr { ThreadCreate ThreadOther }

/// The variant's name.
///     ( thread_err_name ThreadCreate )  // => `ThreadCreate`
@ thread_err_name ThreadErr e → s { ?? e { ThreadCreate → `ThreadCreate` ThreadOther → `ThreadOther` } }

/// A thread. Copies are the same one, and dropping the last detaches it.
: Thread { s ctl }

// The thread's id; 0 once it is joined or detached.
: _Joinable { i id }

% Drop _Joinable {
    @ drop _Joinable thread → v { ? != . thread id 0 { ( __c_pthread_detach . thread id ) } {} }
}

unsafe % Send Thread {}
unsafe % Sync Thread {}

unsafe @ Thread_drop sink Thread h → v { ( rcbox_release [_Joinable] # i . h ctl ) }

unsafe @ Thread_share Thread h → Thread { @ Thread { # s ( rcbox_share # i . h ctl ) } }

/// Runs `f` on a new thread. Its captures move there; a handle that is `Sync` gains an owner instead.
///     : Atomic answer ( atomic_new 0 )
///     : Thread worker ( res_unwrap [Thread ThreadErr] ( thread_spawn \ → v { ( atomic_store answer 42 ) } ) )
///     ( thread_join worker )  // => 0
///     ( atomic_load answer )  // => 42
unsafe @ thread_spawn ( @ v ) f → !Thread ThreadErr {
    ( __sends f )
    : i id ( __thread_start ( __job_of f ) )
    ? == id 0 { ^ @ !Thread ThreadErr { F ThreadCreate } } {}
    @ !Thread ThreadErr { T @ Thread { # s ( rcbox_new [_Joinable] @ _Joinable { id } ) } }
}

/// The same as `thread_spawn`.
@ thread_spawn_owned ( @ v ) f → !Thread ThreadErr { ( thread_spawn f ) }

// The thread's id, for the first caller only; otherwise 0.
unsafe @ __thread_claim Thread t → i { ? == . t ctl 0 0 ( __atomic `swap` `acq_rel` # *i ( __state . t ctl ) 0 ) }

/// Waits for the thread to end: 0, or -1 if it was already joined or detached.
///     ( thread_join ( thread_null ) )  // => -1
@ thread_join Thread t → i {
    : i id ( __thread_claim t )
    ? & != id 0 == ( __c_pthread_join id 0 ) 0 0 -1
}

/// Lets the thread run on by itself.
@ thread_detach Thread t → v { : _Joinable detached @ _Joinable { ( __thread_claim t ) } }

/// A handle of no thread.
unsafe @ thread_null → Thread { @ Thread { # s 0 } }
