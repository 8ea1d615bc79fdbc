$ `../support/say.nu`

@ main → v {
    { ; { ( say 3 ) } }
    ? T { ; { ( say 2 ) } } {}
    ( say 1 )
}  // out: 1 | 2 | 3
