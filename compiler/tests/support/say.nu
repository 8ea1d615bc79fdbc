// One value a line.

@ say i n → v { ( nurl_println_int n ) }

@ sayf f x → v { ( nurl_println ( nurl_str_float x ) ) }

@ tell s text → v { ( nurl_println text ) }

@ ask b answer → v { ( nurl_println ? answer `T` `F` ) }

// Prints its argument and gives it back, to show when it is evaluated.
@ loud i n → i { ( say n ) n }
