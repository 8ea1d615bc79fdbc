// Running other programs. `cmd` is searched on `PATH`, and `args` leaves out the program's name.

$ `stdlib/core/marker.nu`
$ `stdlib/core/io.nu`
$ `stdlib/std/bytes.nu`
$ `stdlib/std/time.nu`
$ `stdlib/std/process_child.nu`

/// Why a program did not run. An exit code other than 0 is no error.
: | ProcessErr { ProcessNotFound ProcessExecFailed ProcessIo ProcessOther }

/// The variant's name.
///     ( process_err_name ProcessIo )  // => `ProcessIo`
@ process_err_name ProcessErr e → s {
    ?? e {
        ProcessNotFound → `ProcessNotFound`
        ProcessExecFailed → `ProcessExecFailed`
        ProcessIo → `ProcessIo`
        ProcessOther → `ProcessOther`
    }
}

/// What a program wrote, and how it ended.
: Output { i exit_code String stdout String stderr }

/// The two ends of a pipe.
: PosixPipe { i rd i wr }

: _Ends { i32 rd i32 wr }

// Room for a `posix_spawn_file_actions_t` or a `sigset_t`.
: _Opaque { _Pthread a _Pthread b _Pthread c }

: i __SIGPIPE 13
: i __F_SETFL 4

// The first `count` of three arguments.
@ __arguments i count s a0 s a1 s a2 → ( Vec s ) {
    : ( Vec s ) args ( vec_with_cap [s] 3 )
    ( vec_push [s] args a0 ) ( vec_push [s] args a1 ) ( vec_push [s] args a2 )
    ( vec_truncate [s] args count )
    args
}

