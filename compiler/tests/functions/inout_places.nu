$ `../support/say.nu`

: Point { i x i y }
: Line { Point from Point to }

@ swap [A] inout A one inout A other → v { : A held one = one other = other held }

@ double inout i n → v { = n * n 2 }

@ forward inout Point p → v { ( double . p x ) }

: ~ i total 4
unsafe @ main → v {
    : ~ Line line @ Line { @ Point { 1 2 } @ Point { 3 4 } }
    ( swap [Point] . line from . line to )
    ( forward . line from ) ( double . . line to y )
    ( say . . line from x ) ( say . . line to y )  // out: 6 | 4
    : ~ * i cells # *i ( nurl_zalloc 16 )
    = . cells 1 21
    ( double . cells 1 )
    : *Point p # *Point cells
    ( double . p y ) ( say . cells 1 )  // out: 84
    ( double total ) ( say total )  // out: 8
    ( nurl_free cells )
}
