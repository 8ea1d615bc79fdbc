$ `../support/say.nu`

: | Shape { Dot Line Point Point Disc f Named s ? i Last }
: Point { i x i y }

@ main → v {
    ( say # i Last ) ( say # i @ Shape { Disc 1.5 } )  // out: 4 | 2
    ?? @ Shape { Line @ Point { 1 2 } @ Point { 3 4 } } {
        Line from to → ( say + . from y . to x )  // out: 5
        _ → {}
    }
}
