// Floating point in registers: the iterations of a Mandelbrot picture.

@ escape_time f cx f cy → i {
    : ~ f x 0.0
    : ~ f y 0.0
    : ~ i n 0
    ~ & < n 200 <= + * x x * y y 4.0 {
        : f next + - * x x * y y cx
        = y + * * 2.0 x y cy
        = x next
        = n + n 1
    }
    n
}

@ main → v {
    : i side ( atoll ( nurl_argv 1 ) )
    : ~ i total 0
    : ~ i row 0
    ~ < row side {
        : ~ i column 0
        ~ < column side {
            = total + total ( escape_time - / * 3.0 # f column # f side 2.0 - / * 2.0 # f row # f side 1.0 )
            = column + column 1
        }
        = row + row 1
    }
    ( nurl_println_int total )
}
