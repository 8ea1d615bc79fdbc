: Loop { i n Loop next }  // error: E0211
: Twice { i n i n }  // error: E0206
: Bad_ { i n }  // error: E0208
: Lost { Missing m }  // error: E0205
