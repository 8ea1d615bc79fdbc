$ `../support/say.nu`

@ main → v {
    : !i i good @ !i i { T 5 }
    : !i i bad @ !i i { F 6 }
    ( say . good 1 ) ( say . good 2 ) ( say . bad 1 ) ( say . bad 2 )  // out: 5 | 0 | 0 | 6
    : !i i again . bad 0
    ( say . again 2 ) ( say ? . good 0 1 0 ) ( say ? . bad 0 1 0 )  // out: 6 | 1 | 0
}
