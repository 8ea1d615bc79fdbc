// Comma-separated values with RFC 4180's quoting, as a reader of rows or as a table.

$ `stdlib/core/option.nu`
$ `stdlib/std/fs.nu`
$ `stdlib/std/sort.nu`
$ `stdlib/std/cmp.nu`
$ `stdlib/std/hashmap.nu`
$ `stdlib/std/utf8.nu`
$ `stdlib/ext/csv_table.nu`

/// How cells are separated and quoted, and how written rows end. A `quote_char` of 0 turns quoting off.
: CSVDialect { i delimiter b crlf_terminator i quote_char }

/// Commas, double quotes and LF.
///     . ( csv_dialect_default ) delimiter  // => 44
@ csv_dialect_default → CSVDialect { @ CSVDialect { 44 F 34 } }

/// The same as the default.
///     . ( csv_dialect_unix ) crlf_terminator  // => F
@ csv_dialect_unix → CSVDialect { ( csv_dialect_default ) }

/// Commas, double quotes and CRLF.
///     . ( csv_dialect_excel ) crlf_terminator  // => T
@ csv_dialect_excel → CSVDialect { @ CSVDialect { 44 T 34 } }

/// Tabs, double quotes and CRLF.
///     . ( csv_dialect_excel_tab ) delimiter  // => 9
@ csv_dialect_excel_tab → CSVDialect { @ CSVDialect { 9 T 34 } }

/// Commas and LF, with no quoting.
///     . ( csv_dialect_unquoted ) quote_char  // => 0
@ csv_dialect_unquoted → CSVDialect { @ CSVDialect { 44 F 0 } }

// A run of bytes in the text, or of cells in a table.
: _Span { i start i length }

inline unsafe @ __csv_cell_end ( Slice u ) text i from i delimiter → i {
    + from ( nurl_scan_byte3 ( __offset . text data from ) - . text len from delimiter 10 13 )
}

// The content of the quoted cell that starts at `at`, which is left after its closing quote.
// Doubled quotes are undone in the text itself, which only ever shortens the cell.
@ __csv_quoted ( Slice u ) text inout i at i quote → _Span {
    : i start + at 1
    : ~ i end ( __slice_find_byte text quote start )
    = at ( __min + end 1 ( slice_len [u] text ) )
    ~ == ( slice_byte text at ) quote {
        : i close ( __slice_find_byte text quote + at 1 )
        ( slice_move [u] text at end - close at )
        = end + end - close at
        = at ( __min + close 1 ( slice_len [u] text ) )
    }
    @ _Span { start - end start }
}

// Adds the cells of the next row that is not blank, and gives the offset after it; -1 at the end.
@ __csv_row ( Slice u ) text i from CSVDialect dialect ( Vec _Span ) cells → i {
    : ~ i at from
    ~ | == ( slice_byte text at ) 10 == ( slice_byte text at ) 13 { = at + at 1 }
    ? >= at ( slice_len [u] text ) { ^ -1 } {}
    ~ T {
        : i start at
        ? & != . dialect quote_char 0 == ( slice_byte text at ) . dialect quote_char {
            ( vec_push [_Span] cells ( __csv_quoted text at . dialect quote_char ) )
            = at ( __csv_cell_end text at . dialect delimiter )
        } {
            = at ( __csv_cell_end text at . dialect delimiter )
            ( vec_push [_Span] cells @ _Span { start - at start } )
        }
        ? | == at ( slice_len [u] text ) != ( slice_byte text at ) . dialect delimiter { break } {}
        = at + at 1
    }
    at
}

@ __csv_copies ( Slice u ) text ( Vec _Span ) cells → ( Vec String ) {
    ( vec_map [_Span String] cells \ _Span cell → String { ( __string_of ( slice_window [u] text . cell start . cell length ) ) } )
}

/// Reads rows one at a time. Rows end at LF, CR or CRLF, and a byte order mark is skipped.
: CSVReader { String content CSVDialect dialect ( Box i ) position }

/// A reader of a copy of `content`.
///     : CSVReader reader ( csv_reader_new ( string_from `a,"b ""c"""\r\n\r\nd,` ) )
///     ( csv_reader_next reader )  // => T [`a` `b "c"`]
///     ( csv_reader_next reader )  // => T [`d` ``]
///     ( csv_reader_next reader )  // => F
@ csv_reader_new String content → CSVReader { ( csv_reader_new_dialect content ( csv_dialect_default ) ) }

/// `csv_reader_new` for another dialect.
@ csv_reader_new_dialect String content CSVDialect dia → CSVReader {
    @ CSVReader { ( string_clone content ) dia ( box_new [i] ( __bom_width ( string_bytes content ) ) ) }
}

/// The next row that is not blank; none at the end.
@ csv_reader_next CSVReader r → ?( Vec String ) {
    : ( Vec _Span ) cells ( vec_with_cap [_Span] 16 )
    : i next ( __csv_row ( string_bytes . r content ) ( box_get [i] . r position ) . r dialect cells )
    ? < next 0 { ^ @ ?( Vec String ) { F } } {}
    ( box_set [i] . r position next )
    @ ?( Vec String ) { T ( __csv_copies ( string_bytes . r content ) cells ) }
}

/// Releases `r` early.
@ csv_reader_free sink CSVReader r → v {}
