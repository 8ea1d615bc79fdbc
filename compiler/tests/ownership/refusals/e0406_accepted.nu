$ `../../support/owners.nu`

: Point { i x i y }

@ swap inout i a inout i c → v { : i held a = a c = c held }

@ add inout i total i more → v { = total + total more }

@ main → v {
    : ~ Point p @ Point { 1 2 }
    ( swap . p x . p y ) ( add . p x . p x ) ( say . p x )  // out: 4
    : t ( st )
    ( string_push_int t ( string_len t ) ) ( tell ( string_data t ) )  // out: ab2
}
