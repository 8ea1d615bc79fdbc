// A running program to write to and read from. Part of `std/process`.

$ `stdlib/std/process.nu`

/// A child whose standard input and output are ours. Dropping the last copy ends and reaps it.
: ProcChild { ( Shared _Child ) child }

% Resource ProcChild {}

// The bytes of `unread` from `start` have been read from the child but not yet handed out.
: _Child { _Descriptor input _Descriptor output _Running process ( Vec u ) unread i start i last_error }

: _Running { i pid b is_reaped i exit_code }

: i __SIGKILL 9
: i __SIGTERM 15
: i __GRACE_MS 500

% Drop _Running {
    @ drop _Running process → v {
        ? . process is_reaped { ^ } {}
        ( kill . process pid __SIGTERM )
        : i deadline ( __deadline_after __GRACE_MS )
        ~ == ( __reap . process pid 1 ) -2 {
            ? ( __has_passed deadline ) { ( kill . process pid __SIGKILL ) } {}
            ( sleep_ms 1 )
        }
    }
}

inline unsafe @ __child_of ProcChild p → *_Child { ( shared_ptr [_Child] . p child ) }

/// Starts a program. It shares our standard error.
///     : ProcChild cat ( res_unwrap [ProcChild ProcessErr] ( process_spawn0 `cat` ) )
///     ( proc_write_line cat `hello` )  // => 6
///     ( proc_read_line cat 0 )  // => T `hello`
///     ( proc_close_stdin cat )
///     ( proc_wait cat )  // => 0
unsafe @ process_spawn s cmd ( Vec s ) args → !ProcChild ProcessErr {
    : ~ _Descriptor input @ _Descriptor { -1 }
    : ~ _Descriptor output @ _Descriptor { -1 }
    : i pid \ ( __launch_piped cmd args input output -1 )
    @ !ProcChild ProcessErr { T @ ProcChild { ( shared_new [_Child] @ _Child { input output @ _Running { pid } ( vec_new [u] ) } ) } }
}

/// Starts a program with no arguments.
@ process_spawn0 s cmd → !ProcChild ProcessErr { ( process_spawn cmd ( vec_new [s] ) ) }

/// Starts a program with one argument.
@ process_spawn1 s cmd s a0 → !ProcChild ProcessErr { ( process_spawn cmd ( __arguments 1 a0 `` `` ) ) }

/// Starts a program with two arguments.
@ process_spawn2 s cmd s a0 s a1 → !ProcChild ProcessErr { ( process_spawn cmd ( __arguments 2 a0 a1 `` ) ) }

/// The child's process id.
unsafe @ proc_pid ProcChild p → i { . . ( __child_of p ) process pid }

/// Waits for the child to end: its exit code, or 128 plus the signal that ended it.
unsafe @ proc_wait ProcChild p → i {
    : *_Child child ( __child_of p )
    ? . . child process is_reaped {} { = . . child process exit_code ( posix_wait_exit . . child process pid ) }
    = . . child process is_reaped T
    . . child process exit_code
}

/// The `errno` of the last read or write that failed; 0 before any.
unsafe @ proc_last_io_err ProcChild p → i { . ( __child_of p ) last_error }

unsafe @ __child_write ProcChild p ( Slice u ) bytes → i {
    : *_Child child ( __child_of p )
    : ~ i done 0
    ~ < done ( slice_len [u] bytes ) {
        : i written ( __write_to_pipe . . child input fd ( __slice_from bytes done ) )
        ? >= written 0 { = done + done written }
        ? ( __would_block written ) { ( __await_descriptor . . child input fd __POLLOUT __NEVER ) }
        {
            = . child last_error ( nurl_errno_get )
            ^ -1
        }
    }
    done
}

/// Writes text to the child: the count, or -1.
@ proc_write_str ProcChild p s text → i { ( __child_write p ( slice_of_str text ) ) }

/// Writes text and a newline.
@ proc_write_line ProcChild p s text → i { ( proc_write_str p ( nurl_str_cat text `\n` ) ) }

/// Writes bytes.
@ proc_write_bytes ProcChild p ( Vec u ) bytes → i { ( __child_write p ( __view bytes ) ) }

/// Ends the child's input.
unsafe @ proc_close_stdin ProcChild p → v {
    : *_Child child ( __child_of p )
    = . child input @ _Descriptor { -1 }
}

// Reads more of the child's output: the count, 0 at its end or at the deadline, or -1.
unsafe @ __child_read * _Child child i deadline → i {
    ? > . child start 0 {
        = . child unread ( bytes_slice . child unread . child start ( vec_len [u] . child unread ) )
        = . child start 0
    } {}
    ~ & >= . . child output fd 0 ( __await_descriptor . . child output fd __POLLIN deadline ) {
        : i count ( posix_read_append . . child output fd . child unread __READ_CHUNK )
        ? ( __would_block count ) { continue } {}
        ? < count 0 { = . child last_error ( nurl_errno_get ) } {}
        ? <= count 0 { = . child output @ _Descriptor { -1 } } {}
        ^ count
    }
    0
}

unsafe @ __child_take * _Child child i most → ( Vec u ) {
    : i start . child start
    = . child start + start ( __clamp most 0 - ( vec_len [u] . child unread ) start )
    ( bytes_slice . child unread start . child start )
}

/// The child's next line, without its line end; none at the end or on a timeout. A timeout of 0 is none.
unsafe @ proc_read_line ProcChild p i timeout_ms → ?String {
    : *_Child child ( __child_of p )
    : i deadline ( __deadline_after ? > timeout_ms 0 timeout_ms -1 )
    : ~ i length 0
    ~ T {
        : i feed ( __slice_find_byte ( __view . child unread ) 10 + . child start length )
        = length - feed . child start
        ? < feed ( vec_len [u] . child unread ) { break } {}
        ? <= ( __child_read child deadline ) 0 {
            ? | >= . . child output fd 0 == length 0 { ^ @ ?String { F } } {}
            break
        } {}
    }
    : String line ( string_from_vec ( __child_take child + length 1 ) )
    ( __strip_line_end line )
    @ ?String { T line }
}

/// Waits for output and gives at most `max` bytes of it; none at the end.
unsafe @ proc_read_chunk ProcChild p i max → !( Vec u ) ProcessErr {
    : *_Child child ( __child_of p )
    ? & == . child start ( vec_len [u] . child unread ) < ( __child_read child __NEVER ) 0 { ^ @ !( Vec u ) ProcessErr { F ProcessIo } } {}
    @ !( Vec u ) ProcessErr { T ( __child_take child max ) }
}

/// Whether all of the child's output has been read.
unsafe @ proc_eof ProcChild p → b {
    : *_Child child ( __child_of p )
    & < . . child output fd 0 == . child start ( vec_len [u] . child unread )
}

/// Sends a signal: 0, or -1 if that fails or the child has been waited for.
///     : ProcChild sleeper ( res_unwrap [ProcChild ProcessErr] ( process_spawn1 `sleep` `60` ) ) ( proc_kill sleeper 9 )
///     ( proc_wait sleeper )  // => 137
unsafe @ proc_kill ProcChild p i sig → i { ? . . ( __child_of p ) process is_reaped -1 # i ( kill ( proc_pid p ) sig ) }

/// Releases this handle early.
@ proc_free sink ProcChild p → v {}
