@ main → v {
    : Late late @ Late { Second LIMIT }
    ( say ( weigh late ) )  // out: 8
    ~ n ( vec_iota 0 1 ) { ( say n ) }  // out: 0
}

@ weigh Late late → i { + # i . late order . late n }

: Late { Order order i n }
: | Order { First Second }
: i LIMIT 7

$ `../support/say.nu`
$ `stdlib/core/vec.nu`
