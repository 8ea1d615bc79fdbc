@ reassign → v {
    : i n 1
    = n 2  // error: E0309
}

@ peek * i p → i { . p 0 }  // error: E0419

@ main → v { ( nurl_print_bool T ) }  // error: E0204
