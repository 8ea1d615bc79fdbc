$ `../support/say.nu`
$ `stdlib/core/string.nu`

: Node [A] { A value ( Vec ( Node A ) ) children }

@ leaf [A] A value → ( Node A ) { @ ( Node A ) { value ( vec_new [( Node A )] ) } }

@ count [A] ( Node A ) node → i {
    : ~ i n 1
    ~ child . node children { = n + n ( count [A] child ) }
    n
}

@ main → v {
    : root ( leaf [String] ( string_from `root` ) )
    ( vec_push [( Node String )] . root children ( leaf [String] ( string_new ) ) )
    ( vec_push [( Node String )] . root children ( mem_dup root ) )
    ( say ( count [String] root ) )  // out: 4
}
