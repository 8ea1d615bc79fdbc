// A whole CSV file in memory, whose cells are views of its text. Part of `ext/csv`.

$ `stdlib/ext/csv.nu`

/// A table whose first row is its header. Rows are numbered from 0, after the header.
: CSVTable { String content ( Vec String ) headers ( Vec _Span ) cells ( Vec _Span ) rows b loaded ( Vec i ) float_column }

@ __csv_table sink String content CSVDialect dialect b loaded → CSVTable {
    : ( Slice u ) text ( string_bytes content )
    : ( Vec _Span ) cells ( vec_new [_Span] )
    : ( Vec _Span ) rows ( vec_new [_Span] )
    : ~ i at ( __csv_row text ( __bom_width text ) dialect cells )
    : ( Vec String ) headers ( __csv_copies text cells )
    ~ >= at 0 {
        : i first ( vec_len [_Span] cells )
        = at ( __csv_row text at dialect cells )
        ? >= at 0 { ( vec_push [_Span] rows @ _Span { first - ( vec_len [_Span] cells ) first } ) } {}
    }
    @ CSVTable { content headers cells rows loaded ( vec_new [i] ) }
}

/// Parses `content`, which the table keeps.
///     : CSVTable stock ( csv_table_from_string ( string_from `name,count\nfig,12\nplum,3\n` ) )
///     ( csv_table_headers stock )  // => [`name` `count`]
///     ( csv_table_n_rows stock )  // => 2
///     ( csv_table_col_index stock `count` )  // => T 1
///     ( csv_table_view stock 1 0 )  // => `plum`
@ csv_table_from_string sink String content → CSVTable { ( csv_table_from_string_dialect content ( csv_dialect_default ) ) }

/// `csv_table_from_string` for another dialect.
@ csv_table_from_string_dialect sink String content CSVDialect dia → CSVTable { ( __csv_table content dia T ) }

/// Reads a file. If it cannot be read the table is empty, and `csv_table_ok` says so.
///     ( csv_table_ok ( csv_table_load `no such file` ) )  // => F
@ csv_table_load s path → CSVTable { ( csv_table_load_dialect path ( csv_dialect_default ) ) }

/// `csv_table_load` for another dialect.
@ csv_table_load_dialect s path CSVDialect dia → CSVTable {
    ?? ( read_file path ) {
        T content → ( __csv_table content dia T )
        F _ → ( __csv_table ( string_new ) dia F )
    }
}

/// F if the table's file could not be read.
@ csv_table_ok CSVTable t → b { . t loaded }

/// Lends the names of the columns.
@ csv_table_headers CSVTable t → ( Vec String ) { . t headers }

/// The number of rows, without the header.
@ csv_table_n_rows CSVTable t → i { ( vec_len [_Span] . t rows ) }

/// The number of the first column called `name`.
@ csv_table_col_index CSVTable t s name → ?i {
    ( __found ( __vec_position [String] . t headers \ String header → b { ( __is_named header name ) } T ) )
}

inline @ __csv_cell CSVTable t _Span row i col → ( Slice u ) {
    : _Span cell ? < # u64 col . row length ( vec_at [_Span] . t cells + . row start col ) @ _Span {}
    ( slice_window [u] ( string_bytes . t content ) . cell start . cell length )
}

/// A view of a cell; empty if there is none.
@ csv_table_view CSVTable t i row i col → ( Slice u ) {
    ( __csv_cell t ?? ( vec_get [_Span] . t rows row ) { T found → found F → @ _Span {} } col )
}

/// A copy of a cell; none if there is none.
///     ( csv_table_get ( csv_table_from_string ( string_from `a,b\n1` ) ) 0 0 )  // => T `1`
///     ( csv_table_get ( csv_table_from_string ( string_from `a,b\n1` ) ) 0 1 )  // => F
@ csv_table_get CSVTable t i row i col → ?String {
    : _Span cells \ ( vec_get [_Span] . t rows row )
    ? < # u64 col . cells length @ ?String { T ( __string_of ( __csv_cell t cells col ) ) } @ ?String { F }
}

// A row with the key that it is sorted by, and its place before sorting.
: _KeyedRow [K] { K key i place _Span row }

@ __csv_sort [K] CSVTable t b ascending ( @ K _Span ) key_of ( @ i K K ) cmp → v {
    : ( Vec ( _KeyedRow K ) ) keyed ( vec_with_cap [( _KeyedRow K )] ( csv_table_n_rows t ) )
    ~ row . t rows {
        ( vec_push [( _KeyedRow K )] keyed @ ( _KeyedRow K ) { ( key_of row ) ( vec_len [( _KeyedRow K )] keyed ) row } )
    }
    ( sort_by [( _KeyedRow K )] keyed \ ( _KeyedRow K ) a ( _KeyedRow K ) b → i {
        : i order ( cmp . a key . b key )
        ? == order 0 - . a place . b place ? ascending order - 0 order
    } )
    ( vec_clear [_Span] . t rows )
    ~ entry keyed { ( vec_push [_Span] . t rows . entry row ) }
}

