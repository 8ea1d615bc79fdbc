// Computing the items of a Vec on several threads.

$ `stdlib/std/channel.nu`

/// `( f k )` for each `k` below `n`, in order, computed on up to `nt` threads. A panic on one of them aborts.
///     ( par_map_index [i] 5 2 \ i k → i { * k k } )  // => [0 1 4 9 16]
unsafe @ par_map_index [B : Send] i n i nt ( @ B i ) f → ( Vec B ) {
    ( __shares f )
    : ( Vec B ) results ( vec_with_cap [B] n )
    ? & > n 1 > nt 1 { ( __fill_in_parallel [B] results n ( __min nt n ) f ) } {}
    ~ < ( vec_len [B] results ) n { ( vec_push [B] results ( f ( vec_len [B] results ) ) ) }
    results
}

// Leaves `results` empty if no thread starts.
unsafe @ __fill_in_parallel [B] ( Vec B ) results i count i thread_count ( @ B i ) f → v {
    : *__Buffer buffer . results ctl
    ( __buffer_mark buffer 0 count Z B )
    : *B items . buffer data
    : RawBlock counter ( raw_block_zero 8 )
    : *i claimed ( raw_block_ptr counter )
    // The threads end before this call does, so they can borrow `f` and copy none of its captures.
    : *u code # *u f 0
    : *u captures # *u f 1
    // Small shares even out unequal items, and still keep the counter quiet.
    : i share + / count * thread_count 64 1
    : ( Vec i ) threads ( vec_new [i] )
    ~ < ( vec_len [i] threads ) thread_count {
        : i thread ( __thread_start ( __job_of \ → v {
            : ( @ B i ) compute ( __closure [( @ B i )] code captures )
            ~ T {
                : ~ i k ( __atomic `add` `relaxed` claimed share )
                : i end ( __min + k share count )
                ? >= k count { break } {}
                ~ < k end {
                    = . items k ( compute k )
                    = k + k 1
                }
            }
        } ) )
        ? == thread 0 { break } {}
        ( vec_push [i] threads thread )
    }
    ~ thread threads { ( __c_pthread_join thread 0 ) }
    ? ( vec_is_empty [i] threads ) {} { = . buffer length count }
}
