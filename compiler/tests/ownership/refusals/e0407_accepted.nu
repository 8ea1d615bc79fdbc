$ `../../support/owners.nu`

: Bag { ( Vec i ) items ( Vec i ) seen }

@ main → v {
    : bag @ Bag { ( vec_iota 1 3 ) ( vec_new [i] ) }
    ~ x . bag items { ~ y . bag items { ( vec_push [i] . bag seen * x y ) } }
    ~ x . bag seen { ( say x ) }  // out: 1 | 2 | 2 | 4
    : texts ( one_string )
    ~ t texts { ( grow t ) }
    ( len ( vec_at [String] texts 0 ) )  // out: 42
}
