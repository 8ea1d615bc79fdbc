$ `../support/say.nu`

$ `support/geo.nu` g
$ `support/geo` again

: Point { s unrelated }

@ point → i { -1 }

@ main → v {
    : g::Point p ( g::point 1 y : 2 )
    ( say ( norm p ) ) ( say ( point ) )  // out: 3 | -1
    ( say . ( g__point 5 ) y ) ( say . ( again::point 6 ) x )  // out: 9 | 6
    ?? ( g::flip g::Left ) { g::Left → ( say 0 ) again::Right → ( say g::made ) }  // out: 3
    : ( g::Twin g::Point ) both ( g::twin [g::Point] p )
    ( say . . both other y )  // out: 2
}
