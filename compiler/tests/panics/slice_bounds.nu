$ `../support/attempt.nu`

@ main → v {
    : [i xs [i | 1 2]
    : i far 5
    : i back -1
    ( attempt \ → v { ( say . xs far ) } )  // out: index out of bounds: the index is 5 but the slice length is 2
    ( attempt \ → v { = . xs back 0 } )  // out: index out of bounds: the index is -1 but the slice length is 2
    ( attempt \ → v { = . xs 2 0 } )  // out: index out of bounds: the index is 2 but the slice length is 2
}
