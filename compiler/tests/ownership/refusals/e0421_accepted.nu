$ `../../support/owners.nu`

: Copy { ( Slice u ) from ( Slice u ) to }

@ poke s text → v { ( slice_put [u] ( slice_of_str text ) 0 65 ) }

@ main → v {
    : s fresh ( nurl_str_cat `b` `c` )
    ( poke fresh ) ( tell fresh )  // out: Ac
    : ~ s text `literal`
    = text ( nurl_str_int 12 )
    ( poke text ) ( tell text )  // out: A2
    : t ( st )
    : job @ Copy { ( slice_of_str `x` ) ( string_bytes t ) }
    ( slice_copy [u] . job to . job from ) ( tell ( string_data t ) )  // out: xb
    ( say ( slice_copy [u] ( slice_of_str `` ) . job from ) )  // out: 0
}
