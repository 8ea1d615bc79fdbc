$ `../support/say.nu`

: Entry { i type i raw i sync }

@ v::len i entry i r1 → i { + entry r1 }

@ dyn i n → i { + n 1 }

@ main → v {
    : i type 1 : i raw 2 : i v4 3 : i sink 4 : i in 5 : i nocapture 6
    : Entry e @ Entry { type raw v4 }
    ( say + + . e type . e raw . e sync )  // out: 6
    ( say ( v__len sink in ) ) ( say ( dyn nocapture ) )  // out: 9 | 7
}
