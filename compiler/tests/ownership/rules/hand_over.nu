$ `../../support/owners.nu`

: Holder { D it }

@ field → v {
    : h @ Holder { ( dd 1 ) }
    {
        : D old . h it
        : D again . h it
        = . h it ( dd 2 )
        ( say + 10 . again n )
    }
    ( say 0 )
}  // out: 11 | 1 | 0 | 2

@ swap → v {
    : H h @ H { ( st ) 0 }
    : H g @ H { ( string_from `xyz` ) 0 }
    : String held . h t
    = . h t . g t
    = . g t held
    ( len . h t ) ( len . g t )  // out: 3 | 2
}

@ sometimes b replace → v {
    : ~ H h @ H { ( st ) 0 }
    : String old . h t
    ? replace { = h @ H { ( string_new ) 1 } } {}
    ( len old )
}

@ main → v { ( field ) ( swap ) ( sometimes T ) ( sometimes F ) }  // out: 2 | 2
