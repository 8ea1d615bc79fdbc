$ `../support/say.nu`

$ `support/left.nu`
$ `support/right.nu`

@ __helper → i { 3 }

@ main → v {
    ( say ( left ) ) ( say ( right ) ) ( say ( __helper ) )  // out: 1 | 2 | 3
    ( say ( __only_left ) )  // warning: W0004
    // out: 7
}
