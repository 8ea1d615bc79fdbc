$ `../../support/owners.nu`
$ `../../support/attempt.nu`
$ `stdlib/std/arc.nu`
$ `stdlib/std/thread.nu`
$ `stdlib/std/atomic.nu`

: Foreign { * u address }
unsafe % Send Foreign {}

@ sendable [A : Send] → i { 1 }

@ wait ! Thread ThreadErr spawned → v { ?? spawned { T thread → ( thread_join thread ) F → {} } }

@ main → v {
    : D moved ( dd 1 )
    : shared ( arc_new [String] ( st ) )
    : total ( atomic_new 0 )
    ( wait ( thread_spawn \ → v {
        ( see moved )
        ( atomic_add total ( string_len ( arc_get [String] shared ) ) )
        ( attempt \ → v { : D local ( dd 2 ) ( panic `there` ) } )
    } ) )  // out: 2 | there | 1
    ( say ( atomic_load total ) ) ( say ( arc_strong [String] shared ) )  // out: 2 | 1
    ( say + ( sendable [Foreign] ) ( sendable [( Vec H )] ) )  // out: 2
}
