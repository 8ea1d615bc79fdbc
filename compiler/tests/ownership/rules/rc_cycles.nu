$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`

: Node { D mark ( Vec ( Rc Node ) ) edges }

@ node i n → ( Rc Node ) { ( rc_new [Node] @ Node { ( dd n ) ( vec_new [( Rc Node )] ) } ) }

@ link ( Rc Node ) from ( Rc Node ) to → v {
    ( vec_push [( Rc Node )] . ( rc_get [Node] from ) edges ( rc_clone [Node] to ) )
}

: Callback { D mark ? ( @ v ) run }

@ main → v {
    { : a ( node 1 ) : c ( node 1 ) ( link a c ) ( link c a ) }
    ( say 0 ) ( rc_collect )  // out: 0 | 1 | 1
    : held ( node 3 )
    ( link held held ) ( rc_collect )
    {
        : cell ( rc_new [Callback] @ Callback { ( dd 4 ) } )
        ( rc_set [Callback] cell @ Callback { ( dd 2 ) @ ?( @ v ) { T \ → v { ( rc_strong [Callback] cell ) } } } )
    }
    ( rc_collect ) ( say 0 )  // out: 4 | 2 | 0
}  // out: 3
