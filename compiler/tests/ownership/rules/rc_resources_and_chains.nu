$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`

$ `stdlib/core/marker.nu`

: Port { i n }

% Drop Port { @ drop Port port → v { ( say . port n ) } }

% Resource Port {}

: Ring { Port port ( Vec ( Rc Ring ) ) next }
: Link { ? ( Rc Link ) next }

@ main → v {
    {
        : ring ( rc_new [Ring] @ Ring { @ Port { 1 } ( vec_new [( Rc Ring )] ) } )
        ( vec_push [( Rc Ring )] . ( rc_get [Ring] ring ) next ( rc_clone [Ring] ring ) )
    }
    ( say 0 )  // out: 1 | 0
    : ~ head ( rc_new [Link] @ Link {} )
    ~ n ( vec_iota 0 100000 ) { = head ( rc_new [Link] @ Link { @ ?( Rc Link ) { T head } } ) }
    ( say ( rc_strong [Link] head ) )  // out: 1
}
