$ `../../support/owners.nu`

: | Held { In D Out }

@ bound b first → v { : D x ( dd 1 ) : D y ( dd 2 ) { : D z ? first x y } ( say 0 ) }

@ lent b first → v { : D x ( dd 1 ) ( see ? first x ( dd 2 ) ) ( see x ) ( say 0 ) }

@ arm_local → v { : String t ? T { : H h @ H { ( st ) 0 } . h t } ( string_new ) ( len t ) }

@ out_of sink Held held → D { ?? held { In d → d Out → ( dd 9 ) } }

@ main → v {
    ( bound T ) ( bound F )  // out: 1 | 0 | 2 | 2 | 0 | 1
    ( lent T ) ( lent F )  // out: 0 | 1 | 2 | 0 | 1
    ( arm_local )  // out: 2
    ?? @ ?D { T ( dd 3 ) } { T d → ( say 0 ) F → {} }  // out: 0 | 3
    { : D d ( out_of @ Held { In ( dd 4 ) } ) ( say 0 ) }  // out: 0 | 4
    ?? @ Held { In ( dd 5 ) } { In d → ( say 0 ) Out → {} }
    ( say 0 )
}  // out: 0 | 0 | 5
