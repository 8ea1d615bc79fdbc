// Short loops over small arrays: the most prefix reversals that any permutation needs.

$ `stdlib/core/vec.nu`

@ flips ( Vec i ) order ( Vec i ) pile → i {
    : ~ i k 0
    ~ < k ( vec_len [i] order ) {
        ( vec_put [i] pile k ( vec_at [i] order k ) )
        = k + k 1
    }
    : ~ i count 0
    ~ != ( vec_at [i] pile 0 ) 0 {
        : ~ i low 0
        : ~ i high ( vec_at [i] pile 0 )
        ~ < low high {
            ( vec_swap [i] pile low high )
            = low + low 1
            = high - high 1
        }
        = count + count 1
    }
    count
}

@ most_flips ( Vec i ) order ( Vec i ) pile i fixed → i {
    : i n ( vec_len [i] order )
    ? == fixed n { ^ ( flips order pile ) } {}
    : ~ i most 0
    : ~ i k fixed
    ~ < k n {
        ( vec_swap [i] order fixed k )
        : i found ( most_flips order pile + fixed 1 )
        ? > found most { = most found } {}
        ( vec_swap [i] order fixed k )
        = k + k 1
    }
    most
}

@ main → v {
    : i n ( atoll ( nurl_argv 1 ) )
    ( nurl_println_int ( most_flips ( vec_iota 0 n ) ( vec_zeroed [i] n ) 0 ) )
}
