$ `../support/say.nu`
$ `stdlib/core/vec.nu`
$ `stdlib/std/thread.nu`
$ `stdlib/std/channel.nu`

@ main → v {
    : ( Channel i ) quiet ( chan_new [i] )
    : ( Channel i ) busy ( chan_new [i] )
    : worker ( thread_spawn \ → v {
        ~ n ( vec_iota 1 101 ) { ( chan_send [i] busy n ) }
        ( chan_close [i] busy )
    } )
    : ~ i sum 0
    ~ T {
        ?? {
            [i] quiet → got { ( say -1 ) }
            [i] busy → got { ?? got { T n → = sum + sum n F → break } }
        }
    }
    ?? worker { T thread → ( thread_join thread ) F → {} }
    ( say sum )  // out: 5050
}
