$ `../support/say.nu`

@ changed_late inout i n → i { ; { = n 9 } n }

@ main → v {
    : ~ i k 1
    ( say ( changed_late k ) ) ( say k )  // out: 1 | 9
    : i n 1
    ; { ( say n ) }
    : i n 2
    ; { ( say n ) }
}  // out: 2 | 1
