$ `../support/say.nu`

: Point { i x i y }

@ main → v {
    : n 4
    : ~ p @ Point { n 2 }
    = p @ Point { . p y . p x }
    : small # u 255
    : text `words`
    ( say . p y ) ( say + small 1 ) ( tell text )  // out: 4 | 0 | words
}
