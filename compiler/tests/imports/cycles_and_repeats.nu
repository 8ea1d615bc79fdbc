$ `../support/say.nu`

$ `support/inner`
$ `./support/../support/inner.nu`
$ `cycles_and_repeats.nu`
$ `stdlib/core/builtins.nu`

@ main → v { ( say DEPTH ) }  // out: 42
