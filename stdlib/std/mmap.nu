// A file's bytes, mapped into memory rather than read.

$ `stdlib/std/fs.nu`
$ `stdlib/std/arc.nu`

/// Read-only bytes that copies and threads share. Truncating the file meanwhile kills the program.
: MappedFile { ( Arc _Mapping ) mapping }

% Frozen MappedFile {}

// Either pages from `mmap`, or `held` with no pages.
: _Mapping { _Pages pages ( Vec u ) held }

: _Pages { i address i length }

% Drop _Pages {
    unsafe @ drop _Pages pages → v { ? > . pages length 0 { ( munmap # *u . pages address . pages length ) } {} }
}

: i __PROT_READ 1
: i __MAP_PRIVATE 2
: i __MADV_NORMAL 0
: i __MADV_SEQUENTIAL 2

unsafe @ __map_file s path i advice → !MappedFile IoErr {
    : _Descriptor file \ ( __open path __OPEN_READ 0 )
    : i size . \ ( fs_fstat . file fd ) size
    : *u pages ( mmap # *u 0 size __PROT_READ __MAP_PRIVATE . file fd 0 )
    // Empty files, pipes and most of /proc cannot be mapped.
    ? == # i pages -1 { ^ @ !MappedFile IoErr { T ( mapped_of_bytes \ ( __read_descriptor . file fd ) ) } } {}
    ( madvise pages size advice )
    @ !MappedFile IoErr { T @ MappedFile { ( arc_new [_Mapping] @ _Mapping { @ _Pages { # i pages size } ( vec_new [u] ) } ) } }
}

/// Maps a file. One that cannot be mapped is read.
///     ( write_file `mapped` `abc` ) : MappedFile file ( res_unwrap [MappedFile IoErr] ( file_map `mapped` ) )
///     ( mapped_bytes file )  // => `abc`
@ file_map s path → !MappedFile IoErr { ( __map_file path __MADV_NORMAL ) }

/// `file_map` for a file that will be read once, from front to back.
///     ( write_file `empty` `` )
///     ( mapped_len ( res_unwrap [MappedFile IoErr] ( file_map_stream `empty` ) ) )  // => 0
@ file_map_stream s path → !MappedFile IoErr { ( __map_file path __MADV_SEQUENTIAL ) }

/// Bytes that are already in memory, as a MappedFile.
///     : MappedFile file ( mapped_of_bytes ( bytes_from_str `A` ) )
///     . ( mapped_ptr file ) 0  // => 65
@ mapped_of_bytes sink ( Vec u ) v → MappedFile { @ MappedFile { ( arc_new [_Mapping] @ _Mapping { @ _Pages { 0 0 } v } ) } }

/// The number of bytes.
@ mapped_len MappedFile m → i { ( slice_len [u] ( mapped_bytes m ) ) }

/// A view of the bytes.
unsafe @ mapped_bytes MappedFile m → ( Slice u ) {
    : *_Mapping mapping ( arc_ptr [_Mapping] . m mapping )
    : *u data ? > . . mapping pages length 0 # *u . . mapping pages address ( vec_data [u] . mapping held )
    ( __view_of . m mapping @ ( Slice u ) { data + . . mapping pages length ( vec_len [u] . mapping held ) } )
}

/// The address of the bytes.
unsafe @ mapped_ptr MappedFile m → *u { ( slice_data [u] ( mapped_bytes m ) ) }
