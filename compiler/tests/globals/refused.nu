$ `stdlib/core/string.nu`

: i LIMIT 1
: i BROKEN / 1 0  // error: E0212
: i CALLED ( make )  // error: E0212
: ~ String text 0

@ make → i { 1 }

@ assign → v { = LIMIT 2 }  // error: E0309

@ owning → v { = text ( string_new ) }  // error: E0419