// C's argv: addresses, then null. It is valid while the texts are.
unsafe @ __argv s cmd ( Vec s ) args → ( Vec i ) {
    : ( Vec i ) argv ( vec_new [i] )
    ( vec_push [i] argv # i ( __chars cmd ) )
    ~ arg args { ( vec_push [i] argv # i ( __chars arg ) ) }
    ( vec_push [i] argv 0 )
    argv
}

@ __texts_from ( Vec String ) strings i from → ( Vec s ) {
    : ( Vec s ) texts ( vec_new [s] )
    ~ < + from ( vec_len [s] texts ) ( vec_len [String] strings ) {
        ( vec_push [s] texts ( string_data ( vec_at [String] strings + from ( vec_len [s] texts ) ) ) )
    }
    texts
}

// Starts a program with those of its three standard descriptors that are not negative, and gives its pid.
unsafe @ __launch s cmd ( Vec s ) args i input i output i errors → !i ProcessErr {
    : ( Vec i ) argv ( __argv cmd args )
    : ~ _Opaque actions @ _Opaque {}
    ( __c_posix_spawn_file_actions_init actions )
    ? >= input 0 { ( __c_posix_spawn_file_actions_adddup2 actions input 0 ) } {}
    ? >= output 0 { ( __c_posix_spawn_file_actions_adddup2 actions output 1 ) } {}
    ? >= errors 0 { ( __c_posix_spawn_file_actions_adddup2 actions errors 2 ) } {}
    ( nurl_flush_stdout )
    : ~ i32 pid 0
    : i error ( __c_posix_spawnp pid ( __chars cmd ) actions 0 ( vec_data [i] argv ) ( __nurl_environment ) )
    ( __c_posix_spawn_file_actions_destroy actions )
    ? == error 0 { ^ @ !i ProcessErr { T pid } } {}
    @ !i ProcessErr { F ? == error __ENOENT ProcessNotFound ProcessExecFailed }
}

// A pipe to or from a child. Our end is stored in `ours` and never blocks; the child's is the result.
unsafe @ __child_pipe inout _Descriptor ours b we_write → !_Descriptor ProcessErr {
    : ~ _Ends ends @ _Ends {}
    ? != ( __c_pipe2 ends __O_CLOEXEC ) 0 { ^ @ !_Descriptor ProcessErr { F ProcessIo } } {}
    = ours ( __above_standard ? we_write . ends wr . ends rd )
    : _Descriptor theirs ( __above_standard ? we_write . ends rd . ends wr )
    ? | < . ours fd 0 < . theirs fd 0 { ^ @ !_Descriptor ProcessErr { F ProcessIo } } {}
    ( fcntl . ours fd __F_SETFL __O_NONBLOCK )
    @ !_Descriptor ProcessErr { T theirs }
}

// A pipe may get the number of a standard stream that is closed, and would then be taken for that stream.
unsafe @ __above_standard i fd → _Descriptor {
    ? > fd 2 { ^ @ _Descriptor { fd } } {}
    : _Descriptor low @ _Descriptor { fd }
    @ _Descriptor { ( fcntl fd __DUPLICATE_CLOEXEC 3 ) }
}

@ __launch_piped s cmd ( Vec s ) args inout _Descriptor input inout _Descriptor output i errors → !i ProcessErr {
    : _Descriptor their_input \ ( __child_pipe input T )
    : _Descriptor their_output \ ( __child_pipe output F )
    ( __launch cmd args . their_input fd . their_output fd errors )
}

// One `write` that fails, rather than kills this program, when the reader is gone.
unsafe @ __write_to_pipe i fd ( Slice u ) bytes → i {
    : ~ _Opaque broken_pipe @ _Opaque {}
    : ~ _Opaque before @ _Opaque {}
    ( __c_sigaddset broken_pipe __SIGPIPE )
    ( __c_pthread_sigmask 0 broken_pipe before )
    : i written ( write fd . bytes data . bytes len )
    : i error ( nurl_errno_get )
    : ~ _Timespec at_once @ _Timespec {}
    ? < written . bytes len { ( __c_sigtimedwait broken_pipe 0 at_once ) } {}
    ( __c_pthread_sigmask 2 before broken_pipe )
    ( nurl_errno_set error )
    written
}

// Reads what is there, and closes `pipe` at its end.
@ __drain inout _Descriptor pipe ( Vec u ) bytes → v {
    ? < . pipe fd 0 { ^ } {}
    : i count ( posix_read_append . pipe fd bytes __READ_CHUNK )
    ? & <= count 0 ! ( __would_block count ) { = pipe @ _Descriptor { -1 } } {}
}

/// Runs a program to its end, feeding it `stdin_str`.
///     : Output result ( res_unwrap [Output ProcessErr] ( process_run `cat` ( vec_new [s] ) `echo` ) )
///     ( output_stdout result )  // => `echo`
///     ( output_stdout_len result )  // => 4
///     ( output_success result )  // => T
unsafe @ process_run s cmd ( Vec s ) args s stdin_str → !Output ProcessErr {
    : ~ _Descriptor input @ _Descriptor { -1 }
    : ~ _Descriptor output @ _Descriptor { -1 }
    : ~ _Descriptor errors @ _Descriptor { -1 }
    : i pid {
        : _Descriptor their_errors \ ( __child_pipe errors F )
        \ ( __launch_piped cmd args input output . their_errors fd )
    }
    : ( Vec u ) out ( vec_new [u] )
    : ( Vec u ) err ( vec_new [u] )
    : ( Slice u ) feed ( slice_of_str stdin_str )
    : ~ i fed 0
    ~ T {
        ? >= . input fd 0 {
            : i written ( __write_to_pipe . input fd ( __slice_from feed fed ) )
            = fed + fed ( __max written 0 )
            ? | == fed ( slice_len [u] feed ) & < written 0 ! ( __would_block written ) { = input @ _Descriptor { -1 } } {}
        } {}
        ( __drain output out )
        ( __drain errors err )
        ? < & & . input fd . output fd . errors fd 0 { break } {}
        : [_PollEntry waits [_PollEntry |
        @ _PollEntry { . input fd __POLLOUT } @ _PollEntry { . output fd __POLLIN } @ _PollEntry { . errors fd __POLLIN }
        ]
        ( poll . waits ptr 3 -1 )
    }
    @ !Output ProcessErr { T @ Output { ( posix_wait_exit pid ) ( string_from_vec out ) ( string_from_vec err ) } }
}

/// `process_run` with Strings.
///     ( output_stdout_len ( res_unwrap [Output ProcessErr] ( process_run_strings `echo` ( string_split ( string_from `a b` ) ` ` ) `` ) ) )  // => 4
@ process_run_strings s cmd ( Vec String ) args s stdin_str → !Output ProcessErr { ( process_run cmd ( __texts_from args 0 ) stdin_str ) }

/// Runs a program with no arguments and no input.
///     ( res_is_err [Output ProcessErr] ( process_run0 `no such program` ) )  // => T
@ process_run0 s cmd → !Output ProcessErr { ( process_run cmd ( vec_new [s] ) `` ) }

/// Runs a program with one argument.
@ process_run1 s cmd s a0 → !Output ProcessErr { ( process_run cmd ( __arguments 1 a0 `` `` ) `` ) }

/// Runs a program with two arguments.
@ process_run2 s cmd s a0 s a1 → !Output ProcessErr { ( process_run cmd ( __arguments 2 a0 a1 `` ) `` ) }

/// Runs a program with three arguments.
@ process_run3 s cmd s a0 s a1 s a2 → !Output ProcessErr { ( process_run cmd ( __arguments 3 a0 a1 a2 ) `` ) }

/// Runs a command with `/bin/sh`.
///     : Output result ( res_unwrap [Output ProcessErr] ( process_run_shell `printf no >&2; exit 3` ) )
///     ( output_exit_code result )  // => 3
///     ( output_stderr result )  // => `no`
///     ( output_stderr_len result )  // => 2
@ process_run_shell s sh_cmd → !Output ProcessErr { ( process_run2 `/bin/sh` `-c` sh_cmd ) }

/// Runs `argv` from index `from` on our own standard streams: its exit code, or -1 if it did not start.
///     ( process_run_inherit ( string_split ( string_from `skipped false` ) ` ` ) 1 )  // => 1
@ process_run_inherit ( Vec String ) argv i from → i {
    ? >= # u64 from ( vec_len [String] argv ) { ^ -1 } {}
    ?? ( __launch ( string_data ( vec_at [String] argv from ) ) ( __texts_from argv + from 1 ) -1 -1 -1 ) {
        T pid → ( posix_wait_exit pid )
        F _ → -1
    }
}

/// The exit code, or 128 plus the signal that ended the program.
@ output_exit_code Output o → i { . o exit_code }

/// Whether the exit code is 0.
@ output_success Output o → b { == . o exit_code 0 }

/// Releases `o` early.
@ output_free sink Output o → v {}

/// A view of the standard output.
@ output_stdout Output o → s { ( string_data . o stdout ) }

/// A view of the standard error.
@ output_stderr Output o → s { ( string_data . o stderr ) }

/// The bytes of standard output, NULs included.
@ output_stdout_len Output o → i { ( string_len . o stdout ) }

/// The bytes of standard error, NULs included.
@ output_stderr_len Output o → i { ( string_len . o stderr ) }

/// Replaces this program with `argv` from index `from`. If that fails it gives `errno`, or -1 without a program.
///     ( posix_execvp ( string_split ( string_from `no-such-program` ) ` ` ) 1 )  // => -1
unsafe @ posix_execvp ( Vec String ) argv i from → i {
    ? >= # u64 from ( vec_len [String] argv ) { ^ -1 } {}
    : s program ( string_data ( vec_at [String] argv from ) )
    : ( Vec i ) addresses ( __argv program ( __texts_from argv + from 1 ) )
    ( __nurl_flush_process )
    ( execvp program ( vec_data [i] addresses ) )
    ( nurl_errno_get )
}

/// Waits for a child: its exit code, 128 plus the signal that ended it, or -1 if `pid` is no child.
///     ( posix_wait_exit ( getpid ) )  // => -1
@ posix_wait_exit i pid → i { ( __reap pid 0 ) }

// With `options` of 1 it does not wait, and gives -2 for a child that still runs.
unsafe @ __reap i pid i options → i {
    : ~ i32 status 0
    : ~ i reaped -1
    ~ T {
        = reaped ( waitpid pid ( __address_of [i32] status ) options )
        ? ! ( __interrupted reaped ) { break } {}
    }
    ? <= reaped 0 - -2 reaped ? ( nurl_wait_is_signaled status ) + 128 ( nurl_wait_term_sig status ) ( nurl_wait_exit_status status )
}

/// A pipe, whose descriptors the caller closes.
///     : PosixPipe ends ( opt_unwrap [PosixPipe] ( posix_pipe ) ) ( fd_write_all . ends wr ( bytes_from_str `ABC` ) )
///     : ( Vec u ) got ( vec_new [u] ) ( posix_read_append . ends rd got 2 ) ( close . ends rd ) ( close . ends wr )
///     got  // => [65 66]
@ posix_pipe → ?PosixPipe {
    : ~ _Ends ends @ _Ends {}
    ? == ( __c_pipe2 ends 0 ) 0 @ ?PosixPipe { T @ PosixPipe { . ends rd . ends wr } } @ ?PosixPipe { F }
}

/// Appends at most `max` bytes from one read: their count, 0 at the end, or -1.
unsafe @ posix_read_append i fd ( Vec u ) buf i max → i {
    ? <= max 0 { ^ 0 } {}
    : i room ( __min max 0x100000 )
    : i count ( __read_some fd ( __vec_spare buf room ) room )
    ( __vec_commit buf ( __max count 0 ) )
    count
}

/// The id of the user who runs this program.
///     >= ( proc_self_uid ) 0  // => T
@ proc_self_uid → i { # i ( __c_getuid ) }

& `c` @ __nurl_flush_process → v

& `c` @ __c_getuid → u32

& `c` @ __c_pipe2 inout _Ends ends i32 flags → i32

& `c` @ __c_posix_spawn_file_actions_adddup2 inout _Opaque actions i32 from i32 to → i32

& `c` @ __c_posix_spawn_file_actions_destroy inout _Opaque actions → i32

& `c` @ __c_posix_spawn_file_actions_init inout _Opaque actions → i32

& `c` @ __c_posix_spawnp inout i32 pid * u file inout _Opaque actions i attributes * i argv * i environment → i32

& `c` @ __c_pthread_sigmask i32 how inout _Opaque signals inout _Opaque before → i32

& `c` @ __c_sigaddset inout _Opaque signals i32 signal → i32

& `c` @ __c_sigtimedwait inout _Opaque signals i info inout _Timespec timeout → i32
