// Functions as arguments: map, filter and fold over 10,000 numbers, over and over.

$ `stdlib/core/vec.nu`
$ `random.nu`

@ main → v {
    : i rounds ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec i ) numbers ( vec_with_cap [i] 10000 )
    ~ < ( vec_len [i] numbers ) 10000 { ( vec_push [i] numbers ( next_random state ) ) }
    : ~ i total 0
    : ~ i round 0
    ~ < round rounds {
        : ( Vec i ) mapped ( vec_map [i i] numbers \ i x → i { + * x 3 round } )
        : ( Vec i ) kept ( vec_filter [i] mapped \ i x → b { != % x 16 0 } )
        = total ( vec_fold [i i] kept total \ i sum i x → i { + sum ^^ x >> x 7 } )
        = round + round 1
    }
    ( nurl_println_int total )
}
