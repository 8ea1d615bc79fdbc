& `c` @ nurl_version → sink s

& `c` @ nurl_str_int i n → sink s

@ version → v { ( nurl_println ( nurl_version ) ) }  // error: E0419

@ number → v { ( nurl_println ( nurl_str_int 1 ) ) }
