$ `../support/say.nu`

@ count [[i rows → i { . rows length }

@ depth ?? i o → i { ?? o { T inner → ?? inner { T n → n F → 1 } F → 0 } }

@ main → v {
    ( say ( count [[i | [i | 1] [i | 2 3]] ) )  // out: 2
    ( say ( depth @ ?? i { T @ ?i { T 9 } } ) )  // out: 9
    ( say ( depth @ ?? i { T @ ?i { F } } ) ) ( say ( depth @ ?? i { F } ) )  // out: 1 | 0
}
