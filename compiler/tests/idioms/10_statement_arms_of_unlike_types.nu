$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ text → String { ( tell `text` ) ( string_from `dropped` ) }

@ main → v {
    ~ k [i | 0 1] {
        ? k ( loud 1 ) ( text )
        ?? k { 0 → ( loud 5 ) _ → ( tell `other` ) }
    }  // out: text | 5 | 1 | other
}
