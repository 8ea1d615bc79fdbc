// The callee would drop the old value, which a later argument has taken.
$ `../../support/owners.nu`

@ keep inout String old ( Vec String ) xs String new → v { ( vec_push [String] xs new ) = old ( st ) }

@ through_a_cursor ( Vec String ) xs → v {
    : ~ String text ( st )
    : ~ String cursor text
    ( keep text xs cursor )  // error: E0403
}
