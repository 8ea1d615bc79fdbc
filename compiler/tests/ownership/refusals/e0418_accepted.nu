$ `../../support/owners.nu`
$ `stdlib/std/thread.nu`

$ `stdlib/std/par.nu`

% Job [X] : Send { @ work X self → i }

% Job i { @ work i n → i { * n 2 } }

@ main → v {
    : t ( st )
    ~ n ( par_map_index [i] 2 2 \ i k → i { + k ( string_len t ) } ) { ( say n ) }  // out: 2 | 3
    : job ( dyn Job 21 )
    : s literal `static`
    : s view ( string_data t )
    ?? ( thread_spawn \ → v { ( say ( work job ) ) ( tell literal ) ( tell view ) } ) {
        T thread → ( thread_join thread )  // out: 42 | static | ab
        F → {}
    }
}
