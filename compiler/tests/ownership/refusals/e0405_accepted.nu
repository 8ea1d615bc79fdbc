$ `../../support/owners.nu`

: Label { s text }
: Two { String a String c }

@ label String t → Label { @ Label { ( string_data t ) } }

@ collect ( Vec s ) out String t → v { ( vec_push [s] out ( string_data t ) ) }

@ main → v {
    : t ( st )
    ~ n [i | 1 2] { : l ( label t ) ( say ( strlen . l text ) ) ( grow t ) }  // out: 2 | 42
    : both @ Two { ( st ) ( st ) }
    : views ( vec_new [s] )
    ( collect views . both a ) ( grow . both c )
    ( tell ( vec_at [s] views 0 ) )  // out: ab
}
