$ `../../support/owners.nu`
$ `../../support/attempt.nu`

: Bomb { i n D inner }

% Drop Bomb { @ drop Bomb bomb → v { ( panic ( nurl_str_int . bomb n ) ) } }

: Holder { D one D other }

@ fail → D { ( panic `fail` ) }

@ deep i n → v { : D d ( dd n ) ; { ( say 99 ) } ? n ( deep - n 1 ) ( panic `deep` ) }

@ main → v {
    ( attempt \ → v { ( deep 2 ) } )  // out: 0 | 1 | 2 | deep
    ( attempt \ → v { ( two ( dd 1 ) ( fail ) ) } )  // out: 1 | fail
    ( attempt \ → v { : D x ( dd 1 ) : D y ( dd 2 ) : h @ Holder { x ( fail ) } } )  // out: 2 | 1 | fail
    ( attempt \ → v {
        : D first ( dd 1 )
        : older @ Bomb { 20 ( dd 2 ) }
        : newer @ Bomb { 30 ( dd 3 ) }
    } )  // out: 3 | 2 | 1 | 30
    ( attempt \ → v { : bomb @ Bomb { 40 ( dd 4 ) } ( panic `first` ) } )  // out: 4 | first
    ( attempt \ → v { : xs [Bomb | @ Bomb { 50 ( dd 5 ) } @ Bomb { 60 ( dd 6 ) }] } )  // out: 5 | 6 | 50
    : ~ ? Bomb slot @ ?Bomb { T @ Bomb { 70 ( dd 7 ) } }
    ( attempt \ → v { = slot @ ?Bomb { F } } )  // out: 7 | 70
    ?? slot { T → ( tell `old` ) F → ( tell `new` ) }  // out: new
}
