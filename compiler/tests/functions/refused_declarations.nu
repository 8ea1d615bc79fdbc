@ twice → v {}

@ twice i n → v {}  // error: E0206

: Shape { i n }

@ Shape → v {}  // error: E0206

@ main i argc → i { 0 }  // error: E0213
