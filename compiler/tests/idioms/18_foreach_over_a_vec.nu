$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ main → v {
    : ( Vec i ) xs ( vec_iota 1 4 )
    ~ x xs { ( say x ) }  // out: 1 | 2 | 3
    : ( Vec i ) none ( vec_new [i] )
    ~ x none { ( say x ) }
    ~ word ( string_split ( string_from `a,bc` ) `,` ) { ( tell ( string_data word ) ) }  // out: a | bc
}
