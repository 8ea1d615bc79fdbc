// Backtracking over bit sets: the ways to place n queens.

@ place i all i columns i left i right → i {
    ? == columns all { ^ 1 } {}
    : ~ i ways 0
    : ~ i open & all ~ | | columns left right
    ~ != open 0 {
        : i bit & open - 0 open
        = ways + ways ( place all | columns bit << | left bit 1 >> | right bit 1 )
        = open & open - open 1
    }
    ways
}

@ main → v { ( nurl_println_int ( place - << 1 ( atoll ( nurl_argv 1 ) ) 1 0 0 0 ) ) }
