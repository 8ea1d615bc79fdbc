// Floating-point reductions: a matrix's largest singular value by the power method.

$ `stdlib/core/vec.nu`
$ `stdlib/std/float.nu`

@ entry i row i column → f { / 1.0 # f + + / * + row column + + row column 1 2 row 1 }

@ times ( Vec f ) from ( Vec f ) to b transposed → v {
    : i n ( vec_len [f] from )
    : ~ i row 0
    ~ < row n {
        : ~ f sum 0.0
        : ~ i column 0
        ~ < column n {
            = sum + sum * ? transposed ( entry column row ) ( entry row column ) ( vec_at [f] from column )
            = column + column 1
        }
        ( vec_put [f] to row sum )
        = row + row 1
    }
}

@ main → v {
    : i n ( atoll ( nurl_argv 1 ) )
    : ( Vec f ) left ( vec_with_cap [f] n )
    : ( Vec f ) right ( vec_zeroed [f] n )
    : ( Vec f ) between ( vec_zeroed [f] n )
    ~ < ( vec_len [f] left ) n { ( vec_push [f] left 1.0 ) }
    : ~ i pass 0
    ~ < pass 10 {
        ( times left between F )
        ( times between right T )
        ( times right between F )
        ( times between left T )
        = pass + pass 1
    }
    : ~ f mixed 0.0
    : ~ f squared 0.0
    : ~ i k 0
    ~ < k n {
        = mixed + mixed * ( vec_at [f] left k ) ( vec_at [f] right k )
        = squared + squared * ( vec_at [f] right k ) ( vec_at [f] right k )
        = k + k 1
    }
    ( nurl_println_int # i * ( sqrt / mixed squared ) 1.0e9 )
}
