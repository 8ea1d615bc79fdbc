$ `../../support/owners.nu`

@ main → v {
    : t ( st )
    : text \ → s { ( string_data t ) }
    : s copy ( text )
    ( grow t ) ( tell copy )  // out: ab
    : out ( vec_new [s] )
    : note \ → v { ( vec_push [s] out `literal` ) }
    ( note ) ( tell ( vec_at [s] out 0 ) )  // out: literal
}
