$ `../support/say.nu`

unsafe

@ first s text → i { # i . # *u text 0 }

simd v4

@ twice i n → i { * n 2 }

@ main → v { ( say ( twice ( first `A` ) ) ) }  // out: 130
