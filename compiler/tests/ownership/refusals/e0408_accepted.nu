$ `../../support/owners.nu`
$ `stdlib/core/box.nu`

@ counter → ( @ i ) {
    : count ( box_new [i] 0 )
    \ → i { ( box_set [i] count + ( box_get [i] count ) 1 ) ( box_get [i] count ) }
}

@ snapshot → ( @ i ) { : ~ i n 1 = n 5 \ → i { n } }

@ main → v {
    : next ( counter )
    : five ( snapshot )
    ( next ) ( say ( next ) ) ( say ( five ) )  // out: 2 | 5
}
