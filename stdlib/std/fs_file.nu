// An open, buffered file. Part of `std/fs`.

$ `stdlib/std/fs.nu`

/// A stream. Copies share it, and the last one closes it.
: File { ( Shared _Stream ) stream }

% Resource File {}

/// `file_seek` counts from the start.
: i FS_SEEK_SET 0
/// `file_seek` counts from the current offset.
: i FS_SEEK_CUR 1
/// `file_seek` counts from the end.
: i FS_SEEK_END 2

// The address of a C `FILE`; 0 once it is closed.
: _Stream { i file }

% Drop _Stream {
    unsafe @ drop _Stream stream → v { ( nurl_file_close # *u . stream file ) }
}

@ __file_open s path s mode → !File IoErr {
    : File file ( __file_of path mode )
    ? ( file_is_open file ) { ^ @ !File IoErr { T file } } {}
    @ !File IoErr { F ( __last_error ) }
}

unsafe @ __file_of s path s mode → File { ( file_from_raw ( nurl_file_open path mode ) ) }

@ __file_check File f → !v IoErr { ? ( file_is_open f ) @ !v IoErr { T } @ !v IoErr { F Other } }

/// Opens a file for reading.
///     ( write_file `alphabet` `ABCDEF` ) : File file ( res_unwrap [File IoErr] ( file_open `alphabet` ) )
///     ( file_read_chunk file 2 )  // => T [65 66]
///     ( file_tell file )  // => T 2
///     ( file_read_at file 4 9 )  // => T [69 70]
///     ( file_eof file )  // => T
@ file_open s path → !File IoErr { ( __file_open path `rbe` ) }

/// Creates or empties a file, for writing.
///     : File file ( res_unwrap [File IoErr] ( file_create `log` ) )
///     ( file_write_chunk file ( bytes_from_str `ab` ) ) ( file_sync file )
///     ( read_file `log` )  // => T `ab`
@ file_create s path → !File IoErr { ( __file_open path `wbe` ) }

/// Opens a file for writing at its end, creating it if need be.
///     ( res_is_ok [File IoErr] ( file_append `no such folder/log` ) )  // => F
@ file_append s path → !File IoErr { ( __file_open path `abe` ) }

/// A File that is not open.
///     ( file_flush ( file_none ) )  // => F Other
unsafe @ file_none → File { @ File { ( shared_null [_Stream] ) } }

/// The next `n` bytes, or fewer at the end.
unsafe @ file_read_chunk File f i n → !( Vec u ) IoErr {
    \ ( __file_check f )
    : *u file ( file_raw f )
    : ( Vec u ) bytes ( vec_new [u] )
    // A file that has grown since its end was met can be read on.
    ( __c_clearerr file )
    ( __read_up_to bytes n 0x100000 \ * u to i room → i { ( fread to 1 room file ) } )
    ? != ( __c_ferror file ) 0 { ^ @ !( Vec u ) IoErr { F ( __last_error ) } } {}
    @ !( Vec u ) IoErr { T bytes }
}

/// Seeks to `off` and reads `n` bytes, or fewer at the end.
@ file_read_at File f i off i n → !( Vec u ) IoErr {
    \ ( file_seek f off FS_SEEK_SET )
    ( file_read_chunk f n )
}

/// Writes all of `data`.
unsafe @ file_write_chunk File f ( Vec u ) data → !v IoErr {
    \ ( __file_check f )
    : i length ( vec_len [u] data )
    ( __io_status ? > length 0 - ( fwrite ( vec_data [u] data ) 1 length ( file_raw f ) ) length 0 )
}

/// Hands what is buffered to the system.
unsafe @ file_flush File f → !v IoErr {
    \ ( __file_check f )
    ( __io_status ( __c_fflush ( file_raw f ) ) )
}

/// Flushes, then waits until the data is durable.
unsafe @ file_sync File f → !v IoErr {
    \ ( file_flush f )
    ( __io_status ( __c_fsync ( __c_fileno ( file_raw f ) ) ) )
}

/// Moves to `off`, counted as an `FS_SEEK_` constant says, and gives the new offset.
unsafe @ file_seek File f i off i whence → !i IoErr {
    \ ( __file_check f )
    \ ( __io_status ( fseek ( file_raw f ) off whence ) )
    ( file_tell f )
}

/// The current offset.
unsafe @ file_tell File f → !i IoErr {
    \ ( __file_check f )
    : i offset ( ftell ( file_raw f ) )
    \ ( __io_status offset )
    @ !i IoErr { T offset }
}

/// Whether a read has met the end, or the file is not open.
unsafe @ file_eof File f → b { | ! ( file_is_open f ) != ( feof ( file_raw f ) ) 0 }

/// Whether the file is open.
///     ( file_is_open ( file_none ) )  // => F
unsafe @ file_is_open File f → b { != ( file_raw f ) 0 }

/// Closes the file now, for every copy. To learn of a failed write, call `file_flush` first.
unsafe @ file_close File f → v {
    ? ! ( file_is_open f ) { ^ } {}
    : *_Stream stream ( shared_ptr [_Stream] . f stream )
    ( nurl_file_close # *u . stream file )
    = . stream file 0
}

/// The C `FILE`, or null.
raw @ file_raw File f → s { # s ? == ( shared_addr [_Stream] . f stream ) 0 0 . ( shared_ptr [_Stream] . f stream ) file }

/// Takes over a C `FILE`.
raw @ file_from_raw s fp → File { ? == fp 0 ( file_none ) @ File { ( shared_new [_Stream] @ _Stream { # i fp } ) } }

/// C's `fopen`; null on failure.
///     : *u file ( nurl_file_open `raw` `w` ) ( nurl_file_write file `text` ) ( nurl_file_close file )
///     ( read_file `raw` )  // => T `text`
unsafe @ nurl_file_open s path s mode → *u { # *u ( fopen ( __chars path ) ( __chars mode ) ) }

/// Writes text to a C `FILE`. Null is ignored.
unsafe @ nurl_file_write * u handle s text → v { ? != handle 0 { ( fputs ( __chars text ) handle ) } {} }

/// Closes a C `FILE`. Null is ignored.
unsafe @ nurl_file_close * u handle → v { ? != handle 0 { ( __nurl_close_file handle ) } {} }

& `c` @ __nurl_close_file * u file → v

& `c` @ __c_clearerr * u file → v

& `c` @ __c_ferror * u file → i32

& `c` @ __c_fflush * u file → i32

& `c` @ __c_fileno * u file → i32
