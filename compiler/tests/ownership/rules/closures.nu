$ `../../support/owners.nu`

@ counter → ( @ v ) { : D d ( dd 1 ) \ → v { ( say + 10 . d n ) } }

@ named → ( @ v ) { : String t ( st ) : g \ → v { ( len t ) } g }

@ twice ( @ v ) g → v { ( g ) ( g ) }

: Job { ( @ v ) run }

@ main → v {
    { : g ( counter ) ( g ) ( say 0 ) }  // out: 11 | 0 | 1
    ( twice ( named ) )  // out: 2 | 2
    : String t ( st )
    : Job job @ Job { \ → v { ( len t ) } }
    : copy_of \ → String { t }
    ( grow ( copy_of ) ) ( len t )  // out: 2
    ( grow t )
    : run . job run
    ( run )  // out: 2
    { : D d ( dd 2 ) : unused \ → v { ( zap d ) } ( say 0 ) }  // out: 0 | 2
    { : D d ( dd 3 ) : once \ → v { ( zap d ) } ( once ) ( say 0 ) }  // out: 3 | 0
    : ~ String latest ( st )
    : renew \ → v { = latest ( string_from `abc` ) }
    ( twice renew ) ( len latest )  // out: 3
}
