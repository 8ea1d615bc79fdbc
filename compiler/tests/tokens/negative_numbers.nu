// nurl fmt: off
$ `../support/say.nu`

@ main → v {
    : i x 2
    ( say - 5 x ) ( say + -5 x ) ( say + x-5 ) ( say - -1 -1 )  // out: 3 | -3 | -3 | 0
    ( sayf -1.5e2 ) ( sayf 2.5E-3 ) ( sayf 1.0e+16 )  // out: -150 | 0.0025 | 1e+16
    ( say 18446744073709551617 )  // warning: W0002
    // out: 1
}
