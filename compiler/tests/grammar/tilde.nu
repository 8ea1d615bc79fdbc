$ `../support/say.nu`

: Bag { [i items }

@ bag → Bag { @ Bag { [i | 7 8] } }

@ invert i mask → i { ~ mask }

@ main → v {
    : ~ b going T
    ~ going { = going F }
    ( say ( invert 5 ) ) ( sayf ~ 1.5 ) ( say ~ # u 1 )  // out: -6 | -1.5 | 254
    : Bag held ( bag )
    ~ x . held items { ( say x ) }  // out: 7 | 8
    ~ x . ( bag ) items { ( say x ) }  // out: 7 | 8
}
