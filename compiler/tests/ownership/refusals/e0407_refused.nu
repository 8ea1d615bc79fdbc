$ `../../support/owners.nu`

: Bag { ( Vec i ) items }

@ add Bag bag → v { ( vec_push [i] . bag items 1 ) }

@ assigned → v { : ~ xs ( one_d ) ~ x xs { = xs ( one_d ) } }  // error: E0407

@ consumed → v { : xs ( one_d ) ~ x xs { ( vec_free [D] xs ) } }  // error: E0407

@ by_callee Bag bag → v { ~ x . bag items { ( add bag ) } }  // error: E0407

@ popped ( Vec i ) xs → v { ~ x xs { ( vec_pop [i] xs ) } }  // error: E0407

@ slice → v { : ~ xs [i | 1 2] ~ x xs { = xs [i | 3] } }  // error: E0407
