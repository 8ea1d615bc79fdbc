@ nothing → v {}

@ parameter i n → v { = n 1 }  // error: E0309

@ element [i xs → v { ~ x xs { = x 1 } }  // error: E0309

@ void_binding → v { : n ( nothing ) }  // error: E0310

@ falls_off → i { : i n 1 }  // error: E0310

@ unlike b p → i { ? p 1 `one` }  // error: E0310

@ void_return → v { ^ 5 }  // error: E0301

@ stray_break → v { break }  // error: E0314

@ closure_break → v { ~ T { : g \ → v { break } } }  // error: E0314

@ literal → v { 5 ( nothing ) }  // error: E0108

@ function_value → v { : g nothing }  // error: E0209

@ out_of_scope → i { { : i inner 1 } inner }  // error: E0204

@ after_loop [i xs → i { ~ x xs {} x }  // error: E0204
