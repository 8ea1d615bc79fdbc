$ `stdlib/std/testing.nu`

@ test_split → v {
    : ( Vec String ) parts ( string_split ( string_from `a, b` ) `,` )
    ( assert_eq parts [s | `a` `b`] )
}
