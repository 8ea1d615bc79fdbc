// flags: --no-strict-arity

$ `../support/say.nu`

@ main → v {
    ? T ( say 1 ) ( say 2 ) { ( say 3 ) }  // warning: E0111
    // out: 1 | 3
}
