$ `stdlib/core/string.nu`

: Point { i x f y }

@ area Point corner → i { * . corner x 2 }

@ main → i {
    : origin @ Point { 3 1.5 }
    : names ( vec_new [String] )
    ( vec_push [String] names ( string_from `ada` ) )
    : size ( area origin )
    - size 6
}
