$ `../support/owners.nu`

@ main → v {
    ?? @ ?D { T ( dd 1 ) } { T d ? > . d n 0 → { ; { ( say + . d n 10 ) } } _ → {} }
    ( say 0 )  // out: 0 | 11 | 1
}
