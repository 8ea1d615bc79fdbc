// Files and directories. All I/O is binary, and errors follow `errno` as `errno_kind` does.

$ `stdlib/core/marker.nu`
$ `stdlib/core/io.nu`
$ `stdlib/std/bytes.nu`
$ `stdlib/std/path.nu`
$ `stdlib/std/fs_stat.nu`
$ `stdlib/std/fs_file.nu`
$ `stdlib/std/fs_glob.nu`

: i __OPEN_READ 0
: i __OPEN_CREATE 0x41
: i __OPEN_TRUNCATE 0x241
: i __OPEN_APPEND 0x441

@ __open s path i flags i mode → !_Descriptor IoErr {
    : ~ i fd ( open path | flags __O_CLOEXEC # i32 mode )
    ~ ( __interrupted fd ) { = fd ( open path | flags __O_CLOEXEC # i32 mode ) }
    ? < fd 0 { ^ @ !_Descriptor IoErr { F ( __last_error ) } } {}
    @ !_Descriptor IoErr { T @ _Descriptor { fd } }
}

// Closes a file that was written: some file systems report a failed write only now.
unsafe @ __close_written sink _Descriptor file → !v IoErr {
    : i fd . file fd
    ( mem_forget file )
    ( __io_status ( close fd ) )
}

unsafe @ __read_descriptor i fd → !( Vec u ) IoErr {
    : FileStat stat \ ( fs_fstat fd )
    ?? ( read_to_end \ * u to i room → i { ( __read_some fd to room ) } . stat size ) {
        T bytes → @ !( Vec u ) IoErr { T bytes }
        F _ → @ !( Vec u ) IoErr { F ( __last_error ) }
    }
}

@ __write_path s path i flags ( Slice u ) bytes → !v IoErr {
    : _Descriptor file \ ( __open path flags 438 )
    \ ( __io_status ( __write_all . file fd bytes ) )
    ( __close_written file )
}

/// A file's contents, NULs included.
///     ( write_file `notes.txt` `one\n` ) ( append_file `notes.txt` `two` )
///     ( read_file `notes.txt` )  // => T `one\ntwo`
///     ( read_file `no such file` )  // => F NotFound
@ read_file s path → !String IoErr { @ !String IoErr { T ( string_from_vec \ ( read_file_bytes path ) ) } }

/// A file's contents as bytes.
///     ( write_file_bytes `zeros` ( vec_zeroed [u] 1 ) ) ( append_file_bytes `zeros` ( vec_zeroed [u] 2 ) )
///     ( read_file_bytes `zeros` )  // => T [0 0 0]
@ read_file_bytes s path → !( Vec u ) IoErr {
    : _Descriptor file \ ( __open path __OPEN_READ 0 )
    ( __read_descriptor . file fd )
}

/// Creates or replaces a file.
///     ( write_file `no such folder/a` `` )  // => F NotFound
@ write_file s path s content → !v IoErr { ( __write_path path __OPEN_TRUNCATE ( slice_of_str content ) ) }

/// Adds to the end of a file, creating it if need be.
@ append_file s path s content → !v IoErr { ( __write_path path __OPEN_APPEND ( slice_of_str content ) ) }

/// `write_file` for bytes.
@ write_file_bytes s path ( Vec u ) v → !v IoErr { ( __write_path path __OPEN_TRUNCATE ( __view v ) ) }

/// `append_file` for bytes.
@ append_file_bytes s path ( Vec u ) v → !v IoErr { ( __write_path path __OPEN_APPEND ( __view v ) ) }

/// Writes all of `v` to a descriptor: the count, or -1.
///     ( fd_write_all -1 ( bytes_from_str `a` ) )  // => -1
@ fd_write_all i fd ( Vec u ) v → i { ( __write_all fd ( __view v ) ) }

/// Whether anything exists at `path`, after following links.
///     ( file_exists `.` )  // => T
@ file_exists s path → b { == ( access path 0 ) 0 }

/// `file_exists` as 1 or 0.
///     ( nurl_file_exists `no such file` )  // => 0
@ nurl_file_exists s path → i { # i ( file_exists path ) }

/// A file's size in bytes.
///     ( write_file `sized` `hello` ) ( file_truncate `sized` 2 )
///     ( file_size `sized` )  // => T 2
@ file_size s path → !i IoErr { @ !i IoErr { T . \ ( fs_stat path ) size } }

/// Removes a file or a link.
///     ( file_delete `no such file` )  // => F NotFound
@ file_delete s path → !v IoErr { ( __io_status ( __c_unlink path ) ) }

/// Cuts a file to `len` bytes, or extends it with zeros.
@ file_truncate s path i len → !v IoErr { ( __io_status ( __c_truncate path len ) ) }

/// Sets the permission bits.
@ set_permissions s path i mode → !v IoErr { ( __io_status ( __c_chmod path mode ) ) }

/// Creates one directory.
///     ( dir_create `.` )  // => F AlreadyExists
@ dir_create s path → !v IoErr { ( __io_status ( __c_mkdir path 511 ) ) }

/// Creates a directory and its missing parents. One that exists is no error.
///     ( dir_create_all `deep/er/` )  // => T
///     ( dir_list `deep` )  // => T [`er`]
///     ( dir_remove `deep` )  // => F Other
///     ( dir_remove_all `deep` )  // => T
@ dir_create_all s path → !v IoErr {
    : ( Slice u ) text ( slice_of_str path )
    : ~ i end 0
    ~ T {
        = end ( __slice_find_byte text 47 + end 1 )
        : String step ( __string_of ( slice_prefix [u] text end ) )
        ?? ( dir_create ( string_data step ) ) {
            F error ? != ( nurl_path_type_follow ( string_data step ) ) FS_KIND_DIR → ^ @ !v IoErr { F error }
            _ → {}
        }
        ? == end ( slice_len [u] text ) { break } {}
    }
    @ !v IoErr { T }
}

/// Removes an empty directory.
@ dir_remove s path → !v IoErr { ( __io_status ( __c_rmdir path ) ) }

/// Removes a directory and everything in it. A link is removed, never followed. A path that ends in `.` or `..` is refused.
@ dir_remove_all s path → !v IoErr {
    // With a final slash, even lstat would follow a link.
    : String bare ( string_from path )
    ( __trim_final_slashes bare )
    : s target ( string_data bare )
    ? ! ( stat_is_dir \ ( fs_lstat target ) ) { ^ ( file_delete target ) } {}
    // `rmdir` would refuse these too, but only once they were emptied, and `link/.` follows the link.
    : s rooted ( nurl_str_cat `/` target )
    ? | ( nurl_str_ends rooted `/.` ) ( nurl_str_ends rooted `/..` ) { ^ @ !v IoErr { F Other } } {}
    : ( Vec String ) names \ ( dir_list target )
    ~ name names { \ ( dir_remove_all ( nurl_str_cat3 target `/` ( string_data name ) ) ) }
    ( dir_remove target )
}

/// Makes a directory's entries durable.
///     ( dir_sync `.` )  // => T
@ dir_sync s path → !v IoErr {
    : _Descriptor directory \ ( __open path __OPEN_READ 0 )
    ( __io_status ( __c_fsync . directory fd ) )
}

/// The names in a directory, unsorted, without `.` and `..`.
unsafe @ dir_list s path → !( Vec String ) IoErr {
    : i directory ( nurl_dir_list_open path )
    ? == directory 0 { ^ @ !( Vec String ) IoErr { F ( __last_error ) } } {}
    ; { ( nurl_dir_list_close directory ) }
    : ( Vec String ) names ( vec_new [String] )
    ~ T {
        ( nurl_errno_set 0 )
        : s name ( nurl_dir_list_next directory )
        ? == name 0 { break } {}
        ( vec_push [String] names ( string_from name ) )
    }
    ? != ( nurl_errno_get ) 0 { ^ @ !( Vec String ) IoErr { F ( __last_error ) } } {}
    @ !( Vec String ) IoErr { T names }
}

/// Moves a file, replacing what is at `to`.
///     ( write_file `draft` `text` ) ( fs_rename `draft` `final` )
///     ( read_file `final` )  // => T `text`
@ fs_rename s from s to → !v IoErr { ( __io_status ( __c_rename from to ) ) }

/// Copies a file; a new one gets the permissions of `src`. A file is not copied onto itself.
///     ( write_file `original` `text` ) ( fs_copy_file `original` `copy` )
///     ( fs_copy_file `copy` `./copy` )  // => F Other
///     ( read_file `copy` )  // => T `text`
unsafe @ fs_copy_file s src s dst → !v IoErr {
    : _Descriptor from \ ( __open src __OPEN_READ 0 )
    : FileStat source \ ( fs_fstat . from fd )
    ? ( stat_is_dir source ) { ^ @ !v IoErr { F Other } } {}
    : _Descriptor to \ ( __open dst __OPEN_CREATE & . source mode 511 )
    : FileStat target \ ( fs_fstat . to fd )
    ? & == . source ino . target ino == . source dev . target dev { ^ @ !v IoErr { F Other } } {}
    ? ( stat_is_file target ) { \ ( __io_status ( __c_ftruncate . to fd 0 ) ) } {}
    : RawBlock chunk ( raw_block __READ_CHUNK )
    ~ T {
        : i count ( __read_some . from fd ( raw_block_ptr chunk ) __READ_CHUNK )
        \ ( __io_status count )
        ? == count 0 { break } {}
        \ ( __io_status ( __write_all . to fd ( slice_from_raw [u] ( raw_block_ptr chunk ) count ) ) )
    }
    ( __close_written to )
}

/// Gives a file a second name.
///     ( write_file `first name` `text` ) ( fs_link `first name` `second name` )
///     ( read_file `second name` )  // => T `text`
@ fs_link s target s linkpath → !v IoErr { ( __io_status ( __c_link target linkpath ) ) }

/// Creates a symbolic link.
@ fs_symlink s target s linkpath → !v IoErr { ( __io_status ( __c_symlink target linkpath ) ) }

/// What a symbolic link points at.
///     ( fs_symlink `nowhere` `dangling` )
///     ( fs_readlink `dangling` )  // => T `nowhere`
unsafe @ fs_readlink s path → !String IoErr {
    : String target ( string_new )
    : i length ( __c_readlink path ( string_reserve_at target 4096 ) 4096 )
    \ ( __io_status length )
    ( string_commit target length )
    @ !String IoErr { T target }
}

@ __temporary_name s dir s prefix → String {
    ( string_adopt ( nurl_str_cat4 ? == ( strlen dir ) 0 `.` dir ? ( nurl_str_ends dir `/` ) `` `/` prefix `XXXXXX` ) )
}

/// Creates an empty file that only its owner can read, and gives its path. An empty `dir` means `.`.
///     ( string_starts_with ( res_unwrap [String IoErr] ( fs_tempfile `` `job` ) ) `./job` )  // => T
@ fs_tempfile s dir s prefix → !String IoErr {
    : String name ( __temporary_name dir prefix )
    : _Descriptor file @ _Descriptor { ( __c_mkostemp ( string_data name ) __O_CLOEXEC ) }
    \ ( __io_status . file fd )
    @ !String IoErr { T name }
}

/// Creates a directory that only its owner can enter, and gives its path.
///     ( fs_tempdir `no such folder` `job` )  // => F NotFound
@ fs_tempdir s dir s prefix → !String IoErr {
    : String name ( __temporary_name dir prefix )
    ? == ( __c_mkdtemp ( string_data name ) ) 0 { ^ @ !String IoErr { F ( __last_error ) } } {}
    @ !String IoErr { T name }
}

& `c` @ __c_chmod s path i32 mode → i32

& `c` @ __c_fsync i32 fd → i32

& `c` @ __c_ftruncate i32 fd i length → i32

& `c` @ __c_link s target s name → i32

& `c` @ __c_mkdir s path i32 mode → i32

& `c` @ __c_mkdtemp s template → s

& `c` @ __c_mkostemp s template i32 flags → i32

& `c` @ __c_readlink s path * u to i room → i

& `c` @ __c_rename s from s to → i32

& `c` @ __c_rmdir s path → i32

& `c` @ __c_symlink s target s name → i32

& `c` @ __c_truncate s path i length → i32

& `c` @ __c_unlink s path → i32
