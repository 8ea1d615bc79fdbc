// Templates in which `{}` stands for the next argument.

$ `stdlib/core/string.nu`

// Appends the template from `from` up to its next `{}`, and gives the index after that, or -1 at the end.
@ __fmt_literal String out ( Slice u ) template i from → i {
    : ~ i at from
    ~ < at ( slice_len [u] template ) {
        : i byte ( slice_byte template at )
        : i next ( slice_byte template + at 1 )
        ? & == byte 123 == next 125 { ^ + at 2 } {}
        ( string_push_char out byte )
        = at + at ? & == byte next | == byte 123 == byte 125 2 1
    }
    -1
}

// Appends the template from `from` through its next `{}`, which becomes `argument`.
@ __fmt_argument String out ( Slice u ) template i from s argument → i {
    : i next ? < from 0 -1 ( __fmt_literal out template from )
    ? >= next 0 { ( string_push_str out argument ) } {}
    next
}

@ __fmt_rest String out ( Slice u ) template i from → v {
    : ~ i at from
    ~ >= at 0 { = at ( __fmt_argument out template at `{}` ) }
}

// Formats the first `count` of four arguments.
@ __fmt_some s tmpl i count s a s b s c s d → String {
    : ( Slice u ) template ( slice_of_str tmpl )
    : String out ( string_with_cap + ( slice_len [u] template ) * count 8 )
    : ~ i at ( __fmt_argument out template 0 a )
    ? >= count 2 { = at ( __fmt_argument out template at b ) } {}
    ? >= count 3 { = at ( __fmt_argument out template at c ) } {}
    ? >= count 4 { = at ( __fmt_argument out template at d ) } {}
    ( __fmt_rest out template at )
    out
}

/// Fills in a template. `{{` and `}}` give one brace, and a `{}` with no argument left stays.
///     : ( Vec s ) words ( vec_new [s] ) ( vec_push [s] words `one` )
///     ( fmt `{{{}}} {} {x}` words )  // => `{one} {} {x}`
@ fmt s tmpl ( Vec s ) args → String {
    : ( Slice u ) template ( slice_of_str tmpl )
    : String out ( string_new )
    : ~ i at 0
    ~ argument args { = at ( __fmt_argument out template at argument ) }
    ( __fmt_rest out template at )
    out
}

/// `fmt` with one argument.
///     ( fmt1 `{} apples` ( nurl_str_int 3 ) )  // => `3 apples`
@ fmt1 s tmpl s a → String { ( __fmt_some tmpl 1 a `` `` `` ) }

/// `fmt` with two arguments.
///     ( fmt2 `only {}` `a` `b` )  // => `only a`
@ fmt2 s tmpl s a s b → String { ( __fmt_some tmpl 2 a b `` `` ) }

/// `fmt` with three arguments.
///     ( fmt3 `{}-{}-{}` `a` `b` `c` )  // => `a-b-c`
@ fmt3 s tmpl s a s b s c → String { ( __fmt_some tmpl 3 a b c `` ) }

/// `fmt` with four arguments.
///     ( fmt4 `{}{}{}{}` `a` `b` `c` `d` )  // => `abcd`
@ fmt4 s tmpl s a s b s c s d → String { ( __fmt_some tmpl 4 a b c d ) }

@ __println String line → v { ( nurl_println ( string_data line ) ) }

@ __eprintln String line → v { ( nurl_eprintln ( string_data line ) ) }

/// Prints `fmt1` and a newline on standard output.
@ println_fmt1 s tmpl s a → v { ( __println ( fmt1 tmpl a ) ) }

/// Prints `fmt2` and a newline on standard output.
@ println_fmt2 s tmpl s a s b → v { ( __println ( fmt2 tmpl a b ) ) }

/// Prints `fmt3` and a newline on standard output.
@ println_fmt3 s tmpl s a s b s c → v { ( __println ( fmt3 tmpl a b c ) ) }

/// Prints `fmt4` and a newline on standard output.
@ println_fmt4 s tmpl s a s b s c s d → v { ( __println ( fmt4 tmpl a b c d ) ) }

/// Prints `fmt1` and a newline on standard error.
@ eprintln_fmt1 s tmpl s a → v { ( __eprintln ( fmt1 tmpl a ) ) }

/// Prints `fmt2` and a newline on standard error.
@ eprintln_fmt2 s tmpl s a s b → v { ( __eprintln ( fmt2 tmpl a b ) ) }

/// Prints `fmt3` and a newline on standard error.
@ eprintln_fmt3 s tmpl s a s b s c → v { ( __eprintln ( fmt3 tmpl a b c ) ) }

/// Prints `fmt4` and a newline on standard error.
@ eprintln_fmt4 s tmpl s a s b s c s d → v { ( __eprintln ( fmt4 tmpl a b c d ) ) }
