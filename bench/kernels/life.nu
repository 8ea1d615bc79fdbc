// A stencil over bytes: 200 generations of Conway's Life inside a dead border.

$ `stdlib/core/vec.nu`
$ `random.nu`

@ step ( Vec u ) cells ( Vec u ) next i side → v {
    : ~ i row 1
    ~ < row - side 1 {
        : ~ i column 1
        ~ < column - side 1 {
            : i at + * row side column
            : u above + + ( vec_at [u] cells - - at side 1 ) ( vec_at [u] cells - at side ) ( vec_at [u] cells + - at side 1 )
            : u beside + ( vec_at [u] cells - at 1 ) ( vec_at [u] cells + at 1 )
            : u below + + ( vec_at [u] cells - + at side 1 ) ( vec_at [u] cells + at side ) ( vec_at [u] cells + + at side 1 )
            : u around + + above beside below
            ( vec_put [u] next at # u | == around 3 & == around 2 == ( vec_at [u] cells at ) 1 )
            = column + column 1
        }
        = row + row 1
    }
}

@ main → v {
    : i side ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec u ) even ( vec_zeroed [u] * side side )
    : ( Vec u ) odd ( vec_zeroed [u] * side side )
    : ~ i row 1
    ~ < row - side 1 {
        : ~ i column 1
        ~ < column - side 1 {
            ( vec_put [u] even + * row side column # u == % ( next_random state ) 3 0 )
            = column + column 1
        }
        = row + row 1
    }
    : ~ i round 0
    ~ < round 100 {
        ( step even odd side )
        ( step odd even side )
        = round + round 1
    }
    : ~ i alive 0
    ~ cell even { = alive + alive # i cell }
    ( nurl_println_int alive )
}
