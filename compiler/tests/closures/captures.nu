$ `../support/say.nu`

: Point { i x i y }
: One { i n }
: ~ i level 1

@ bump inout i n → v { = n + n 1 }

@ main → v {
    : ~ i hits 0
    : ~ i step 1
    : ~ i passed 0
    : ~ Point p @ Point { 1 2 }
    : ~ One one @ One { 1 }
    : Point fixed @ Point { 1 2 }
    : tick \ → v { = hits + hits step ( bump passed ) }
    : look \ → v { ( say . p x ) ( say . one n ) ( say . fixed x ) ( say level ) }
    = step 50 = . p x 7 = . one n 7 = . fixed x 7 = level 7
    ( tick ) = hits * hits 10 ( tick )
    ( say hits ) ( say passed )  // out: 11 | 2
    ( look )  // out: 7 | 1 | 1 | 7
}
