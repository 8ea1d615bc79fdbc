$ `../../support/owners.nu`

: Label { s text }

@ fresh → s { ( nurl_str_int 1 ) }

@ literal → v { : l @ Label { ( fresh ) } }  // error: E0412

@ field inout Label l → v { = . l text ( nurl_str_cat `a` `b` ) }  // error: E0412

@ payload → ?s { @ ?s { T ( fresh ) } }  // error: E0412
