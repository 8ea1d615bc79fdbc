$ `support/absent.nu`  // error: E0201
