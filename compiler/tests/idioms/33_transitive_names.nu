$ `../support/say.nu`

$ `../imports/support/outer.nu`

@ main → v { ( say + DEPTH # i Deep ) }  // out: 43
