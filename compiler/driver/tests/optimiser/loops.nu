// What the generated loops share. Each call of one gets a fresh `World`.

$ `stdlib/core/string.nu`

: World { ( Vec i ) items i width i count ( Vec ( Vec i ) ) grid ? ( Vec i ) absent }

@ fresh_world → World {
    : ( Vec ( Vec i ) ) grid ( vec_new [( Vec i )] )
    ~ length [i | 12 9 14] { ( vec_push [( Vec i )] grid ( vec_iota length * length 2 ) ) }
    @ World { ( vec_iota 50 62 ) 3 0 grid @ ?( Vec i ) { F } }
}

@ digest ( Vec i ) items → i { ( vec_fold [i i] items 7 \ i sum i x → i { + * sum 31 x } ) }

@ world_digest World world → i {
    : ~ i sum + * . world width 1000 . world count
    ~ row . world grid { = sum + * sum 5 ( digest row ) }
    + sum ( digest . world items )
}

@ get_or ( Vec i ) items i at → i { ?? ( vec_get [i] items at ) { T x → x F → -7 } }

@ cell_of i row i column i width → i { + * row width column }

@ shorten ( Vec i ) items → v { ( vec_pop [i] items ) }

@ widen inout World world → v { = . world width + . world width 1 }

@ bump inout i value → v { = value + value 1 }

@ replace_items inout World world → v { = . world items ( vec_iota 0 6 ) }
