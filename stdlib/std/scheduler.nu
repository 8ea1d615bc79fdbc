// The worker threads that run fibers. A fiber stays on the worker that it was given to.

$ `stdlib/std/monitor.nu`
$ `stdlib/std/fiber_stack.nu`

// A counted block: the worker owns one count until the fiber ends.
: _Fiber {
    _Monitor monitor b has_ended  // for those who join it
    i job i worker _Context context b has_returned
    i next_ready b is_parked b was_woken  // under its worker's lock
    i previous_waiter i next_waiter b is_waiting  // under the lock of the monitor that it waits on
    i deadline i timer_index b descriptor_is_ready  // its worker's alone
}

: _Worker {
    _Monitor monitor i first_ready i last_ready b is_asleep b must_stop
    i number i thread _Descriptor poller _Descriptor alarm
    _Context context i awaited_descriptors ( Vec i ) timers ( Vec i ) spare_stacks
}

: _Scheduler { _Monitor monitor i workers i worker_count i spawned i alive }

: ~ i __scheduler_slot 0

unsafe @ __scheduler → *_Scheduler { ( __static [_Scheduler] ( mem_addr __scheduler_slot ) ) }

: i __EPOLL_ADD 1
: i __EPOLL_DELETE 2
: i __EPOLL_ONCE 0x40000000
: i __EVENTS_PER_POLL 256

// C's `struct epoll_event` is packed on x86-64 only. Either way its data is the last eight bytes.
: ~ i __event_size 0

unsafe @ __watch * _Worker worker i fd i events i data → i {
    : ~ _Timespec event @ _Timespec { events 0 }
    : *u bytes ( __address_of [_Timespec] event )
    ( __slice_put_word ( slice_from_raw [u] bytes 16 ) - __event_size 8 data 8 )
    # i ( __c_epoll_ctl . . worker poller fd __EPOLL_ADD fd bytes )
}

