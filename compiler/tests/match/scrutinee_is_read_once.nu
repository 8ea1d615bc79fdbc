$ `../support/say.nu`

: | Slot { Full i Vacant }

@ main → v {
    : ~ i n 1
    ?? n { 1 ? { = n 2 F } → ( say 0 ) 2 → ( say 2 ) _ → ( say 1 ) }  // out: 1
    : ~ Slot slot @ Slot { Full 5 }
    ?? slot { Full held → { = slot Vacant ( say held ) } Vacant → {} }  // out: 5
    : ~ ? i o @ ?i { T 6 }
    ?? o { T held → { = o @ ?i { T 7 } ( say held ) } F → {} }  // out: 6
}
