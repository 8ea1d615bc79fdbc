$ `support/vault.nu`
$ `support/left.nu`
$ `support/right.nu`

@ function → i { ( combination ) }  // error: E0207

@ global → i { SALT }  // error: E0207

@ type → i { Z Lock }  // error: E0207

@ variant → i { # i Shut }  // error: E0207

@ ambiguous → i { ( __helper ) }  // error: E0207
