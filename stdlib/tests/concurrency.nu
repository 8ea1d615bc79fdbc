// Threads, locks, channels, fibers and TCP on loopback.

$ `support.nu`

@ join_all ( Vec Thread ) threads → v { ~ thread threads { ( is ( thread_join thread ) `0` ) } }

@ keep ( Vec Thread ) threads ! Thread ThreadErr started → v { ( vec_push [Thread] threads ( res_unwrap [Thread ThreadErr] started ) ) }

: ~ i guarded_count 0

@ locks → v {
    : Mutex lock ( mutex_new )
    : Cond finished ( cond_new )
    : Semaphore permits ( sem_new 2 )
    : Atomic inside ( atomic_new 0 )
    : Atomic most_inside ( atomic_new 0 )
    : ( Locked ( Vec i ) ) log ( locked_new [( Vec i )] ( vec_new [i] ) )
    : ( Vec Thread ) threads ( vec_new [Thread] )
    : ( Vec i ) numbers ( range 0 4 )
    ~ number numbers {
        ( keep threads ( thread_spawn_owned \ → v {
            ( range_each 0 500 \ i k → v {
                ( sem_acquire permits )
                ( atomic_max most_inside + ( atomic_add inside 1 ) 1 )
                ( locked_update [( Vec i )] log \ inout ( Vec i ) entries → v { ( vec_push [i] entries number ) } )
                ( atomic_sub inside 1 )
                ( sem_release permits )
                ( mutex_with lock \ → v { = guarded_count + guarded_count 1 } )
            } )
            ( cond_signal finished )
            ( cond_broadcast finished )
        } ) )
    }
    ( mutex_lock lock )
    ~ < guarded_count 2000 { ( cond_wait finished lock ) }
    ( mutex_unlock lock )
    ( is ( locked_await [( Vec i ) i] log \ inout ( Vec i ) entries → ?i { ( vec_get [i] ( range 0 ( vec_len [i] entries ) ) 1999 ) } ) `1999` )
    ( join_all threads )
    ( is ( thread_join ( vec_at [Thread] threads 0 ) ) `-1` )
    ( is <= ( atomic_load most_inside ) 2 `T` )
    ( is ( vec_fold [i i] ( locked_get [( Vec i )] log ) 0 \ i a i b → i { + a b } ) `3000` )

    ( panics `inside` \ → v { ( mutex_with lock \ → v { ( panic `inside` ) } ) } )
    ( panics `inside` \ → v { ( locked_with [( Vec i )] log \ ( Vec i ) entries → v { ( panic `inside` ) } ) } )
    ( panics `locked_restore: the value was not taken` \ → v { ( locked_restore [( Vec i )] log ( vec_new [i] ) ) } )
    ( mutex_with lock \ → v {} )
    ( mutex_free lock ) ( cond_free finished ) ( sem_free permits )
}

@ taken_values → v {
    : ( Locked String ) name ( locked_new [String] ( text `a` ) )
    : ( Channel String ) seen ( chan_new [String] )
    : String taken ( locked_take [String] name )
    ( thread_detach ( res_unwrap [Thread ThreadErr] ( thread_spawn \ → v { ( chan_send [String] seen ( locked_get [String] name ) ) } ) ) )
    ( sleep_ms 5 )
    ( string_push_str taken `b` )
    ( locked_restore [String] name taken )
    ( is ( chan_recv [String] seen ) `T 'ab'` )
}

