// Three cursors over two arrays: a top-down merge sort.

$ `stdlib/core/vec.nu`
$ `random.nu`

@ sort ( Vec i ) items ( Vec i ) spare i low i high → v {
    ? < - high low 2 { ^ } {}
    : i middle + low / - high low 2
    ( sort items spare low middle )
    ( sort items spare middle high )
    : ~ i left low
    : ~ i right middle
    : ~ i k low
    ~ < k high {
        ? | >= right high & < left middle <= ( vec_at [i] items left ) ( vec_at [i] items right ) {
            ( vec_put [i] spare k ( vec_at [i] items left ) )
            = left + left 1
        } {
            ( vec_put [i] spare k ( vec_at [i] items right ) )
            = right + right 1
        }
        = k + k 1
    }
    = k low
    ~ < k high {
        ( vec_put [i] items k ( vec_at [i] spare k ) )
        = k + k 1
    }
}

@ main → v {
    : i n ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec i ) items ( vec_with_cap [i] n )
    ~ < ( vec_len [i] items ) n { ( vec_push [i] items ( next_random state ) ) }
    ( sort items ( vec_zeroed [i] n ) 0 n )
    : ~ i checksum 0
    ~ item items { = checksum + * checksum 31 item }
    ( nurl_println_int checksum )
}
