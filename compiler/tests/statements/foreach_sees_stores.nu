$ `../support/say.nu`
$ `stdlib/core/vec.nu`

: Empty {}

@ main → v {
    : [i xs [i | 1 2 3]
    ~ x xs { = . xs 2 9 ( say x ) }  // out: 1 | 2 | 9
    : ( Vec Empty ) nothings ( vec_new [Empty] )
    ~ x xs { ( vec_push [Empty] nothings @ Empty {} ) }
    ~ nothing nothings { ( say 0 ) }  // out: 0 | 0 | 0
}
