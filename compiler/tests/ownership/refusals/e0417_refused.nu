$ `../../support/owners.nu`

unsafe @ text → v { : s t ( nurl_str_int 1 ) ( nurl_free t ) }  // error: E0417
unsafe @ cast → v { : t ( st ) ( nurl_free # s t ) }  // error: E0417
unsafe @ environment i n → v { : g \ → i { n } ( nurl_free # *u g 1 ) }  // error: E0417
