$ `stdlib/core/string.nu`

: Point { i x i y }
: Named { i id String name }
: | Token { End Number i }

@ extra → Point { @ Point { 1 2 3 } }  // error: E0308

@ untagged → ?i { @ ?i { 5 } }  // error: E0308

@ no_variant → Token { @ Token { 5 } }  // error: E0308

@ extra_payload → Token { @ Token { Number 1 2 } }  // error: E0308

@ omitted_string → Named { @ Named { 1 } }  // error: E0319

@ zero_string → String { # String 0 }  // error: E0319

@ zero_some → ?String { @ ?String { T } }  // error: E0319

@ no_field Point p → i { . p z }  // error: E0307

@ option_slot ? i o → i { . o 2 }  // error: E0307
