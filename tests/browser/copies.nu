$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`

: Person { String name }

@ main → i {
    : Person person @ Person { ( string_from `Ada Lovelace` ) }
    : ( Vec String ) names ( vec_new [String] )
    ~ < ( vec_len [String] names ) 1000 {
        ( vec_push [String] names . person name )  // COPY
    }
    0
}
