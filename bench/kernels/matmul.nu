// A loop that vectorises: the product of two square matrices.

$ `stdlib/core/vec.nu`
$ `random.nu`

@ random_matrix i n inout u64 state → ( Vec f ) {
    : ( Vec f ) cells ( vec_with_cap [f] * n n )
    ~ < ( vec_len [f] cells ) * n n { ( vec_push [f] cells # f % ( next_random state ) 10 ) }
    cells
}

@ multiply ( Vec f ) left ( Vec f ) right i n → ( Vec f ) {
    : ( Vec f ) product ( vec_zeroed [f] * n n )
    : ~ i row 0
    ~ < row n {
        : ~ i k 0
        ~ < k n {
            : f factor ( vec_at [f] left + * row n k )
            : ~ i column 0
            ~ < column n {
                : i at + * row n column
                ( vec_put [f] product at + ( vec_at [f] product at ) * factor ( vec_at [f] right + * k n column ) )
                = column + column 1
            }
            = k + k 1
        }
        = row + row 1
    }
    product
}

@ main → v {
    : i n ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec f ) left ( random_matrix n state )
    : ( Vec f ) right ( random_matrix n state )
    : ~ f sum 0.0
    ~ cell ( multiply left right n ) { = sum + sum cell }
    ( nurl_println_int # i sum )
}
