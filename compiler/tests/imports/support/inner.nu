$ `outer`

: i DEPTH 42
: | Level { Shallow Deep }
