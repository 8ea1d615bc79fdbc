$ `../support/say.nu`

@ main → v {
    : i big 0x4000000000000001
    ( say * big 4 )  // out: 4
    : i count 64
    ( say << 1 count )  // panic: shift amount out of range
}
