$ `../support/say.nu`

@ main → v {
    ; { ( say 5 ) }
    ~ n [i | 1 2 3] {
        : i square * n n
        ; { ( say square ) }
    }
    ? F { ; { ( say 99 ) } } {}
    ; {
        ; { ( say 2 ) }
        ~ T { break }
        : g \ → i { ^ 1 }
        ( say ( g ) )
    }
}  // out: 1 | 2 | 9 | 5
