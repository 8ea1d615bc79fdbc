// Holds one value of each kind for a debugger to print.
$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`
$ `stdlib/std/hashmap.nu`
$ `geometry.nu`

@ main → i {
    : i count 42
    { : i count 1 ( nurl_println_int count ) }  // Hides the outer one only in its block.
    : b ready T
    : s word `plain`
    : Point origin @ Point { 3 1.5 }
    : Shape dot Dot
    : Shape circle @ Shape { Circle 9 }
    : Shape label @ Shape { Label @ Point { 1 0.5 } T }
    : ?i some @ ?i { T 7 }
    : ?i none @ ?i { F }
    : !i s failed @ !i s { F `no` }
    : [i odds [i | 1 3 5]
    : String name ( string_from `päivää` )
    : ( Vec String ) names ( vec_new [String] )
    ( vec_push [String] names ( string_from `ada` ) )
    ( vec_push [String] names ( string_from `bo` ) )
    : ( @ i i ) hash \ i key → i { ( hash_int key ) }
    : ( @ b i i ) same \ i a i b → b { == a b }
    : ( HashMap i f ) halves ( map_new [i f] )
    ( map_set [i f] halves 5 2.5 hash same )
    ( map_set [i f] halves 6 3.0 hash same )
    ( map_remove [i f] halves 6 hash same )
    : i size ( area count 2 )  // @call
    ( nurl_println_int size )  // @print
    0
}
