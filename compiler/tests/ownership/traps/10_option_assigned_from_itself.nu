$ `../../support/owners.nu`

@ or_fresh ? String o b fresh → ?String { ? fresh @ ?String { T ( string_new ) } o }

@ rewrapped ? String o → ?String { ?? o { T t → @ ?String { T t } F → @ ?String { F } } }

@ rest ? Link o → ?Link { ?? o { T link → ( vec_get [Link] . link next 0 ) F → o } }

: Link { String t ( Vec Link ) next }

@ main → v {
    : ~ o @ ?String { T ( st ) }
    = o ( or_fresh o F )
    = o ( rewrapped o )
    ?? o { T t → ( len t ) F → {} }  // out: 2
    = o ( or_fresh o T )
    ?? o { T t → ( len t ) F → {} }  // out: 0
    : tail ( vec_new [Link] )
    ( vec_push [Link] tail @ Link { ( string_from `abc` ) ( vec_new [Link] ) } )
    : ~ list @ ?Link { T @ Link { ( st ) tail } }
    = list ( rest list )
    ?? list { T link → ( len . link t ) F → {} }  // out: 3
}
