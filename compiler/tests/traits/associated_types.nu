$ `../support/say.nu`

% Source [X] {
    type Item
    @ next inout X self → Item
    @ second inout X self → Item { : Item skipped ( next self ) ( next self ) }
}

: Counter { i at }
: Halver { f at }

% Source Counter { type Item i @ next inout Counter c → i { = . c at + . c at 1 . c at } }

% Source Halver { type Item f @ next inout Halver h → f { = . h at / . h at 2.0 . h at } }

@ main → v {
    : ~ Counter c @ Counter { 0 }
    : ~ Halver h @ Halver { 1.0 }
    ( say ( second c ) ) ( sayf ( second h ) ) ( say . c at )  // out: 2 | 0.25 | 2
}
