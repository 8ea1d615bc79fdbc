$ `../support/say.nu`

@ half i n → i {
    : i result ? == % n 2 0 / n 2 { ^ -1 }
    ^ result
    : i dead 0
    dead
}

@ search → i { ~ T { ^ 7 } }

@ inside i n → i { + 1 ? n { ^ 100 } 2 }

@ main → v {
    ( say ( half 8 ) ) ( say ( half 7 ) ) ( say ( search ) )  // out: 4 | -1 | 7
    ( say ( inside 0 ) ) ( say ( inside 1 ) )  // out: 3 | 100
    ~ n [i | 1 2 3] { ( say ? == n 2 { continue } n ) }  // out: 1 | 3
}
