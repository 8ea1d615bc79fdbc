@ returns → v { ; { ^ } }  // error: E0314

@ tries ? i o → ?i { ; { : i n \ o } o }  // error: E0314

@ leaves → v { ~ T { ; { break } } }  // error: E0314

@ in_closure → v { : g \ → v { ; {} } }  // error: E0314
