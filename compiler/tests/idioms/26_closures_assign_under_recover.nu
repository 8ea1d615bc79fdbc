$ `../support/attempt.nu`

@ main → v {
    : ~ i stage 0
    : i zero 0
    ( attempt \ → v { = stage 1 = stage / 1 zero = stage 3 } )  // out: division by zero
    ( say stage )  // out: 1
}
