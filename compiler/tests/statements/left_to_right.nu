$ `../support/say.nu`

: Three { i a i c i d }

@ three i a i c i d → v { ( say + * 100 a + * 10 c d ) }

@ bump inout i n → i { = n + n 1 n }

@ first Three t i ignored → i { . t a }

: ~ i shared 1

@ change → i { = shared 9 0 }

@ main → v {
    ( say - ( loud 1 ) ( loud 2 ) )  // out: 1 | 2 | -1
    : ~ i n 1
    ( three n ( bump n ) n )  // out: 122
    ( say + n { = n 50 n } )  // out: 52
    : ~ Three t @ Three { n ( bump n ) n }
    ( say . t a ) ( say . t d )  // out: 50 | 51
    ( say ( first t { = . t a 0 0 } ) )  // out: 50
    ( say + shared ( change ) )  // out: 1
    = t @ Three { . t d . t a . t c }
    ( three . t a . t c . t d )  // out: 5151
}
