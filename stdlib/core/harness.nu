// What the code calls that `nurl run --entry`, `nurl fuzz` and `nurl repl` write. Values arrive as the program's
// arguments, a word for each number, text, length and tag.

$ `stdlib/core/io.nu`
$ `stdlib/core/posix.nu`
$ `stdlib/std/testing_show.nu`

: ~ i __words_taken 0
// A list of the blocks that arguments borrow from, which last for good.
: ~ i __lasting_blocks 0

@ __next_word → s {
    = __words_taken + __words_taken 1
    ( nurl_argv __words_taken )
}

unsafe @ __lasting i bytes → *u {
    : i header 64
    : *i block ( __allocate + header bytes )
    = . block 0 __lasting_blocks
    = __lasting_blocks # i block
    ( __offset block header )
}

@ _harness_integer → i { ( atoll ( __next_word ) ) }

@ _harness_float → f { ( atof ( __next_word ) ) }

@ _harness_string → String { ( string_from ( __next_word ) ) }

unsafe @ _harness_text → s {
    : s word ( __next_word )
    : i bytes + ( strlen word ) 1
    # s # i ( memcpy ( __lasting bytes ) word bytes )
}

@ _harness_vec [A] ( @ A ) make → ( Vec A ) {
    : ( Vec A ) items ( vec_new [A] )
    : i count ( _harness_integer )
    ~ < ( vec_len [A] items ) count { ( vec_push [A] items ( make ) ) }
    items
}

unsafe @ _harness_items [A] ( @ A ) make → [A {
    : i count ( _harness_integer )
    : *A items # *A ( __lasting * count Z A )
    : ~ i at 0
    ~ < at count {
        = . items at ( make )
        = at + at 1
    }
    @ [A { items count }
}

unsafe @ _harness_slice [A] ( @ A ) make → ( Slice A ) {
    : [A items ( _harness_items [A] make )
    ( slice_from_raw [A] . items ptr . items length )
}

// Prints a value on a line of its own, if there is one. Like an assertion, it needs no type argument.
@ _harness_show [A] A value s __message s __call → v {
    : String shown ( __show [A] value )
    ? > ( string_len shown ) 0 { ( nurl_println ( string_data shown ) ) } {}
}

// A use of the value, for the ownership check to judge.
@ _harness_look [A] A value s __message s __call → v {}

unsafe @ _harness_print String text → v {
    ( nurl_print_bytes ( string_data text ) ( string_len text ) )
    ( nurl_println `` )
}

// Returns once for each case, in a process of the case's own. A case starts with its count of words, and the first
// word of all is the time limit in seconds. After each case comes its wait status, between two marks.
unsafe @ _harness_fork_cases s mark → v {
    : i seconds ( _harness_integer )
    ( dup2 1 2 )
    ~ < + __words_taken 1 ( nurl_argc ) {
        : i words ( _harness_integer )
        : i32 child ( fork )
        ? == child 0 {
            ( __c_alarm seconds )
            ^
        } {}
        : ~ i32 status 0
        ? || < child 0 < ( waitpid child ( __address_of [i32] status ) 0 ) 0 { ( nurl_exit 2 ) } {}
        ( nurl_print mark )
        ( nurl_print_int status )
        ( nurl_print mark )
        = __words_taken + __words_taken words
    }
    ( nurl_exit 0 )
}

& `c` @ __c_alarm u32 seconds → u32
