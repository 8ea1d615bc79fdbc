$ `../support/say.nu`

: Point { i x i y }

@ shift Point p → i { = . p x 100 . p x }

@ main → v {
    : Point p @ Point { 1 2 }
    = . p y 5
    ( say ( shift p ) ) ( say . p x ) ( say . p y )  // out: 100 | 1 | 5
}
