$ `../support/say.nu`

@ main → v {
    : i minus -2
    : u64 two 2
    ( ask > minus two ) ( ask < two minus )  // out: T | T
    ( say / minus two )  // out: 9223372036854775807
    ( say % two minus )  // out: 2
    ( say >> + minus - two two 60 )  // out: 15
    ( say >> minus 60 )  // out: -1
}
