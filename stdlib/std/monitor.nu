// A lock with a condition, on which threads and fibers can wait: what every synchronised type is made of.

$ `stdlib/std/async_ffi.nu`

// Room for a pthread mutex or condition, either of which may start as zeros.
: _Pthread { i w0 i w1 i w2 i w3 i w4 i w5 }

// It is the first field of what it guards, so a pointer to that is a pointer to it.
: _Monitor { _Pthread mutex _Pthread condition i threads_waiting i first_fiber i last_fiber }

// A held lock. Dropping it, also in a panic, unlocks.
: _Held { i monitor }

% Drop _Held {
    unsafe @ drop _Held held → v { ( __unlock # *_Monitor . held monitor ) }
}

inline unsafe @ __hold * _Monitor monitor → _Held {
    ( __lock monitor )
    @ _Held { # i monitor }
}

inline unsafe @ __lock * _Monitor monitor → v {
    ? ( __program_names `runtime_run` ) { ? != ( __running_fiber ) 0 { ^ ( __fiber_lock monitor ) } {} } {}
    ( __c_pthread_mutex_lock monitor )
}

inline unsafe @ __unlock * _Monitor monitor → v { ( __c_pthread_mutex_unlock monitor ) }

// The holder may be a parked fiber of this very thread, so the thread must not block.
unsafe @ __fiber_lock * _Monitor monitor → v {
    : ~ i attempts 0
    ~ != ( __c_pthread_mutex_trylock monitor ) 0 {
        = attempts + attempts 1
        ? < attempts 200 { ( __fiber_yield ) } { ( __sleep_until ( __deadline_after 1 ) ) }
    }
}

// Unlocks, waits for a notification and locks again; F if the deadline came first. It may return early.
unsafe @ __wait * _Monitor monitor i deadline → b {
    ? ( __program_names `runtime_run` ) { ? != ( __running_fiber ) 0 { ^ ( __fiber_wait monitor deadline ) } {} } {}
    : *u condition ( __offset monitor Z _Pthread )
    : ~ _Timespec until ( __timespec deadline )
    = . monitor threads_waiting + . monitor threads_waiting 1
    : i error ? == deadline __NEVER ( __c_pthread_cond_wait condition monitor )
    ( __c_pthread_cond_clockwait condition monitor __STEADY_CLOCK until )
    = . monitor threads_waiting - . monitor threads_waiting 1
    == error 0
}

unsafe @ __fiber_wait * _Monitor monitor i deadline → b {
    : *_Fiber fiber ( __running_fiber )
    : *_Fiber last # *_Fiber . monitor last_fiber
    ? == last 0 { = . monitor first_fiber # i fiber } { = . last next_waiter # i fiber }
    = . monitor last_fiber # i fiber
    = . fiber previous_waiter # i last
    = . fiber next_waiter 0
    = . fiber is_waiting T
    ~ & . fiber is_waiting ! ( __has_passed deadline ) {
        ( __unlock monitor )
        ( __fiber_park deadline )
        ( __fiber_lock monitor )
    }
    ? ! . fiber is_waiting { ^ T } {}
    ( __stop_waiting monitor fiber )
    F
}

unsafe @ __stop_waiting * _Monitor monitor * _Fiber fiber → v {
    : *_Fiber previous # *_Fiber . fiber previous_waiter
    : *_Fiber next # *_Fiber . fiber next_waiter
    ? == previous 0 { = . monitor first_fiber # i next } { = . previous next_waiter # i next }
    ? == next 0 { = . monitor last_fiber # i previous } { = . next previous_waiter # i previous }
    = . fiber is_waiting F
}

// Wakes one waiter, or `everyone`. The caller holds the lock.
inline unsafe @ __notify * _Monitor monitor b everyone → v {
    ? ( __program_names `runtime_run` ) {
        ~ != . monitor first_fiber 0 {
            : *_Fiber fiber # *_Fiber . monitor first_fiber
            ( __stop_waiting monitor fiber )
            ( __fiber_wake fiber )
            ? everyone {} { ^ }
        }
    } {}
    ? == . monitor threads_waiting 0 { ^ } {}
    : *u condition ( __offset monitor Z _Pthread )
    ? everyone { ( __c_pthread_cond_broadcast condition ) } { ( __c_pthread_cond_signal condition ) }
}

// The zeroed value that the word at `slot` leads to, made on first use and kept for good.
unsafe @ __static [A] * i slot → *A {
    : i block ( __atomic `load` `acquire` slot )
    ? != block 0 ( rcbox_ptr [A] block ) ( shared_publish_once [A] # i slot ( shared_zero [A] ) )
}

// A closure on its way to another thread or fiber, as the address of a copy.
unsafe @ __job_of ( @ v ) body → i {
    ( mem_send_check [( @ v )] body `a closure` )
    : *( @ v ) slot ( __allocate Z ( @ v ) )
    = . slot 0 body
    # i slot
}

unsafe @ __job_take i job → ( @ v ) {
    : *( @ v ) slot # *( @ v ) job
    : ( @ v ) body ( __taken_from slot . slot 0 )
    ( __deallocate slot )
    body
}

// The whole life of a thread or fiber.
@ __job_run i job → v {
    {
        : ( @ v ) body ( __job_take job )
        ( body )
    }
    ( __thread_end )
}

// Starts a thread that runs a job and gives its id; 0, with the job dropped, on failure.
@ __thread_start i job → i {
    : ~ i id 0
    ? == ( __c_pthread_create id 0 ( __function_address __thread_main ) job ) 0 { ^ id } {}
    ( __job_take job )
    0
}

@ __thread_main i job → i {
    ( __nurl_crash_thread_start )
    ( __job_run job )
    0
}

& `c` @ __nurl_crash_thread_start → v

& `c` @ __c_pthread_cond_broadcast * u condition → i32

& `c` @ __c_pthread_cond_clockwait * u condition * u mutex i32 clock inout _Timespec until → i32

& `c` @ __c_pthread_cond_signal * u condition → i32

& `c` @ __c_pthread_cond_wait * u condition * u mutex → i32

& `c` @ __c_pthread_create inout i id i attributes s entry i argument → i32

& `c` @ __c_pthread_detach i id → i32

& `c` @ __c_pthread_join i id i result → i32

& `c` @ __c_pthread_mutex_lock * u mutex → i32

& `c` @ __c_pthread_mutex_trylock * u mutex → i32

& `c` @ __c_pthread_mutex_unlock * u mutex → i32
