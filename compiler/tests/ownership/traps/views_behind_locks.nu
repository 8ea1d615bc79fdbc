$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`
$ `stdlib/std/rwlock.nu`
$ `stdlib/std/thread_locked.nu`

: Named { s name }

@ updated ( Locked Named ) shared → v {
    : String text ( string_from `local` )
    ( locked_update [Named] shared \ inout Named it → v { = . it name ( string_data text ) } )  // error: E0418
}

@ applied ( Locked Named ) shared → i {
    : String text ( string_from `local` )
    ( locked_apply [Named i] shared \ inout Named it → i { = . it name ( string_data text ) 1 } )  // error: E0418
}

@ awaited ( Locked Named ) shared → i {
    : String text ( string_from `local` )
    ( locked_await [Named i] shared \ inout Named it → ?i { = . it name ( string_data text ) @ ?i { T 1 } } )  // error: E0418
}

@ guarded ( RwLocked Named ) shared → v {
    : String text ( string_from `local` )
    : ( WGuard Named ) guard ( rw_write [Named] shared )
    ( wguard_update [Named] guard \ inout Named it → v { = . it name ( string_data text ) } )  // error: E0418
}

@ literal ( Locked Named ) shared → v { ( locked_update [Named] shared \ inout Named it → v { = . it name `fixed` } ) }

@ lent ( Locked ( Vec s ) ) shared → v {
    : String text ( string_from `local` )
    ( locked_with [( Vec s )] shared \ ( Vec s ) it → v { ( vec_push [s] it ( string_data text ) ) } )  // error: E0418
}
