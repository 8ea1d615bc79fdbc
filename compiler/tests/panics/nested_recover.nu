$ `../support/attempt.nu`

@ positive i n → i { ? > n 0 n ( panic ( nurl_str_cat `bad ` ( nurl_str_int n ) ) ) }

@ main → v {
    ( attempt \ → v {
        ( attempt \ → v { ( say ( positive -1 ) ) } )  // out: bad -1
        ( say ( positive 3 ) )  // out: 3
        ( positive 0 )
    } )  // out: bad 0
    ( attempt \ → v { ?? 3 { 1 → ( say 1 ) } } )  // out: calm
    : i n 3
    ?? ( recover \ → v { ( say ?? n { 1 → 10 2 → 20 } ) } ) { T → {} F → ( tell `no arm` ) }  // out: no arm
}