unsafe @ __worker_start i number → *_Worker {
    = __event_size ( nurl_native_sizeof `epoll_event` )
    : *_Worker worker ( __allocate Z _Worker )
    = . worker 0 @ _Worker {
        @ _Monitor {} 0 0 F F number 0
        @ _Descriptor { ( __c_epoll_create1 __O_CLOEXEC ) } @ _Descriptor { ( __c_eventfd 0 | __O_CLOEXEC __O_NONBLOCK ) }
        @ _Context {} 0 ( vec_new [i] ) ( vec_new [i] )
    }
    : i address # i worker
    ? == ( __watch worker . . worker alarm fd __POLLIN 0 ) 0 {
        = . worker thread ( __thread_start ( __job_of \ → v { ( __worker_run # *_Worker address ) } ) )
    } {}
    ? == . worker thread 0 { ( __abort `cannot start a worker thread for fibers` ) } {}
    worker
}

unsafe @ __worker_stop * _Worker worker → v {
    ( __c_pthread_mutex_lock worker )
    = . worker must_stop T
    ( __c_eventfd_write . . worker alarm fd 1 )
    ( __unlock worker )
    ( __c_pthread_join . worker thread 0 )
    ~ stack . worker spare_stacks { ( __stack_unmap stack ) }
    ( mem_drop_range [_Worker] worker 0 1 )
    ( __deallocate worker )
}

unsafe @ __worker_run * _Worker worker → v {
    : RawBlock events ( raw_block * __EVENTS_PER_POLL __event_size )
    ( __context_of_thread . worker context )
    ~ T {
        ( __lock worker )
        : ~ * _Fiber fiber # *_Fiber . worker first_ready
        : b is_idle == fiber 0
        : b must_stop . worker must_stop
        = . worker first_ready 0
        = . worker is_asleep is_idle
        ( __unlock worker )
        ? must_stop { break } {}
        ~ != fiber 0 {
            : *_Fiber next # *_Fiber . fiber next_ready
            ( __worker_resume worker fiber )
            = fiber next
        }
        ? | is_idle > . worker awaited_descriptors 0 { ( __worker_poll worker events is_idle ) } {}
        ~ ( __has_passed ( __next_deadline worker ) ) {
            : *_Fiber due ( __timer_at worker 0 )
            ( __timer_remove worker due )
            ( __fiber_wake due )
        }
    }
}

unsafe @ __worker_poll * _Worker worker RawBlock events b may_sleep → v {
    : i timeout ? may_sleep ( __timeout_ms ( __next_deadline worker ) ) 0
    : i count ( __c_epoll_wait . . worker poller fd ( raw_block_ptr events ) __EVENTS_PER_POLL timeout )
    ( __lock worker )
    = . worker is_asleep F
    ( __unlock worker )
    : ( Slice u ) reported ( slice_from_raw [u] ( raw_block_ptr events ) * count __event_size )
    : ~ i end __event_size
    ~ <= end ( slice_len [u] reported ) {
        : *_Fiber fiber # *_Fiber ( slice_u64_le reported - end 8 )
        : ~ i alarms 0
        ? == fiber 0 { ( __c_eventfd_read . . worker alarm fd alarms ) } {
            = . fiber descriptor_is_ready T
            ( __fiber_wake fiber )
        }
        = end + end __event_size
    }
}

// Runs a fiber until it parks or ends. It gets its stack only now, so short fibers share a few.
unsafe @ __worker_resume * _Worker worker * _Fiber fiber → v {
    ? == . . fiber context stack 0 {
        : i stack ?? ( vec_pop [i] . worker spare_stacks ) { T spare → spare F → ( __stack_map ) }
        ( __context_start . fiber context stack ( __function_address __fiber_main ) # i fiber )
    } {}
    : *i words ( __thread_words )
    = . words __RUNNING_FIBER # i fiber
    ( __context_switch . worker context . fiber context F )
    ? ! . fiber has_returned { ^ } {}
    ( __context_end . fiber context )
    ? < ( vec_len [i] . worker spare_stacks ) 64 { ( vec_push [i] . worker spare_stacks . . fiber context stack ) } {
        ( __stack_unmap . . fiber context stack )
    }
    ( rcbox_release [_Fiber] - # i fiber 8 )
    : *_Scheduler scheduler ( __scheduler )
    : _Held held ( __hold scheduler )
    = . scheduler alive - . scheduler alive 1
    ? == . scheduler alive 0 { ( __notify scheduler T ) } {}
}

unsafe @ __fiber_main * _Fiber fiber → v {
    ( __context_arrive . # *_Worker . fiber worker context )
    ( __job_run . fiber job )
    ( __lock fiber )
    = . fiber has_ended T
    ( __notify fiber T )
    ( __unlock fiber )
    = . fiber has_returned T
    ( __fiber_suspend fiber )
}

// The thread words that belong to a fiber: its panic state, its cycle collector, and itself.
: _FiberWords { i w0 i w1 i w2 i w3 i w4 i w5 i w6 i w7 }

unsafe @ __fiber_suspend * _Fiber fiber → v {
    : *_FiberWords words ( __thread_words )
    : _FiberWords saved . words 0
    = . words 0 @ _FiberWords {}
    ( __context_switch . fiber context . # *_Worker . fiber worker context . fiber has_returned )
    = . words 0 saved
}

// Makes a parked fiber ready, or else makes its next park return at once.
unsafe @ __fiber_wake * _Fiber fiber → v {
    : *_Worker worker # *_Worker . fiber worker
    ( __c_pthread_mutex_lock worker )
    = . fiber was_woken ! . fiber is_parked
    ? . fiber is_parked {
        = . fiber is_parked F
        = . fiber next_ready 0
        : *_Fiber last # *_Fiber . worker last_ready
        ? == . worker first_ready 0 { = . worker first_ready # i fiber } { = . last next_ready # i fiber }
        = . worker last_ready # i fiber
        ? . worker is_asleep { ( __c_eventfd_write . . worker alarm fd 1 ) } {}
        = . worker is_asleep F
    } {}
    ( __unlock worker )
}

// Marks the running fiber as parked; F if it has been woken since it last was.
unsafe @ __fiber_may_park * _Fiber fiber → b {
    : *_Worker worker # *_Worker . fiber worker
    ( __c_pthread_mutex_lock worker )
    : b may_park ! . fiber was_woken
    = . fiber was_woken F
    = . fiber is_parked may_park
    ( __unlock worker )
    may_park
}

// Suspends the running fiber until it is woken or the deadline passes. It may return early.
unsafe @ __fiber_park i deadline → v {
    : *_Fiber fiber ( __running_fiber )
    : *_Worker worker # *_Worker . fiber worker
    ? ! ( __fiber_may_park fiber ) { ^ } {}
    = . fiber deadline deadline
    ? != deadline __NEVER {
        ( vec_push [i] . worker timers # i fiber )
        ( __timer_settle worker fiber - ( vec_len [i] . worker timers ) 1 )
    } {}
    ( __fiber_suspend fiber )
    ? != . fiber deadline __NEVER { ( __timer_remove worker fiber ) } {}
}

unsafe @ __fiber_yield → v {
    : *_Fiber fiber ( __running_fiber )
    ~ ! ( __fiber_may_park fiber ) {}
    ( __fiber_wake fiber )
    ( __fiber_suspend fiber )
}

// `__await_descriptor` in a fiber. What cannot be polled, such as a regular file, counts as ready.
unsafe @ __fiber_await i fd i events i deadline → b {
    : *_Fiber fiber ( __running_fiber )
    : *_Worker worker # *_Worker . fiber worker
    ? != ( __watch worker fd | events __EPOLL_ONCE # i fiber ) 0 {
        ? != ( nurl_errno_get ) __EEXIST { ^ T } {}
        // Another fiber of this worker waits on it, and epoll takes each descriptor once.
        : _Descriptor twin @ _Descriptor { ( fcntl fd __DUPLICATE_CLOEXEC 0 ) }
        ^ ( __fiber_await . twin fd events deadline )
    } {}
    = . fiber descriptor_is_ready F
    = . worker awaited_descriptors + . worker awaited_descriptors 1
    ~ T {
        ( __fiber_park deadline )
        ? | . fiber descriptor_is_ready ( __has_passed deadline ) { break } {}
    }
    = . worker awaited_descriptors - . worker awaited_descriptors 1
    ( __c_epoll_ctl . . worker poller fd __EPOLL_DELETE fd # *u 0 )
    . fiber descriptor_is_ready
}

// The timers are a binary heap of fibers, each of which knows its index, so that it can leave early.
unsafe @ __timer_at * _Worker worker i index → *_Fiber { # *_Fiber ( vec_at [i] . worker timers index ) }

unsafe @ __deadline_at * _Worker worker i index → i {
    ? < index ( vec_len [i] . worker timers ) . ( __timer_at worker index ) deadline __NEVER
}

unsafe @ __next_deadline * _Worker worker → i { ( __deadline_at worker 0 ) }

unsafe @ __timer_put * _Worker worker i index * _Fiber fiber → v {
    ( vec_put [i] . worker timers index # i fiber )
    = . fiber timer_index index
}

// Moves the hole at `start` up or down to where `fiber` belongs, and puts it there.
unsafe @ __timer_settle * _Worker worker * _Fiber fiber i start → v {
    : ~ i hole start
    ~ T {
        : i parent >> - hole 1 1
        : i left + * hole 2 1
        : i child + left # i < ( __deadline_at worker + left 1 ) ( __deadline_at worker left )
        : i next ? & > hole 0 < . fiber deadline ( __deadline_at worker parent ) parent
        ? < ( __deadline_at worker child ) . fiber deadline child
        { break }
        ( __timer_put worker hole ( __timer_at worker next ) )
        = hole next
    }
    ( __timer_put worker hole fiber )
}

unsafe @ __timer_remove * _Worker worker * _Fiber fiber → v {
    : *_Fiber last ( __timer_at worker - ( vec_len [i] . worker timers ) 1 )
    ( vec_pop [i] . worker timers )
    ? != last fiber { ( __timer_settle worker last . fiber timer_index ) } {}
    = . fiber deadline __NEVER
}

& `c` @ __c_epoll_create1 i32 flags → i32

& `c` @ __c_epoll_ctl i32 poller i32 operation i32 fd * u event → i32

& `c` @ __c_epoll_wait i32 poller * u events i32 room i32 timeout → i32

& `c` @ __c_eventfd u32 first i32 flags → i32

& `c` @ __c_eventfd_read i32 fd inout i count → i32

& `c` @ __c_eventfd_write i32 fd i count → i32
