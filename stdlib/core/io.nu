// Standard input and output.

$ `stdlib/core/posix.nu`

: i __READ_CHUNK 65536

/// The next line of standard input without its newline; empty at the end.
unsafe @ read_line → String {
    : ~ i length 0
    : *u line ( __nurl_read_line length )
    @ String { # s ( __buffer_over line length + length 1 ) }
}

/// Whether a read has met the end of standard input.
@ stdin_eof → b { != ( nurl_stdin_eof ) 0 }

/// The rest of standard input.
@ read_stdin → !String IoErr { @ !String IoErr { T ( string_from_vec \ ( __read_stdin_bytes ) ) } }

/// The rest of standard input; panics on an error.
@ read_all_stdin → String { ( string_from_vec ( read_all_stdin_bytes ) ) }

/// The rest of standard input as bytes; panics on an error.
@ read_all_stdin_bytes → ( Vec u ) {
    ?? ( __read_stdin_bytes ) {
        T bytes → bytes
        F _ → ( nurl_panic `cannot read standard input` )
    }
}

unsafe @ __read_stdin_bytes → !( Vec u ) IoErr { ( read_to_end \ * u to i room → i { ( nurl_stdin_read to room ) } 0 ) }

/// The next `n` bytes of standard input, or fewer at its end; panics on an error.
unsafe @ read_n_bytes i n → ( Vec u ) {
    : ( Vec u ) bytes ( vec_new [u] )
    : b was_read ( __read_up_to bytes n __READ_CHUNK \ * u to i room → i { ( nurl_stdin_read to room ) } )
    ? | was_read ( __would_block -1 ) {} { ( __fail_unless_closed `cannot read standard input` ) }
    bytes
}

// After a failed read that no result can report. An input that is not open, as under `nohup`, has only ended.
@ __fail_unless_closed s message → v { ? != ( nurl_errno_get ) __EBADF { ( nurl_panic message ) } {} }

// Appends to `bytes` until it has `limit` of them or `reader` ends; F on an error.
// Memory follows what arrives, starting with `first`, so a huge limit costs nothing.
unsafe @ __read_up_to ( Vec u ) bytes i limit i first ( @ i * u i ) reader → b {
    ~ < ( vec_len [u] bytes ) limit {
        : i length ( vec_len [u] bytes )
        : i spare - ( vec_cap [u] bytes ) length
        : i room ( __min - limit length ? > spare 0 spare ( __max length first ) )
        : i got ( reader ( __vec_spare bytes room ) room )
        ( __vec_commit bytes ( __clamp got 0 room ) )
        ? <= got 0 { ^ == got 0 } {}
    }
    T
}

/// Everything that `reader` gives. It returns a count, 0 at the end, or -1; `hint` is the size to expect.
///     : ~ i left 3
///     ( read_to_end \ *u to i room → i { = . to 0 left = left - left 1 # i >= left 0 } 0 )  // => T [3 2 1]
unsafe @ read_to_end ( @ i * u i ) reader i hint → !( Vec u ) IoErr {
    // One spare byte lets the last read see the end without growing the buffer.
    : ( Vec u ) bytes ( vec_with_cap_packed [u] ? > hint 0 + hint 1 0 )
    ? ( __read_up_to bytes 0x7fffffffffffffff 4096 reader ) { ^ @ !( Vec u ) IoErr { T bytes } } {}
    @ !( Vec u ) IoErr { F ReadFailed }
}

/// Writes the bytes to standard output, in order with the prints.
///     ( nurl_print_buf_start ) ( write_bytes ( bytes_from_str `ab` ) )
///     ( nurl_print_buf_stop )  // => `ab`
@ write_bytes ( Vec u ) v → v { ( write_slice ( slice_from_vec [u] v ) ) }

/// `write_bytes` for a view.
unsafe @ write_slice ( Slice u ) bytes → v { ( nurl_print_bytes . bytes data . bytes len ) }

/// Writes out what standard output has buffered.
@ flush → v { ( nurl_flush_stdout ) }

/// Writes out what standard error has buffered.
@ eflush → v { ( nurl_flush_stderr ) }

/// Prints the `n` bytes at `p`.
unsafe & `c` @ nurl_print_bytes s p i n → v

& `c` @ __nurl_read_line inout i length → *u
