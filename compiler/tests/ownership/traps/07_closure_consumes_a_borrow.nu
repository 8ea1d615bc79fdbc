$ `../../support/owners.nu`

@ main → v {
    : payload \ ? String o → v { ?? o { T t → ( string_free t ) F → {} } }
    : alias \ String t → v { : other t ( string_free other ) }
    : o @ ?String { T ( st ) }
    ( payload o ) ( payload o )
    ?? o { T t → { ( alias t ) ( len t ) } F → {} }  // out: 2
}
