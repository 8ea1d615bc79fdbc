// What every generated program uses: inputs that the compiler cannot know, and a checksum of what it sees.

: ~ i seed 0
: ~ i checksum 0
// Values with a destructor that have been made and not yet dropped.
: ~ i live 0

@ next → i {
    = seed + * seed 6364136223846793005 1442695040888963407
    seed
}

@ coin → b { < ( next ) 0 }

@ note i n → v { = checksum + * ^^ checksum >> checksum 29 1099511628211 n }

% See [X] { @ see X self → v }

% See i { @ see i n → v { ( note n ) } }

% See s {
    unsafe @ see s t → v {
        : *u bytes t
        : ~ i at 0
        ~ < at ( strlen t ) {
            ( note . bytes at )
            = at + at 1
        }
    }
}

// Runs one program along several paths. Every value with a destructor must be gone afterwards.
@ exercise s name ( @ v ) program → v {
    ( nurl_println name )
    ~ start [i | 1 2 3 4 5 6] {
        = seed start
        ( program )
    }
    ? != live 0 { ( nurl_panic `a destructor ran twice, or never` ) } {}
    ( nurl_println_int checksum )
    = checksum 0
}
