$ `../support/say.nu`

@ main → v {
    ( say / -7 2 ) ( say % -7 2 ) ( say / 7 -2 ) ( say % 7 -2 )  // out: -3 | -1 | -3 | 1
    ( sayf % -7.5 2.0 ) ( sayf / 1.0 0.0 ) ( sayf / -1.0 0.0 )  // out: -1.5 | inf | -inf
    : u64 top 0x8000000000000000
    ( say / top -1 ) ( say % top 10 )  // out: 0 | 8
}
