$ `../../support/owners.nu`

: Holder { D one D other }

@ revived → v { : ~ D x ( dd 1 ) ( zap x ) = x ( dd 2 ) ( say 0 ) }  // out: 1 | 0 | 2

@ field → v { : h @ Holder { ( dd 1 ) ( dd 2 ) } = . h other ( dd 3 ) ( say 0 ) }  // out: 2 | 0 | 1 | 3

@ element → v { : xs [D | ( dd 1 )] = . xs 0 ( dd 2 ) ( say 0 ) }  // out: 1 | 0 | 2

@ cursor_is_reassigned → v { : D x ( dd 1 ) : ~ D y x = y ( dd 2 ) ( say 0 ) }  // out: 0 | 2 | 1

@ cursor_is_consumed → v { : D x ( dd 1 ) : ~ D y x ( zap y ) ( say 0 ) }  // out: 1 | 0

@ itself → v { : ~ D x ( dd 1 ) = x x ( say 0 ) }  // out: 0 | 1

@ outlives_its_lender → v {
    : ~ String kept ( string_new )
    { : H h @ H { ( st ) 0 } = kept . h t }
    ( len kept )  // out: 2
}

@ main → v {
    ( revived ) ( field ) ( element ) ( cursor_is_reassigned ) ( cursor_is_consumed )
    ( itself ) ( outlives_its_lender )
}
