: A { i n }
: B { i n }

@ widths i a i32 c → i { + a c }  // error: E0302

@ kinds i a f x → f { + a x }  // error: E0302

@ flag_and_int b p i n → i { + p n }  // error: E0302

@ logic_on_ints i a → b { && a a }  // error: E0302

@ text_sum s text → s { + text 1 }  // error: E0302

@ float_bits f x → f { & x x }  // error: E0302

@ structs A a → b { == a a }  // error: E0302

@ too_big u a → u { + a 256 }  // error: E0318

@ far_shift i32 a → i32 { << a 32 }  // error: E0318

@ back_shift i a → i { >> a -1 }  // error: E0318

@ float_flag → b { # b 1.0 }  // error: E0303

@ recast A a → B { # B a }  // error: E0303

@ option_tag ? i o → i { # i o }  // error: E0303
