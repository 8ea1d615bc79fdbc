$ `../support/say.nu`

@ adder i a → ( @ ( @ i i ) i ) { \ i c → ( @ i i ) { \ i d → i { + + a c d } } }

@ compose ( @ i i ) g ( @ i i ) h → ( @ i i ) { \ i n → i { ( h ( g n ) ) } }

@ main → v {
    : hundred ( adder 100 )
    : both ( compose ( hundred 20 ) \ i n → i { ? > n 0 { ^ * n 2 } {} 0 } )
    ( say ( both 3 ) )  // out: 246
    : ~ i count 0
    : outer \ → v { : inner \ → v { = count + count 1 } ( inner ) ( inner ) }
    ( outer ) ( say count )  // out: 2
}
