: | Suit { Clubs Hearts }
: | Coin { Heads Tails }
: A { i n }
: B { i n }

@ takes_flag b flag → v {}

@ bump inout i n → v {}

@ int_to_float → v { : f x 1 }  // error: E0301

@ float_to_int → v { : i n 1.0 }  // error: E0301

@ narrow_return i n → i32 { n }  // error: E0301

@ wide_return f32 x → f { x }  // error: E0301

@ int_to_flag → v { ( takes_flag 1 ) }  // error: E0301

@ int_to_enum → v { : Suit suit 1 }  // error: E0301

@ other_enum → v { : Suit suit Heads }  // error: E0301

@ other_struct A a → B { a }  // error: E0301

@ text_to_int s text → v { : i n text }  // error: E0301

@ int_to_text → v { : s text 0 }  // error: E0301

@ other_option ? u o → ?i { o }  // error: E0301

@ inexact_inout → v { : ~ i32 n 0 ( bump n ) }  // error: E0301

@ float_condition → v { ? 1.0 {} {} }  // error: E0301

@ text_condition s text → v { ~ text {} }  // error: E0301
