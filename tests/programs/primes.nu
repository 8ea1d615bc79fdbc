// Counts the primes below 1000 for each word on its command line, its own name included.
// Three arguments make it leak, and four make it panic.
$ `stdlib/core/vec.nu`
$ `stdlib/std/panic.nu`

@ is_prime i n → b {
    : ~ i divisor 2
    ~ < divisor n {
        ? == 0 % n divisor { ^ F } {}
        = divisor + divisor 1
    }
    T
}

@ primes_below i limit → ( Vec i ) {
    : ( Vec i ) found ( vec_new [i] )
    : ~ i n 2
    ~ < n limit {
        ? ( is_prime n ) { ( vec_push [i] found n ) } {}
        = n + n 1
    }
    ^ found
}

// Fills 16 MiB.
@ ballast → i {
    : ( Vec i ) words ( vec_new [i] )
    : ~ i n 0
    ~ < n 2097152 {
        ( vec_push [i] words n )
        = n + n 1
    }
    ( vec_at [i] words ( nurl_argc ) )
}

unsafe @ lose → v {
    ( printf `%p\n` ( malloc 77 ) )  // LEAK
}

@ main → i {
    : ( Vec i ) primes ( primes_below * 1000 ( nurl_argc ) )
    ( nurl_println_int ( vec_len [i] primes ) )
    ( nurl_println_int ( ballast ) )
    ? == ( nurl_argc ) 4 {
        ( lose )
    } {}
    ? == ( nurl_argc ) 5 {
        ( panic `too many` )  // PANIC
    } {}
    0
}
