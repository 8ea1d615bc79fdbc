& `c` @ abs i32 n → i32

& `c` @ abs f x → f  // error: E0206

& `` @ nameless → v  // error: E0210

& `c` @ dprintf i32 fd s fmt ... → i32

@ safe → i32 { ( abs 1 ) }  // error: E0419
unsafe @ fixed_part → v { ( dprintf 1 ) }  // error: E0304
