// A priority queue and adjacency lists: shortest paths in a random graph.

$ `stdlib/std/cmp.nu`
$ `stdlib/std/heap.nu`
$ `stdlib/std/int.nu`
$ `random.nu`

: Step { i node i cost }

@ total_distance ( Vec ( Vec Step ) ) graph i start → i {
    : i nodes ( vec_len [( Vec Step )] graph )
    : ( Vec i ) best ( vec_with_cap [i] nodes )
    ~ < ( vec_len [i] best ) nodes { ( vec_push [i] best INT_MAX ) }
    : ( @ i Step Step ) by_cost \ Step one Step other → i { ( cmp_int . one cost . other cost ) }
    : ( Heap Step ) heap ( heap_new [Step] )
    : ~ i total 0
    ( vec_put [i] best start 0 )
    ( heap_push [Step] heap @ Step { start 0 } by_cost )
    ~ T {
        : Step here ?? ( heap_pop [Step] heap by_cost ) {
            T step → step
            F → break
        }
        ? > . here cost ( vec_at [i] best . here node ) { continue } {}
        = total + total . here cost
        ~ edge ( vec_at [( Vec Step )] graph . here node ) {
            : i cost + . here cost . edge cost
            ? < cost ( vec_at [i] best . edge node ) {
                ( vec_put [i] best . edge node cost )
                ( heap_push [Step] heap @ Step { . edge node cost } by_cost )
            } {}
        }
    }
    total
}

@ main → v {
    : i nodes ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec ( Vec Step ) ) graph ( vec_with_cap [( Vec Step )] nodes )
    ~ < ( vec_len [( Vec Step )] graph ) nodes {
        : ( Vec Step ) edges ( vec_new [Step] )
        ~ < ( vec_len [Step] edges ) 6 {
            ( vec_push [Step] edges @ Step { % ( next_random state ) nodes + 1 % ( next_random state ) 1000 } )
        }
        ( vec_push [( Vec Step )] graph edges )
    }
    : ~ i total 0
    : ~ i start 0
    ~ < start 20 {
        = total + total ( total_distance graph start )
        = start + start 1
    }
    ( nurl_println_int total )
}
