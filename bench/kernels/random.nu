// The input of the kernels: the same numbers as random.h's.

// A number below 2^31.
@ next_random inout u64 state → i {
    = state + * state 6364136223846793005 1442695040888963407
    # i >> state 33
}
