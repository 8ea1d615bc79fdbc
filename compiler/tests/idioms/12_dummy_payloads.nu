$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ save b fails → !v s { ? fails @ !v s { F `full` } @ !v s { T 0 } }

@ main → v {
    ?? @ ?String { F 0 } { T _ → ( say 1 ) F _ → ( say 2 ) }  // out: 2
    ?? @ ?f { F 0 } { T → ( say 1 ) F → ( say 2 ) }  // out: 2
    ?? @ ?( @ v ) { F 0 } { T g → ( g ) F → ( say 2 ) }  // out: 2
    ?? ( save F ) { T nothing → ( tell `saved` ) F why → ( tell why ) }  // out: saved
    ?? ( save T ) { T _ → ( tell `saved` ) F why → ( tell why ) }  // out: full
}
