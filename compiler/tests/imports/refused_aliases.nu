$ `support/geo.nu` g
$ `support/geo.nu`  // error: E0203
$ `support/left.nu` a__b  // error: E0203
$ `support/right.nu` r_  // error: E0203
$ `support/vault.nu` Mine  // error: E0203

: Mine { i n }
