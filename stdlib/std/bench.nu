// Timing a closure, and counting what it allocates.

$ `stdlib/core/string.nu`
$ `stdlib/std/time.nu`

/// What a benchmark measured.
: BenchResult { String name i iters i total_ns i ns_per_op i allocs_per_op }

/// How many heap blocks the program has obtained so far.
& `c` @ nurl_alloc_count → i

/// Runs `body` `iters` times, and at least once.
///     : BenchResult result ( bench_run `join` 10 \ → v { ( nurl_str_cat `a` `b` ) } )
///     ( bench_result_name result )  // => `join`
///     ( bench_result_iters result )  // => 10
///     ( bench_result_allocs_per_op result )  // => 1
@ bench_run s name i iters ( @ v ) body → BenchResult {
    : i count ( __max iters 1 )
    : i allocated_before ( nurl_alloc_count )
    : i start ( monotonic_ns )
    : ~ i k 0
    ~ < k count {
        ( body )
        = k + k 1
    }
    : i elapsed - ( monotonic_ns ) start
    : i allocated - ( nurl_alloc_count ) allocated_before
    @ BenchResult { ( string_from name ) count elapsed / elapsed count / allocated count }
}

/// Runs `body` more and more often, until a run takes at least 50 ms.
///     >= ( bench_result_total_ns ( bench_auto `nap` \ → v { ( sleep_ms 20 ) } ) ) 50000000  // => T
@ bench_auto s name ( @ v ) body → BenchResult {
    : ~ BenchResult result ( bench_run name 1 body )
    // The count is bounded, since an optimised-away body takes no time at all.
    ~ & < . result total_ns 50000000 < . result iters 0x10000000000 { = result ( bench_run name * . result iters 4 body ) }
    result
}

/// Prints a result on one line.
///     ( nurl_print_buf_start ) ( bench_report @ BenchResult { ( string_from `add` ) 1000 12000 12 0 } )
///     ( nurl_print_buf_stop )  // => `add: 12 ns/op  (1000 iters, 0 allocs/op)\n`
@ bench_report BenchResult r → v {
    : s time ( nurl_str_cat4 ( string_data . r name ) `: ` ( nurl_str_int . r ns_per_op ) ` ns/op  (` )
    : s counts ( nurl_str_cat4 ( nurl_str_int . r iters ) ` iters, ` ( nurl_str_int . r allocs_per_op ) ` allocs/op)` )
    ( nurl_println ( nurl_str_cat time counts ) )
}

/// A view of the benchmark's name.
@ bench_result_name BenchResult r → s { ( string_data . r name ) }

/// How often the body ran.
@ bench_result_iters BenchResult r → i { . r iters }

/// The nanoseconds that all the runs took.
@ bench_result_total_ns BenchResult r → i { . r total_ns }

/// The nanoseconds of one run.
///     >= ( bench_result_ns_per_op ( bench_run `nap` 2 \ → v { ( sleep_ms 1 ) } ) ) 1000000  // => T
@ bench_result_ns_per_op BenchResult r → i { . r ns_per_op }

/// The allocations of one run, rounded down.
@ bench_result_allocs_per_op BenchResult r → i { . r allocs_per_op }

/// Releases `r` early.
@ bench_result_free sink BenchResult r → v {}
