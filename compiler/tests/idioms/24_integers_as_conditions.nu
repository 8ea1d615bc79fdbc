$ `../support/say.nu`

@ main → v {
    : ~ i k 2
    ~ k { ( say k ) = k - k 1 }  // out: 2 | 1
    ( say ? 256 1 0 ) ( say ? 0x100000000 1 0 ) ( say ? # u 256 1 0 )  // out: 1 | 1 | 0
}
