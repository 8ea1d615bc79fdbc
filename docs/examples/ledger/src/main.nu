// Prints the balance of the account that its argument names, from the entries on standard input.

$ `stdlib/core/io.nu`
$ `ledger.nu`

@ main → v { ( nurl_println_int ( balance ( read_all_stdin ) ( string_from ( nurl_argv 1 ) ) ) ) }
