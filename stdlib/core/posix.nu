// POSIX calls, for the modules that reach the operating system.

$ `stdlib/core/string.nu`
$ `stdlib/core/cell.nu`

/// C's `fork`. Standard output is flushed first.
& `c` @ fork → i32
/// C's `execvp`.
unsafe & `c` @ execvp s file * u argv → i32

/// C's `_exit`.
& `c` @ _exit i32 status → v
/// C's `waitpid`.
unsafe & `c` @ waitpid i32 pid * u status i32 options → i32

/// C's `kill`.
& `c` @ kill i32 pid i32 sig → i32

/// C's `getpid`.
& `c` @ getpid → i32
/// C's `pipe`.
unsafe & `c` @ pipe * u fds → i32

/// C's `dup2`.
& `c` @ dup2 i32 oldfd i32 newfd → i32

/// C's `close`.
& `c` @ close i32 fd → i32
/// C's `fcntl`.
unsafe & `c` @ fcntl i32 fd i32 cmd ... → i32
/// C's `read`.
unsafe & `c` @ read i32 fd * u buf i count → i
/// C's `write`.
unsafe & `c` @ write i32 fd * u buf i count → i

/// C's `open`.
& `c` @ open s path i32 flags ... → i32

/// C's `lseek`.
& `c` @ lseek i32 fd i offset i32 whence → i
/// C's `mmap`.
unsafe & `c` @ mmap * u addr i length i32 prot i32 flags i32 fd i offset → *u
/// C's `munmap`.
unsafe & `c` @ munmap * u addr i length → i32
/// C's `madvise`.
unsafe & `c` @ madvise * u addr i length i32 advice → i32
/// C's `opendir`.
unsafe & `c` @ opendir s path → s
/// C's `readdir`.
unsafe & `c` @ readdir s dir → s
/// C's `closedir`.
unsafe & `c` @ closedir s dir → i32
/// C's `signal`.
unsafe & `c` @ signal i32 sig * u handler → *u
/// C's `poll`.
unsafe & `c` @ poll * u fds i nfds i32 timeout → i32

/// This thread's `errno`.
///     ( nurl_errno_set 2 )
///     ( nurl_errno_get )  // => 2
& `c` @ nurl_errno_get → i

/// Sets this thread's `errno`.
& `c` @ nurl_errno_set i e → v
/// Reads standard input through the buffer that `read_line` uses: a count, 0 at the end, or -1.
unsafe & `c` @ nurl_stdin_read * u buf i count → i
/// The name in an entry from `readdir`.
unsafe & `c` @ nurl_dirent_name s entry → s

/// A C constant by name; -1 if it is unknown.
& `c` @ nurl_native_constant s name → i

// Linux gives these the same values on x86-64 and AArch64.
: i __EPERM 1
: i __ENOENT 2
: i __EINTR 4
: i __EBADF 9
: i __EAGAIN 11
: i __EACCES 13
: i __EEXIST 17
: i __EPIPE 32
: i __O_CLOEXEC 0x80000
: i __O_NONBLOCK 0x800
: i __DUPLICATE_CLOEXEC 1030
: i __POLLIN 1
: i __POLLOUT 4

// C's `struct pollfd`.
: _PollEntry { i32 fd i16 events i16 revents }

/// A C constant by name; -1 if it is unknown.
///     ( posix_const `SIGTERM` )  // => 15
@ posix_const s name → i { ( nurl_native_constant name ) }

/// The tag of the `IoErr` that `errno` stands for.
///     ( nurl_errno_set ( posix_const `EEXIST` ) )
///     ( errno_kind )  // => 2
@ errno_kind → i { # i ( __last_error ) }

@ __last_error → IoErr {
    : i number ( nurl_errno_get )
    ? == number __ENOENT NotFound
    ? | == number __EACCES == number __EPERM PermissionDenied
    ? == number __EEXIST AlreadyExists
    ? == number __EINTR Interrupted
    Other
}

// The outcome of a call that gives a negative number and sets `errno` on failure.
@ __io_status i status → !v IoErr { ? < status 0 @ !v IoErr { F ( __last_error ) } @ !v IoErr { T } }

// Whether a call that gave `status` was only interrupted by a signal.
@ __interrupted i status → b { & < status 0 == ( nurl_errno_get ) __EINTR }

@ __would_block i status → b { & < status 0 == ( nurl_errno_get ) __EAGAIN }

unsafe @ __read_some i fd * u to i count → i {
    : ~ i got ( read fd to count )
    ~ ( __interrupted got ) { = got ( read fd to count ) }
    got
}

// Writes all of `bytes`: their count, or -1.
unsafe @ __write_all i fd ( Slice u ) bytes → i {
    : ~ i done 0
    ~ < done . bytes len {
        : i written ( write fd ( __offset . bytes data done ) - . bytes len done )
        ? >= written 0 { = done + done written } { ? ( __interrupted written ) {} { ^ -1 } }
    }
    done
}

@ __trim_final_slashes String path → v {
    ~ & > ( string_len path ) 1 ( string_ends_with path `/` ) { ( __string_truncate path - ( string_len path ) 1 ) }
}

// An open descriptor, closed when it is dropped. Negative is none.
: _Descriptor { i fd }

% Drop _Descriptor {
    @ drop _Descriptor descriptor → v { ? >= . descriptor fd 0 { ( close . descriptor fd ) } {} }
}

% Resource _Descriptor {}

/// The size of a `struct pollfd`.
///     ( posix_pollfd_size )  // => 8
@ posix_pollfd_size → i { Z _PollEntry }

/// Fills the `struct pollfd` that starts `off` bytes into `fds`.
///     : Cell fds ( cell_new 8 ) ( posix_pollfd_set ( cell_ptr fds ) 0 1 ( posix_const `POLLOUT` ) ) ( poll ( cell_ptr fds ) 1 -1 )
///     ( posix_pollfd_revents ( cell_ptr fds ) 0 )  // => 4
unsafe @ posix_pollfd_set * u fds i off i fd i events → v {
    : *_PollEntry entry ( __offset fds off )
    = . entry 0 @ _PollEntry { fd events 0 }
}

/// What `poll` reported in that entry.
unsafe @ posix_pollfd_revents * u fds i off → i { # i . # *_PollEntry ( __offset fds off ) revents }

/// 1 if a status from `waitpid` says that the child exited.
///     ( nurl_wait_is_exited 0x300 )  // => 1
@ nurl_wait_is_exited i status → i { # i == ( nurl_wait_term_sig status ) 0 }

/// The exit code in a status from `waitpid`.
///     ( nurl_wait_exit_status 0x300 )  // => 3
@ nurl_wait_exit_status i status → i { & >> status 8 255 }

/// 1 if a status from `waitpid` says that a signal ended the child.
///     ( nurl_wait_is_signaled 9 )  // => 1
@ nurl_wait_is_signaled i status → i { # i ( __is_between ( nurl_wait_term_sig status ) 1 126 ) }

/// The signal in a status from `waitpid`.
///     ( nurl_wait_term_sig 0x86 )  // => 6
@ nurl_wait_term_sig i status → i { & status 127 }

& `c` @ __nurl_environment → *i
