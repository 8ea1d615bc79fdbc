// The running totals of a log.

$ `stdlib/std/time.nu`
$ `endpoints.nu`
$ `request.nu`

: i HOURS_PER_DAY 24
: i LAST_STATUS_CLASS 5

: Stats {
    i bad_lines
    i bytes
    i first_time
    i last_time
    ( Vec i ) latencies
    ( Vec i ) by_status_class
    ( Vec i ) by_hour
    ( Vec Endpoint ) endpoints
}

@ stats_new → Stats {
    @ Stats {
        0 0 0 0
        ( vec_new [i] )
        ( vec_zeroed [i] + LAST_STATUS_CLASS 1 )
        ( vec_zeroed [i] HOURS_PER_DAY )
        ( vec_new [Endpoint] )
    }
}

@ request_count Stats stats → i { ( vec_len [i] . stats latencies ) }

@ server_error_count Stats stats → i { ( vec_at [i] . stats by_status_class 5 ) }

@ record inout Stats stats Request request → v {
    // Servers log a request when it ends, so the lines are not in order of time.
    : b is_first == ( request_count stats ) 0
    : i time . request time
    ? | is_first < time . stats first_time { = . stats first_time time } {}
    ? | is_first > time . stats last_time { = . stats last_time time } {}

    = . stats bytes + . stats bytes . request bytes
    ( vec_push [i] . stats latencies . request milliseconds )
    ( __increment . stats by_status_class ( status_class request ) )
    ( __increment . stats by_hour . ( time_from_unix time ) hour )
    ( record_endpoint . stats endpoints request )
}

@ __increment ( Vec i ) counts i index → v { ( vec_put [i] counts index + ( vec_at [i] counts index ) 1 ) }