/// Sorts the rows by the integer that starts a column's cells. Equal rows keep their order.
///     : CSVTable t ( csv_table_from_string ( string_from `n\n10\n9\n11` ) ) ( csv_table_sort_by_int t 0 T )
///     ( csv_table_view t 0 0 )  // => `9`
@ csv_table_sort_by_int CSVTable t i col b asc → v {
    ( __csv_sort [i] t asc \ _Span row → i { ( slice_parse_int ( __csv_cell t row col ) ) } \ i a i b → i { ( cmp_int a b ) } )
}

/// Sorts the rows by the float that starts a column's cells, with NaN last. Equal rows keep their order.
///     : CSVTable t ( csv_table_from_string ( string_from `x\n1.5\n2e1\n3` ) ) ( csv_table_sort_by_float t 0 F )
///     ( csv_table_view t 0 0 )  // => `2e1`
@ csv_table_sort_by_float CSVTable t i col b asc → v {
    ( __csv_sort [f] t asc \ _Span row → f { ( slice_parse_float ( __csv_cell t row col ) ) } \ f a f b → i {
        // `cmp_float` takes NaN as equal to every number, which would leave the numbers out of order too.
        : i by_nan - ( nurl_is_nan a ) ( nurl_is_nan b )
        ? == by_nan 0 ( cmp_float a b ) ? asc by_nan - 0 by_nan
    } )
}

/// Sorts the rows by the bytes of a column. Equal rows keep their order.
///     : CSVTable t ( csv_table_from_string ( string_from `n\n9\n10` ) ) ( csv_table_sort_by_string t 0 T )
///     ( csv_table_view t 0 0 )  // => `10`
@ csv_table_sort_by_string CSVTable t i col b asc → v {
    ( __csv_sort [_Span] t asc \ _Span row → _Span { row } \ _Span a _Span b → i {
        ( slice_bytes_cmp ( __csv_cell t a col ) ( __csv_cell t b col ) )
    } )
}

/// Keeps the first `n` rows.
///     : CSVTable t ( csv_table_from_string ( string_from `n\n1\n2` ) ) ( csv_table_truncate t 1 )
///     ( csv_table_n_rows t )  // => 1
@ csv_table_truncate CSVTable t i n → v { ( vec_truncate [_Span] . t rows ( __max n 0 ) ) }

// The numbers of the rows that `pred` accepts.
@ __csv_rows_where CSVTable t ( @ b CSVTable i ) pred → ( Vec i ) {
    ( vec_filter [i] ( vec_iota 0 ( csv_table_n_rows t ) ) \ i row → b { ( pred t row ) } )
}

/// Keeps the rows whose number `pred` accepts.
@ csv_table_filter CSVTable t ( @ b CSVTable i ) pred → v {
    : ( Vec i ) accepted ( __csv_rows_where t pred )
    : ~ i kept 0
    ~ row accepted {
        ( vec_swap [_Span] . t rows kept row )
        = kept + kept 1
    }
    ( csv_table_truncate t kept )
}

/// Keeps the rows whose float in a column is above `threshold`.
///     : CSVTable t ( csv_table_from_string ( string_from `x\n1.5\n2.5` ) ) ( csv_table_filter_float_gt t 0 2.0 )
///     ( csv_table_view t 0 0 )  // => `2.5`
@ csv_table_filter_float_gt CSVTable t i col f threshold → v {
    ( csv_table_filter t \ CSVTable table i row → b { > ( slice_parse_float ( csv_table_view table row col ) ) threshold } )
}

@ __csv_with_float_column sink CSVTable t i col → CSVTable {
    ( vec_push [i] . t float_column col )
    t
}

/// `csv_table_from_string`, with `col` as the table's float column.
///     : CSVTable t ( csv_table_from_string_typed_f ( string_from `k,x\na,1.5\nb,2.5` ) 1 )
///     ( vec_at [f] ( csv_table_typed_floats t ) 1 )  // => 2.5
///     ( csv_table_filter_typed_float_gt t 2.0 )
///     ( csv_table_view t 0 0 )  // => `b`
///     ( csv_table_typed_float_col t )  // => -1
@ csv_table_from_string_typed_f sink String content i col → CSVTable { ( __csv_with_float_column ( csv_table_from_string content ) col ) }

/// `csv_table_load`, with `col` as the table's float column.
///     ( csv_table_typed_float_col ( csv_table_load_typed_f `no such file` 2 ) )  // => 2
@ csv_table_load_typed_f s path i col → CSVTable { ( __csv_with_float_column ( csv_table_load path ) col ) }

