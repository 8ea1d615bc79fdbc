$ `../support/say.nu`

: ~ u wraps 255
: ~ f total 0.5
: ~ b seen F
: ~ s state `idle`

@ touch → v { = wraps + wraps 2 = total * total 3.0 = seen T = state `busy` }
unsafe @ poke → v { : *u p ( mem_addr wraps ) = . p 0 9 }

@ main → v {
    ( touch )
    ( say wraps ) ( sayf total ) ( ask seen ) ( tell state )  // out: 1 | 1.5 | T | busy
    ( poke ) ( say wraps )  // out: 9
}
