// Reading a file line by line.

$ `stdlib/std/fs.nu`

/// A buffered reader. Copies share it. A failed read panics.
: BufReader { ( Shared _Reader ) state }

% Resource BufReader {}

// The bytes from `start` to `end` are unread. A reader of standard input owns no descriptor.
: _Reader { _Descriptor owned i fd RawBlock buffer i start i end b ended }

unsafe @ __reader_of sink _Descriptor owned i fd → BufReader {
    @ BufReader { ( shared_new [_Reader] @ _Reader { owned fd ( raw_block __READ_CHUNK ) 0 0 F } ) }
}

// Whether there are unread bytes, after reading more if there were none.
unsafe @ __reader_fill * _Reader reader → b {
    ? & == . reader start . reader end ! . reader ended {
        : i count ( __read_some . reader fd ( raw_block_ptr . reader buffer ) __READ_CHUNK )
        ? < count 0 { ( __fail_unless_closed `a BufReader cannot read its input` ) } {}
        = . reader start 0
        = . reader end ( __max count 0 )
        = . reader ended == . reader end 0
    } {}
    < . reader start . reader end
}

/// Opens a file.
///     ( write_file `lines` `one\r\ntwo` ) : BufReader reader ( res_unwrap [BufReader IoErr] ( bufreader_open `lines` ) )
///     ( bufreader_read_line reader )  // => T `one`
///     ( bufreader_read_line reader )  // => T `two`
///     ( bufreader_read_line reader )  // => F
@ bufreader_open s path → !BufReader IoErr {
    : _Descriptor file \ ( __open path __OPEN_READ 0 )
    : i fd . file fd
    ? ( stat_is_dir \ ( fs_fstat fd ) ) { ^ @ !BufReader IoErr { F Other } } {}
    @ !BufReader IoErr { T ( __reader_of file fd ) }
}

/// A reader of standard input, with a buffer of its own rather than `read_line`'s.
@ bufreader_stdin → BufReader { ( __reader_of @ _Descriptor { -1 } 0 ) }

/// The next line without its LF or CRLF; none at the end.
@ bufreader_read_line BufReader br → ?String {
    : String line ( string_new )
    ? ( bufreader_read_line_into br line ) { ^ @ ?String { T line } } {}
    @ ?String { F }
}

/// Replaces `dst` with the next line, without its LF or CRLF; F at the end.
@ bufreader_read_line_into BufReader br String dst → b {
    : b got ( bufreader_read_line_raw br dst )
    ( __strip_line_end dst )
    got
}

/// Replaces `dst` with the next line and its terminator; F at the end.
unsafe @ bufreader_read_line_raw BufReader br String dst → b {
    : *_Reader reader ( shared_ptr [_Reader] . br state )
    ( string_clear dst )
    ~ ( __reader_fill reader ) {
        : ( Slice u ) buffered ( slice_from_raw [u] ( raw_block_ptr . reader buffer ) . reader end )
        : i feed ( __slice_find_byte buffered 10 . reader start )
        : i next ( __min + feed 1 . reader end )
        ( __string_push dst ( __slice_range buffered . reader start next ) )
        = . reader start next
        ? < feed next { break } {}
    }
    > ( string_len dst ) 0
}

/// Whether a read has met the end and nothing is left in the buffer.
unsafe @ bufreader_eof BufReader br → b { . ( shared_ptr [_Reader] . br state ) ended }

/// Closes the file now, for every copy.
///     : BufReader reader ( bufreader_stdin ) ( bufreader_close reader )
///     ( bufreader_eof reader )  // => T
unsafe @ bufreader_close BufReader br → v {
    : *_Reader reader ( shared_ptr [_Reader] . br state )
    = . reader owned @ _Descriptor { -1 }
    = . reader start . reader end
    = . reader ended T
}
