$ `../../support/owners.nu`

@ once → ( @ v ) { : D d ( dd 1 ) \ → v { ( zap d ) } }

@ main → v {
    : jobs ( vec_new [( @ v )] )
    ( vec_push [( @ v )] jobs ( once ) )
    ~ round [i | 0 1] {
        ?? ( recover \ → v { ~ job jobs { ( job ) } } ) { T → ( tell `ran` ) F → ( tell `panicked` ) }
    }
}  // out: 1 | ran | panicked
