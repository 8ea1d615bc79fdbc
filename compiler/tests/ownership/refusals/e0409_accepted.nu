$ `../../support/owners.nu`

@ main → v {
    : xs ( one_d )
    : ys ( vec_clone_with [D] xs \ D d → D { ( dd + . d n 1 ) } )
    ?? ( vec_pop [D] xs ) { T d → ( vec_push [D] ys d ) F → {} }
    ( say 0 )
}  // out: 0 | 2 | 1
