// The figures of each endpoint: a method and a route.

$ `stdlib/std/cmp.nu`
$ `stdlib/std/fmt.nu`
$ `stdlib/std/sort.nu`
$ `latency.nu`
$ `request.nu`

: Endpoint {
    String method
    String route
    i server_errors
    ( Vec i ) latencies
}

: EndpointSummary {
    String name
    i requests
    i server_errors
    Latency latency
}

@ endpoint_name String method String route → String { ( fmt2 `{} {}` ( string_data method ) ( string_data route ) ) }

// The slow spot: a linear search that formats and lowercases the name of every endpoint that it passes.
@ find_endpoint ( Vec Endpoint ) endpoints String name → ?i {
    : ~ i index 0
    ~ endpoint endpoints {
        ? ( __same_but_for_case ( endpoint_name . endpoint method . endpoint route ) name ) { ^ @ ?i { T index } } {}
        = index + index 1
    }
    @ ?i { F }
}

@ __same_but_for_case String left String right → b { ( string_eq ( string_to_lower left ) ( string_to_lower right ) ) }

@ record_endpoint inout ( Vec Endpoint ) endpoints Request request → v {
    : i index ?? ( find_endpoint endpoints ( endpoint_name . request method . request route ) ) {
        T found → found
        F → ( __add_endpoint endpoints request )
    }
    ( vec_update [Endpoint] endpoints index \ inout Endpoint endpoint → v {
        ( vec_push [i] . endpoint latencies . request milliseconds )
        ? ( is_server_error request ) { = . endpoint server_errors + . endpoint server_errors 1 } {}
    } )
}

// Gives the new endpoint's index.
@ __add_endpoint ( Vec Endpoint ) endpoints Request request → i {
    : Endpoint endpoint @ Endpoint { ( string_clone . request method ) ( string_clone . request route ) 0 ( vec_new [i] ) }
    ( vec_push [Endpoint] endpoints endpoint )
    - ( vec_len [Endpoint] endpoints ) 1
}

@ summarise_endpoint Endpoint endpoint → EndpointSummary {
    @ EndpointSummary {
        ( endpoint_name . endpoint method . endpoint route )
        ( vec_len [i] . endpoint latencies )
        . endpoint server_errors
        ( latency_of . endpoint latencies )
    }
}

// The `top` endpoints with the highest score. Ties go by name.
@ rank_endpoints ( Vec EndpointSummary ) summaries i top ( @ i EndpointSummary ) score → ( Vec EndpointSummary ) {
    : ( Vec EndpointSummary ) ranked ( vec_clone [EndpointSummary] summaries )
    ( sort_by [EndpointSummary] ranked \ EndpointSummary left EndpointSummary right → i {
        : i order ( cmp_int ( score right ) ( score left ) )
        ? != order 0 order ( cmp_string . left name . right name )
    } )
    ( vec_truncate [EndpointSummary] ranked top )
    ranked
}