@ readers_and_writers → v {
    : ( RwLocked ( Pair i i ) ) pair ( rw_new [( Pair i i )] ( pair_new [i i] 0 0 ) )
    : Atomic torn ( atomic_new 0 )
    : ( Vec Thread ) threads ( vec_new [Thread] )
    ~ < ( vec_len [Thread] threads ) 3 {
        ( keep threads ( thread_spawn \ → v {
            ( range_each 0 300 \ i k → v {
                ( wguard_update [( Pair i i )] ( rw_write [( Pair i i )] pair ) \ inout ( Pair i i ) both → v {
                    = . both first + . both first 1
                    = . both second + . both second 1
                } )
                : ( RGuard ( Pair i i ) ) guard ( rw_read [( Pair i i )] pair )
                ( atomic_add torn - . ( rguard_get [( Pair i i )] guard ) first . ( rw_get [( Pair i i )] pair ) second )
            } )
        } ) )
    }
    ( join_all threads )
    ( is ( atomic_load torn ) `0` )
    ( panics `nurl: cannot take an RwLocked for reading: this thread already holds it for writing (it would wait for itself)` \ → v {
        : ( WGuard ( Pair i i ) ) guard ( rw_write [( Pair i i )] pair )
        ( rw_get [( Pair i i )] pair )
    } )
    ( panics `nurl: cannot take an RwLocked for writing: this thread already holds it for reading (it would wait for itself)` \ → v {
        : ( RGuard ( Pair i i ) ) guard ( rw_read [( Pair i i )] pair )
        ( rw_write [( Pair i i )] pair )
    } )
    ( is . ( rw_get [( Pair i i )] pair ) first `900` )
}

@ channels → v {
    : ( Channel i ) numbers ( chan_new [i] )
    : ( Channel String ) names ( chan_new [String] )
    : ( Arc String ) prefix ( arc_new [String] ( text `n` ) )
    : ( Vec Thread ) threads ( vec_new [Thread] )
    ( keep threads ( thread_spawn \ → v { ( range_each 0 1000 \ i k → v { ( chan_send [i] numbers k ) } ) } ) )
    ( keep threads ( thread_spawn \ → v {
        ( sleep_ms 5 )
        ( range_each 0 1000 \ i k → v { ( chan_send [String] names ( string_concat ( arc_get [String] prefix ) ( show k ) ) ) } )
    } ) )
    : ~ i total 0
    : ~ i received 0
    ~ < received 2000 {
        ?? {
            [i] numbers → got { = total + total ( opt_unwrap [i] got ) }
            [String] names → got { = total + total ( string_len ( opt_unwrap [String] got ) ) }
        }
        = received + received 1
    }
    ( join_all threads )
    ( is total `503390` )
    ( is ( arc_strong [String] prefix ) `1` )
    ( chan_send [String] names ( text `never received` ) )
    ( chan_close [i] ( Channel_share [i] numbers ) )
    ?? { [i] numbers → got { ( is got `F` ) } }
    ( chan_free [i] numbers )
}

: Parcel { ( Vec ( Box ( Deque ( HashMap i Cell ) ) ) ) contents }

@ parcel Cell cell → Parcel {
    : ( HashMap i Cell ) map ( map_new [i Cell] )
    ( map_set [i Cell] map 0 cell \ i k → i { k } \ i a i b → b { == a b } )
    : ( Deque ( HashMap i Cell ) ) queue ( deque_new [( HashMap i Cell )] )
    ( deque_push_back [( HashMap i Cell )] queue map )
    : ( Vec ( Box ( Deque ( HashMap i Cell ) ) ) ) contents ( vec_new [( Box ( Deque ( HashMap i Cell ) ) )] )
    ( vec_push [( Box ( Deque ( HashMap i Cell ) ) )] contents ( box_new [( Deque ( HashMap i Cell ) )] queue ) )
    @ Parcel { contents }
}

@ crossing_handles → v {
    : ( Channel Parcel ) post ( chan_new [Parcel] )
    ( is ( chan_send [Parcel] post ( parcel ( cell_new 1 ) ) ) `T` )
    : Parcel kept ( parcel ( cell_new 1 ) )
    ( panics `a handle that is not Sync cannot move to another thread while a copy of it stays behind` \ → v {
        ( chan_send [Parcel] post ( mem_dup kept ) )
    } )
    : ( Arc i ) shared ( arc_new [i] 1 )
    ( is ( opt_is_some [( Arc i )] ( arc_weak_upgrade [i] ( mem_dup ( arc_downgrade [i] shared ) ) ) ) `T` )
}

