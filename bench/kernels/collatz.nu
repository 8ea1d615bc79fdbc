// Integer division and unpredictable branches: the longest Collatz chain.

@ steps i start → i {
    : ~ i n start
    : ~ i count 0
    ~ != n 1 {
        = n ? == % n 2 0 / n 2 + * 3 n 1
        = count + count 1
    }
    count
}

@ main → v {
    : i limit ( atoll ( nurl_argv 1 ) )
    : ~ i best 0
    : ~ i best_start 1
    : ~ i n 1
    ~ < n limit {
        : i length ( steps n )
        ? > length best {
            = best length
            = best_start n
        } {}
        = n + n 1
    }
    ( nurl_println_int best_start )
    ( nurl_println_int best )
}
