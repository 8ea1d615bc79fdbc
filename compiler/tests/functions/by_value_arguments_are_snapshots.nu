$ `../support/say.nu`

: Big { i a i c i d i e }

@ rotated Big x → Big { @ Big { . x c . x d . x e . x a } }

@ after_store inout Big place Big x → i { = . place a 100 . x a }

@ after_call Big x ( @ v ) g → i { ( g ) . x a }

@ main → v {
    : ~ Big x @ Big { 1 2 3 4 }
    = x ( rotated ( rotated x ) )
    ( say . x a ) ( say . x e )  // out: 3 | 2
    ( say ( after_store x x ) )  // out: 3
    ( say ( after_call x \ → v { = . x a 5 } ) ) ( say . x a )  // out: 100 | 5
}
