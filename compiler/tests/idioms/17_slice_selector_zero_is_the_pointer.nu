$ `../support/say.nu`

unsafe @ main → v {
    : [i xs [i | 10 20 30]
    : *i data . xs 0
    ( ask == data . xs ptr ) ( say . xs 1 )  // out: T | 3
    = . xs 0 11
    = . xs 1 21
    ( say . data 0 ) ( say . data 1 ) ( say . xs 2 )  // out: 11 | 21 | 30
}
