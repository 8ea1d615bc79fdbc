$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`

unsafe @ forget_text → v {
    : String text ( string_from `a string that is never dropped` )  // LEAK
    ( mem_forget text )
}

unsafe @ forget_list → v {
    : ~ ( Vec String ) list ( vec_with_cap [String] 4 )  // LEAK
    : String word ( string_from `held only by the forgotten list` )  // LEAK
    ( vec_push [String] list word )
    ( mem_forget list )
}

// An optimiser removes this allocation, since nothing reads it.
unsafe @ never_free → v {
    : s block ( malloc 64 )  // LEAK
}

@ main → i {
    : String dropped ( string_from `dropped at the end of main` )
    ? > ( nurl_argc ) 1 { ^ 0 } {}
    ( forget_text )
    ( forget_list )
    ( never_free )
    ^ 0
}
