// Strided stores of bytes: the sieve of Eratosthenes, twenty times.

$ `stdlib/core/vec.nu`

@ count_primes i limit → i {
    : ( Vec b ) composite ( vec_zeroed [b] limit )
    : ~ i count 0
    : ~ i n 2
    ~ < n limit {
        ? ! ( vec_at [b] composite n ) {
            = count + count 1
            : ~ i multiple * n n
            ~ < multiple limit {
                ( vec_put [b] composite multiple T )
                = multiple + multiple n
            }
        } {}
        = n + n 1
    }
    count
}

@ main → v {
    : i limit ( atoll ( nurl_argv 1 ) )
    : ~ i total 0
    : ~ i round 0
    ~ < round 20 {
        = total + total ( count_primes + limit round )
        = round + round 1
    }
    ( nurl_println_int total )
}
