// nurl fmt: off
@ exponent → f { 1e9 }  // error: E0102
@ grouped → i { 1_000 }  // error: E0102
@ empty_hex → i { 0x }  // error: E0102
@ bad_binary → i { 0b12 }  // error: E0102
