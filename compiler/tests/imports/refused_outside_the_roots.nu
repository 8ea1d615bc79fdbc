// flags: --import-root=.

$ `support/geo.nu`  // error: E0201
