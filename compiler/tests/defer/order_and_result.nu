$ `../support/say.nu`

@ work b early → i {
    : ~ i n 1
    ; { ( say n ) }
    ? early { ^ n } {}
    ; { = n * n 10 }
    = n 2
    n
}

@ main → v { ( say ( work T ) ) ( say ( work F ) ) }  // out: 1 | 1 | 20 | 2
