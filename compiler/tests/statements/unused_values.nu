$ `../support/say.nu`

@ main → v {
    : i n 1
    + n ( loud 2 )  // warning: W0001
    n  // warning: W0001
    ( loud 3 )  // out: 2 | 3
    n
}
