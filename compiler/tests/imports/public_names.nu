$ `../support/say.nu`

$ `support/vault.nu`

@ main → v { ( say ( open_vault ) ) ( say # i Back ) ( say ( weigh 4 ) ) }  // out: 1234 | 1 | 8