/// The number of the float column; -1 if there is none.
@ csv_table_typed_float_col CSVTable t → i { ?? ( vec_get [i] . t float_column 0 ) { T col → col F → -1 } }

/// Each row's value in the float column; empty if there is none.
@ csv_table_typed_floats CSVTable t → ( Vec f ) {
    : ( Vec f ) values ( vec_new [f] )
    ~ col . t float_column { ~ row . t rows { ( vec_push [f] values ( slice_parse_float ( __csv_cell t row col ) ) ) } }
    values
}

/// `csv_table_filter_float_gt` on the float column, if there is one. Afterwards there is none.
@ csv_table_filter_typed_float_gt CSVTable t f threshold → v {
    ?? ( vec_pop [i] . t float_column ) { T col → ( csv_table_filter_float_gt t col threshold ) F → {} }
}

/// Keeps the rows that have `needle` in a column.
///     : CSVTable t ( csv_table_from_string ( string_from `name\nfig\nplum` ) ) ( csv_table_filter_str_contains t 0 `lu` )
///     ( csv_table_n_rows t )  // => 1
@ csv_table_filter_str_contains CSVTable t i col s needle → v {
    ( csv_table_filter t \ CSVTable table i row → b { >= ( __slice_find ( csv_table_view table row col ) ( slice_of_str needle ) 0 ) 0 } )
}

/// The number of the first row whose cell in a column is `target`.
///     ( csv_table_find_first ( csv_table_from_string ( string_from `k\na\nb\nb` ) ) 0 `b` )  // => T 1
@ csv_table_find_first CSVTable t i col s target → ?i {
    : ( Slice u ) wanted ( slice_of_str target )
    ( __found ( __vec_position [_Span] . t rows \ _Span row → b { ( slice_bytes_eq ( __csv_cell t row col ) wanted ) } T ) )
}

/// The numbers of all such rows.
///     ( csv_table_find_all ( csv_table_from_string ( string_from `k\na\nb\nb` ) ) 0 `b` )  // => [1 2]
@ csv_table_find_all CSVTable t i col s target → ( Vec i ) {
    : ( Slice u ) wanted ( slice_of_str target )
    ( __csv_rows_where t \ CSVTable table i row → b { ( slice_bytes_eq ( csv_table_view table row col ) wanted ) } )
}

/// How many such rows there are.
///     ( csv_table_count_where ( csv_table_from_string ( string_from `k\na\nb\nb` ) ) 0 `b` )  // => 2
@ csv_table_count_where CSVTable t i col s target → i { ( vec_len [i] ( csv_table_find_all t col target ) ) }

// Appends cell `col` of `count`, and what follows it. F if it needs quotes that the dialect lacks.
@ __csv_write_cell ( Vec u ) out ( Slice u ) cell i col i count CSVDialect dialect → b {
    : i length ( slice_len [u] cell )
    : i quote . dialect quote_char
    // A lone empty cell would otherwise read back as a blank line.
    : b is_special | < ( __csv_cell_end cell 0 . dialect delimiter ) length & == count 1 == length 0
    ? & != quote 0 | is_special < ( __slice_find_byte cell quote 0 ) length {
        ( vec_push [u] out quote )
        : ~ i at 0
        ~ < at length {
            ? == ( slice_byte cell at ) quote { ( vec_push [u] out quote ) } {}
            ( vec_push [u] out ( slice_byte cell at ) )
            = at + at 1
        }
        ( vec_push [u] out quote )
    } { ( bytes_extend_slice out cell ) }
    ? < + col 1 count { ( vec_push [u] out . dialect delimiter ) } { ( bytes_extend_str out ? . dialect crlf_terminator `\r\n` `\n` ) }
    | != quote 0 ! is_special
}

/// Writes the header and the rows. F if that fails, or, with nothing written, if a cell needs quotes that `dia` lacks.
///     ( csv_table_write ( csv_table_from_string ( string_from `a,b\n"x,y","q"""` ) ) `table.tsv` ( csv_dialect_excel_tab ) )
///     ( read_file `table.tsv` )  // => T `a\tb\r\nx,y\t"q"""\r\n`
@ csv_table_write CSVTable t s path CSVDialect dia → b {
    : ( Vec u ) out ( vec_with_cap [u] ( string_len . t content ) )
    : ~ i col 0
    ~ header . t headers {
        ? ! ( __csv_write_cell out ( string_bytes header ) col ( vec_len [String] . t headers ) dia ) { ^ F } {}
        = col + col 1
    }
    ~ row . t rows {
        = col 0
        ~ < col . row length {
            ? ! ( __csv_write_cell out ( __csv_cell t row col ) col . row length dia ) { ^ F } {}
            = col + col 1
        }
    }
    ?? ( write_file_bytes path out ) { T → T F _ → F }
}

/// Releases `t` early.
@ csv_table_free sink CSVTable t → v {}
