$ `../support/attempt.nu`
$ `../support/owners.nu`

@ pick b present → ?String { ? present @ ?String { T ( st ) } @ ?String { F } }

@ refill inout [i xs → v { = xs [i | 7] }

@ main → v {
    : ?String none ( pick F )
    : !String String good @ !String String { T ( st ) }
    : !String String bad @ !String String { F ( st ) }
    ( len . ( pick T ) 1 ) ( len . good 1 ) ( len . bad 2 )  // out: 2 | 2 | 2
    ( attempt \ → v { ( len . none 1 ) } )  // out: the option is `F`, so it has no payload
    ( attempt \ → v { ( len . bad 1 ) } )  // out: the result is `F`, so it has no payload 1
    ( attempt \ → v { ( len . good 2 ) } )  // out: the result is `T`, so it has no payload 2
    ( attempt \ → v { : job . @ ?( @ v ) { F } 1 ( job ) } )  // out: the option is `F`, so it has no payload

    // What has a zero still gives it, even from inside what has none.
    : ?H nobody @ ?H { F }
    : ~ ? [i empty @ ?[i { F }
    ( say . . nobody 1 k ) ( say . . empty 1 length )  // out: 0 | 0
    ( attempt \ → v { ( len . . nobody 1 t ) } )  // out: the option is `F`, so it has no payload

    // Nothing would drop an owner that was stored there.
    ( attempt \ → v { = . empty 1 [i | 1] } )  // out: the option is `F`, so it has no payload
    ( attempt \ → v { ( refill . empty 1 ) } )  // out: the option is `F`, so it has no payload
    = empty @ ?[i { T [i | 1 2] }
    ( refill . empty 1 ) ( say . . empty 1 length )  // out: 1
    = . empty 1 [i | 1 2 3] ( say . . empty 1 length )  // out: 3
    ( len . none 1 )  // panic: the option is `F`, so it has no payload
}
