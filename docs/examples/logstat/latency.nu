// Latency percentiles, by the nearest-rank method: each one is a latency that really occurred.

$ `stdlib/std/cmp.nu`
$ `stdlib/std/sort.nu`

: Latency {
    i p50
    i p90
    i p99
    i max
}

// `milliseconds` holds at least one value.
@ latency_of ( Vec i ) milliseconds → Latency {
    : ( Vec i ) sorted ( vec_clone [i] milliseconds )
    ( sort_by [i] sorted \ i left i right → i { ( cmp_int left right ) } )
    @ Latency {
        ( __percentile sorted 50 )
        ( __percentile sorted 90 )
        ( __percentile sorted 99 )
        ( __percentile sorted 100 )
    }
}

@ __percentile ( Vec i ) sorted i percent → i {
    : i rank / + * ( vec_len [i] sorted ) percent 99 100
    ( vec_at [i] sorted - rank 1 )
}