@ parallel_map → v {
    : ( Vec String ) names ( words `a bb ccc` )
    : ( Vec String ) made ( par_map_index [String] 1000 3 \ i k → String { ( string_concat ( vec_at [String] names % k 3 ) ( show k ) ) } )
    ( is ( vec_len [String] made ) `1000` )
    ( is ( vec_at [String] made 998 ) `'ccc998'` )
    ( is ( par_map_index [i] 2 1 \ i k → i { k } ) `[0 1]` )
}

: Cycle { ? ( Rc Cycle ) next }

@ fibers → v {
    ( runtime_init 1 )
    : ( Channel i ) woken ( chan_new [i] )
    : Mutex lock ( mutex_new )
    : ( Vec i ) delays ( vec_map [i i] ( range 0 8 ) \ i k → i { % * k 5 8 } )
    // They sleep at the same time, each inside a `recover` of its own.
    ( mutex_lock lock )
    ~ delay delays {
        ( spawn_owned \ → v {
            ( mutex_with lock \ → v { ( yield ) } )
            : !v PanicInfo outcome ( recover \ → v {
                : i start ( monotonic_ns )
                ( sleep_ms * delay 5 )
                ( panic ( nurl_str_int ? >= ( elapsed_ms_since start ) * delay 5 delay -1 ) )
            } )
            ?? outcome { T → {} F info → { ( chan_send [i] woken - ( atoll ( string_data . info msg ) ) delay ) } }
            : ( Rc Cycle ) cycle ( rc_new [Cycle] @ Cycle {} )
            ( rc_set [Cycle] cycle @ Cycle { @ ?( Rc Cycle ) { T ( rc_clone [Cycle] cycle ) } } )
        } )
    }
    ( mutex_unlock lock )
    ( runtime_run )
    ( is ( vec_map [i i] delays \ i k → i { ( opt_unwrap [i] ( chan_try_recv [i] woken ) ) } ) `[0 0 0 0 0 0 0 0]` )

    : PosixPipe ends ( opt_unwrap [PosixPipe] ( posix_pipe ) )
    : Cond never ( cond_new )
    : Fiber first ( spawn \ → v { ( chan_send [i] woken ( wait_readable . ends rd 60000 ) ) } )
    ( fiber_join ( spawn \ → v {
        ( chan_send [i] woken ( wait_readable . ends rd 1 ) )
        ( mutex_with lock \ → v { ( chan_send [i] woken # i ( cond_wait_ms never lock 1 ) ) } )
        ( chan_send [i] woken + ( wait_writable . ends wr -1 ) # i ( opt_is_some [Fiber] ( fiber_current ) ) )
        ( fd_write_all . ends wr ( bytes_from_str `x` ) )
        ( fiber_join first )
    } ) )
    ( is ( vec_map [i i] ( range 0 4 ) \ i k → i { ( opt_unwrap [i] ( chan_try_recv [i] woken ) ) } ) `[0 0 2 1]` )
    ( runtime_run )
    ( runtime_shutdown )
}

@ port_of TcpListener listener → i { ( atoll ( nurl_str_slice ( string_data ( tcp_local_addr listener ) ) 10 5 ) ) }

@ echo TcpConn conn → v { ~ T { ?? ( tcp_read_chunk conn 4096 ) { T bytes → ( tcp_write_all conn bytes ) F _ → break } } }

@ round_trip TcpConn conn s message → b {
    ( tcp_write_str conn message )
    ?? ( tcp_read_chunk conn 64 ) { T bytes → ( bytes_eq bytes ( bytes_from_str message ) ) F _ → F }
}

: i CLIENTS 1000

@ many_connections → v {
    ( runtime_init 2 )
    : TcpListener listener ( res_unwrap [TcpListener NetErr] ( tcp_listen `127.0.0.1` 0 ) )
    : i port ( port_of listener )
    : ( Channel i ) reports ( chan_new [i] )
    : ( Channel i ) gate ( chan_new [i] )
    ( spawn \ → v {
        ~ T {
            ?? ( tcp_accept listener ) {
                T conn → { ( spawn \ → v { ( echo conn ) } ) }
                F error → {
                    ( chan_send [i] reports # i == error NetClosed )
                    break
                }
            }
        }
    } )
    ( range_each 0 CLIENTS \ i k → v {
        ( spawn \ → v {
            : TcpConn conn ( res_unwrap [TcpConn NetErr] ( tcp_connect `127.0.0.1` port ) )
            ( chan_send [i] reports # i ( round_trip conn ( nurl_str_int k ) ) )
            ( chan_recv [i] gate )
            ( chan_send [i] reports # i ( round_trip conn `again` ) )
        } )
    } )
    : ( @ i ) successes \ → i { ( vec_fold [i i] ( range 0 CLIENTS ) 0 \ i sum i k → i { + sum ( opt_unwrap [i] ( chan_recv [i] reports ) ) } ) }
    // No client goes on, or hangs up, until every one has been answered.
    ( is ( successes ) `1000` )
    ( chan_close [i] gate )
    ( is ( successes ) `1000` )
    ( tcp_close_listener listener )
    ( is ( chan_recv [i] reports ) `T 1` )
    ( runtime_run )
    ( runtime_shutdown )
}

unsafe @ blocking_sockets → v {
    : TcpListener listener ( res_unwrap [TcpListener NetErr] ( tcp_listen_with_backlog `127.0.0.1` 0 4 ) )
    : i port ( port_of listener )
    ( is ( res_err [TcpListener NetErr] ( tcp_listen `127.0.0.1` port ) ) `T NetAddrInUse` )
    ( is ( res_err [TcpListener NetErr] ( tcp_listen `127.0.0.1` -1 ) ) `T NetBind` )
    : TcpConn client ( res_unwrap [TcpConn NetErr] ( tcp_connect_timeout `127.0.0.1` port 60000 ) )
    : TcpConn server ( res_unwrap [TcpConn NetErr] ( tcp_accept listener ) )
    ( is ( nurl_str_eq ( tcp_peer_addr client ) ( string_data ( tcp_local_addr listener ) ) ) `1` )
    ( tcp_set_timeout client 5 )
    ( is ( tcp_read_chunk client 10 ) `F NetTimeout` )
    ( tcp_set_timeout client 0 )

    : Thread sender ( res_unwrap [Thread ThreadErr] ( thread_spawn \ → v {
        ( tcp_write_all2 server ( bytes_from_str `head` ) ( vec_zeroed [u] 8000000 ) )
    } ) )
    : ~ i received 0
    ~ T { ?? ( tcp_read_chunk client 1000000 ) { T bytes → = received + received ( vec_len [u] bytes ) F _ → break } }
    ( thread_join sender )
    ( is received `8000004` )
    ( tcp_close_conn client )
    ( is ( tcp_write_str client `late` ) `F NetClosed` )
    ( is ( tcp_read_chunk client 1 ) `F NetClosed` )

    ( nurl_signal_install_shutdown # i . # *i + # i . listener ctl 8 0 )
    ( nurl_signal_trigger_shutdown )
    ( is ( res_err [TcpConn NetErr] ( tcp_accept listener ) ) `T NetClosed` )
}

: Limit { i soft i hard }

& `c` @ getrlimit i32 resource inout Limit limit → i32

& `c` @ setrlimit i32 resource inout Limit limit → i32

// Both ends of every connection are in this process.
unsafe @ allow_many_descriptors → v {
    : ~ Limit limit @ Limit {}
    ( getrlimit 7 limit )
    = . limit soft . limit hard
    ( setrlimit 7 limit )
}

@ main → i {
    ( allow_many_descriptors )
    ( locks ) ( blame `locks` )
    ( taken_values ) ( blame `taken_values` )
    ( readers_and_writers ) ( blame `readers_and_writers` )
    ( channels ) ( blame `channels` )
    ( crossing_handles ) ( blame `crossing_handles` )
    ( parallel_map ) ( blame `parallel_map` )
    ( fibers ) ( blame `fibers` )
    ( many_connections ) ( blame `many_connections` )
    ( blocking_sockets ) ( blame `blocking_sockets` )
    ( finish )
}
