// The summary on standard output.

$ `stdlib/std/fmt.nu`
$ `stdlib/std/time.nu`
$ `endpoints.nu`
$ `latency.nu`
$ `stats.nu`
$ `text.nu`

: i ALERT_PERCENT 5
: i BAR_WIDTH 40
: i COLUMN_WIDTH 8

// `stats` holds at least one request.
@ print_report Stats stats i top → v {
    : ( Vec EndpointSummary ) summaries ( vec_map [Endpoint EndpointSummary] . stats endpoints
    \ Endpoint endpoint → EndpointSummary { ( summarise_endpoint endpoint ) } )

    ( print_overview stats )
    ( print_status_classes stats )
    ( print_latency ( latency_of . stats latencies ) )
    ( print_ranking `Busiest endpoints` summaries top \ EndpointSummary summary → i { . summary requests } )
    ( print_ranking `Slowest endpoints, by p90` summaries top \ EndpointSummary summary → i { . . summary latency p90 } )
    ( print_hours . stats by_hour )

    // The untested branch: the sample log is too healthy to take it.
    ? > * ( server_error_count stats ) 100 * ( request_count stats ) ALERT_PERCENT {
        ( print_alert stats summaries top )
    } {}
}

@ print_overview Stats stats → v {
    ( println_fmt1 `Requests   {}` ( nurl_str_int ( request_count stats ) ) )
    ( println_fmt1 `Bad lines  {}` ( nurl_str_int . stats bad_lines ) )
    ( println_fmt1 `Endpoints  {}` ( nurl_str_int ( vec_len [Endpoint] . stats endpoints ) ) )
    ( println_fmt1 `Sent       {}` ( string_data ( byte_size . stats bytes ) ) )
    : String first ( time_format_iso ( time_from_unix . stats first_time ) )
    : String last ( time_format_iso ( time_from_unix . stats last_time ) )
    ( println_fmt2 `Period     {} to {}` ( string_data first ) ( string_data last ) )
}

@ print_status_classes Stats stats → v {
    ( __print_title `Status` )
    : ~ i class 0
    ~ count . stats by_status_class {
        ? > count 0 {
            ( print_row [String |
            ( fmt1 `{}xx` ( nurl_str_int class ) )
            ( __number count )
            ( right_aligned ( percentage count ( request_count stats ) ) COLUMN_WIDTH )
            ] )
        } {}
        = class + class 1
    }
}

@ print_latency Latency latency → v {
    ( __print_title `Latency (ms)` )
    ( print_row [String | ( string_from `p50` ) ( __number . latency p50 )] )
    ( print_row [String | ( string_from `p90` ) ( __number . latency p90 )] )
    ( print_row [String | ( string_from `p99` ) ( __number . latency p99 )] )
    ( print_row [String | ( string_from `max` ) ( __number . latency max )] )
}

@ print_ranking s title ( Vec EndpointSummary ) summaries i top ( @ i EndpointSummary ) score → v {
    ( __print_title title )
    ( nurl_println `  requests       5xx    p50 ms    p90 ms  endpoint` )
    : ( Vec EndpointSummary ) ranked ( rank_endpoints summaries top score )
    ~ summary ranked {
        ( print_row [String |
        ( __number . summary requests )
        ( __number . summary server_errors )
        ( __number . . summary latency p50 )
        ( __number . . summary latency p90 )
        ( printable . summary name )
        ] )
    }
}

@ print_hours ( Vec i ) by_hour → v {
    ( __print_title `Requests by hour (UTC)` )
    : i busiest ( vec_fold [i i] by_hour 0 \ i most i count → i { ? > count most count most } )
    : ~ i hour 0
    ~ count by_hour {
        ( print_row [String |
        ( fmt2 `{}{}h` ( nurl_str_int / hour 10 ) ( nurl_str_int % hour 10 ) )
        ( __number count )
        ( bar count busiest BAR_WIDTH )
        ] )
        = hour + hour 1
    }
}

@ print_alert Stats stats ( Vec EndpointSummary ) summaries i top → v {
    : String share ( percentage ( server_error_count stats ) ( request_count stats ) )
    : String title ( fmt1 `ALERT: {} of the requests failed on the server` ( string_data share ) )
    : ( Vec EndpointSummary ) failing ( vec_filter [EndpointSummary] summaries
    \ EndpointSummary summary → b { > . summary server_errors 0 } )
    ( print_ranking ( string_data title ) failing top \ EndpointSummary summary → i { . summary server_errors } )
}

@ __print_title s title → v { ( println_fmt1 `\n{}` title ) }

@ __number i number → String { ( number_column number COLUMN_WIDTH ) }
