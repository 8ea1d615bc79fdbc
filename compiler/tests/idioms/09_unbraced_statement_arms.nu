$ `../support/say.nu`

@ value ? i o → i { ?? o { T x → ^ x F → ^ -1 } }

@ sign i n → i { ? < n 0 { ^ -1 } { ^ 1 } }

@ main → v {
    : ~ i misses 0
    ?? @ ?i { F } { T _ → {} F _ → = misses + misses 1 }
    ( say misses ) ( say ( value @ ?i { T 4 } ) ) ( say ( value @ ?i { F } ) )  // out: 1 | 4 | -1
    ( say ( sign -9 ) )  // out: -1
}
