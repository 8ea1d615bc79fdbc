$ `stdlib/core/string.nu`

: Person { String name }

@ name_of Person p → String { . p name }

@ keep [A] ( Vec A ) all A one → v { ( vec_push [A] all one ) }

@ main → v {
    : ada @ Person { ( string_from `Ada` ) }
    : names ( vec_new [String] )
    ( keep [String] names . ada name )
    : ~ String other ( string_from `Al` )
    = other ( string_from `Bo` )
    ( nurl_println ( string_data ( name_of ada ) ) )
}
