// Mutexes, conditions and semaphores. Copies of each are the same object. Part of `std/thread`.

$ `stdlib/std/monitor.nu`

/// A lock, which is not re-entrant.
: Mutex { s ctl }

unsafe % Send Mutex {}
unsafe % Sync Mutex {}

unsafe @ Mutex_drop sink Mutex h → v { ( rcbox_release [_Monitor] # i . h ctl ) }

unsafe @ Mutex_share Mutex h → Mutex { @ Mutex { # s ( rcbox_share # i . h ctl ) } }

/// An unlocked mutex.
unsafe @ mutex_new → Mutex { @ Mutex { # s ( rcbox_zero [_Monitor] ) } }

/// Waits for the lock and takes it.
unsafe @ mutex_lock Mutex m → v { ( __lock ( __state . m ctl ) ) }

/// Gives the lock up. The caller holds it.
unsafe @ mutex_unlock Mutex m → v { ( __unlock ( __state . m ctl ) ) }

/// Runs `body` under the lock, which a panic releases too.
///     : ~ i count 0 ( mutex_with ( mutex_new ) \ → v { = count + count 1 } )
///     count  // => 1
unsafe @ mutex_with Mutex m ( @ v ) body → v {
    : _Held held ( __hold ( __state . m ctl ) )
    ( body )
}

/// Releases this handle early.
@ mutex_free sink Mutex m → v {}

/// A condition to wait on under a Mutex. A wait may end without a signal.
: Cond { s ctl }

unsafe % Send Cond {}
unsafe % Sync Cond {}

unsafe @ Cond_drop sink Cond h → v { ( rcbox_release [_Monitor] # i . h ctl ) }

unsafe @ Cond_share Cond h → Cond { @ Cond { # s ( rcbox_share # i . h ctl ) } }

/// A condition that nobody waits on.
unsafe @ cond_new → Cond { @ Cond { # s ( rcbox_zero [_Monitor] ) } }

/// Unlocks `m`, waits for a signal, and locks `m` again.
@ cond_wait Cond c Mutex m → v { ( cond_wait_ms c m -1 ) }

/// `cond_wait` for at most `ms`; F on a timeout. A negative time is no limit.
///     : Mutex lock ( mutex_new ) ( mutex_lock lock )
///     ( cond_wait_ms ( cond_new ) lock 1 )  // => F
///     ( mutex_unlock lock )
unsafe @ cond_wait_ms Cond c Mutex m i ms → b {
    : *_Monitor monitor ( __state . c ctl )
    ( __lock monitor )
    ( mutex_unlock m )
    : b signalled ( __wait monitor ( __deadline_after ms ) )
    ( __unlock monitor )
    ( mutex_lock m )
    signalled
}

unsafe @ __cond_notify Cond c b everyone → v {
    : _Held held ( __hold ( __state . c ctl ) )
    ( __notify ( __state . c ctl ) everyone )
}

/// Wakes one waiter.
@ cond_signal Cond c → v { ( __cond_notify c F ) }

/// Wakes every waiter.
@ cond_broadcast Cond c → v { ( __cond_notify c T ) }

/// Releases this handle early.
@ cond_free sink Cond c → v {}

/// A count of permits.
: Semaphore { s ctl }

: _Permits { _Monitor monitor i count }

unsafe % Send Semaphore {}
unsafe % Sync Semaphore {}

unsafe @ Semaphore_drop sink Semaphore h → v { ( rcbox_release [_Permits] # i . h ctl ) }

unsafe @ Semaphore_share Semaphore h → Semaphore { @ Semaphore { # s ( rcbox_share # i . h ctl ) } }

/// A semaphore with `n` permits.
///     : Semaphore permits ( sem_new 1 )
///     ( sem_try_acquire permits )  // => T
///     ( sem_try_acquire permits )  // => F
unsafe @ sem_new i n → Semaphore { @ Semaphore { # s ( rcbox_new [_Permits] @ _Permits { @ _Monitor {} ( __max n 0 ) } ) } }

/// Waits for a permit and takes it.
unsafe @ sem_acquire Semaphore s → v {
    : *_Permits permits ( __state . s ctl )
    : _Held held ( __hold permits )
    ~ == . permits count 0 { ( __wait permits __NEVER ) }
    = . permits count - . permits count 1
}

/// Adds a permit.
unsafe @ sem_release Semaphore s → v {
    : *_Permits permits ( __state . s ctl )
    : _Held held ( __hold permits )
    = . permits count + . permits count 1
    ( __notify permits F )
}

/// Takes a permit if there is one.
unsafe @ sem_try_acquire Semaphore s → b {
    : *_Permits permits ( __state . s ctl )
    : _Held held ( __hold permits )
    : b available > . permits count 0
    = . permits count - . permits count # i available
    available
}

/// The number of permits.
///     ( sem_avail ( sem_new 3 ) )  // => 3
unsafe @ sem_avail Semaphore s → i {
    : *_Permits permits ( __state . s ctl )
    : _Held held ( __hold permits )
    . permits count
}

/// Releases this handle early.
@ sem_free sink Semaphore s → v {}
