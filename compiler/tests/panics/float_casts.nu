$ `../support/attempt.nu`

@ convert [N X] X x → v { ( attempt \ → v { ( say # N x ) } ) }

@ main → v {
    ( convert [u f] 256.0 )  // out: float-to-integer conversion out of range
    ( convert [u f] -1.0 )  // out: float-to-integer conversion out of range
    ( convert [i f] 9223372036854775808.0 )  // out: float-to-integer conversion out of range
    ( convert [i f] / 0.0 0.0 )  // out: float-to-integer conversion out of range
    ( convert [u64 f] / 1.0 0.0 )  // out: float-to-integer conversion out of range
    ( convert [i32 f32] 2147483648.0 )  // out: float-to-integer conversion out of range
    ( convert [i32 f32] -2147483648.0 ) ( convert [i32 f] -2147483648.9 )  // out: -2147483648 | calm | -2147483648 | calm
}
