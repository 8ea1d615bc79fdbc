$ `../../support/owners.nu`

: | List { Nil Cons String List }
: Node { String t ( Vec Node ) children }

@ pair → List { @ List { Cons ( st ) @ List { Cons ( string_new ) Nil } } }

@ main → v {
    : list ( pair )
    : ~ cursor list
    ~ T { ?? cursor { Nil → break Cons t rest → { ( len t ) = cursor rest } } }  // out: 2 | 0
    : ~ owner ( pair )
    ~ T { ?? owner { Nil → break Cons t rest → { ( len t ) = owner rest } } }  // out: 2 | 0
    : ~ node @ Node { ( string_new ) ( vec_new [Node] ) }
    ( vec_push [Node] . node children @ Node { ( st ) ( vec_new [Node] ) } )
    = node ( vec_at [Node] . node children 0 )
    ( len . node t )  // out: 2
    : ~ a ( st )
    : ~ c ( string_new )
    ~ round [i | 1 2 3] { : held a = a c = c held }
    ( len a ) ( len c )  // out: 0 | 2
    ~ round [i | 1 2 3] { : next ( string_concat a c ) = a c = c next }
    ( len a ) ( len c )  // out: 4 | 6
}
