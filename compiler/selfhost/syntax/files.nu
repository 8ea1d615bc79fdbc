// Finding and loading the files of a program.

: File { i path b is_library b has_public }

: i PRELUDE_FILE 0
: i MAIN_FILE 1

@ file_at inout Compiler c i file → File { ( vec_at [File] . c files file ) }

@ is_in_library inout Compiler c i token → b { . ( file_at c ( file_of c token ) ) is_library }

@ add_first_files inout Compiler c s program → b {
    & ( add_required_file c ( library_path c `stdlib/core/builtins.nu` ) T ) ( add_required_file c ( string_from program ) F )
}

@ add_required_file inout Compiler c String path b is_library → b {
    ? ( add_file c path is_library ) { ^ T } {}
    ( nurl_eprintln ( nurl_str_cat `error: cannot read ` ( string_data path ) ) )
    F
}

// Scanning a file adds those that it imports.
@ load_files inout Compiler c → v {
    : ~ i file 0
    ~ < file ( vec_len [File] . c files ) {
        ( move_to c ( vec_len [Token] . c tokens ) )
        ( lex_file c file ( nurl_read_file ( string_data ( name_text c . ( file_at c file ) path ) ) ) )
        ? ( is_clean c ) { ( scan_file c ) } {}
        = file + file 1
    }
}

@ import_file inout Compiler c i token → v {
    : String written ( string_clone ( name_text c ( value_at c token ) ) )
    ? ( add_imported_file c token written ) { ^ } {}
    ( string_push_str written `.nu` )
    ? ! ( add_imported_file c token written ) { ( report c `E0201` token `cannot find '#'` ( value_at c token ) ) } {}
}

@ add_imported_file inout Compiler c i token String written → b {
    ? ( string_starts_with written `stdlib/` ) { ^ ( add_file c ( library_path c ( string_data written ) ) T ) } {}
    : File importer ( file_at c ( file_of c token ) )
    : String beside ( string_concat ( name_text c . importer path ) ( string_from `/../` ) )
    ( string_append beside written )
    | & ! ( string_starts_with written `/` ) ( add_file c beside . importer is_library ) ( add_file c written F )
}

@ library_path inout Compiler c s path → String {
    ( string_from ( nurl_str_cat3 ( string_data . c library ) `/` path ) )
}

// Whether the file exists. It is loaded once, however often it is added.
@ add_file inout Compiler c String written b is_library → b {
    : String path ( without_dots written )
    ? ! ( is_readable_file ( string_data path ) ) { ^ F } {}
    : i name ( intern c ( string_data path ) )
    ~ file . c files { ? == . file path name { ^ T } {} }
    ( vec_push [File] . c files @ File { name is_library } )
    T
}

: i READ_PERMISSION 4

@ is_readable_file s path → b { & == ( access path READ_PERMISSION ) 0 != ( access ( nurl_str_cat path `/.` ) 0 ) 0 }

@ without_dots String path → String {
    : ( Vec String ) kept ( vec_new [String] )
    : ~ i names 0
    ~ part ( string_split path `/` ) {
        : b is_parent != ( nurl_str_eq ( string_data part ) `..` ) 0
        ? | == ( string_len part ) 0 != ( nurl_str_eq ( string_data part ) `.` ) 0 { continue } {}
        ? & is_parent > names 0 {
            ( vec_pop [String] kept )
            = names - names 1
        } {
            ( vec_push [String] kept part )
            = names + names # i ! is_parent
        }
    }
    ( string_concat ( string_from ? ( string_starts_with path `/` ) `/` `` ) ( string_join kept `/` ) )
}

// Whether a file for which `counts` holds has the identifier `name`.
@ some_file_names inout Compiler c i name ( @ b i ) counts → b {
    ~ token . c tokens { ? & & == . token value name == . token kind Word ( counts . token file ) { ^ T } {} }
    F
}
