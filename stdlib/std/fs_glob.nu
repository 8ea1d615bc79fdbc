// Names that match a shell pattern. Part of `std/fs`.

$ `stdlib/std/fs.nu`

: i __MATCH_SPELT_DOT 4

/// Whether `name` matches a pattern of `*`, `?` and `[..]`.
///     ( fs_match `*.[ch]` `.main.c` )  // => T
unsafe @ fs_match s pattern s name → b { == ( __c_fnmatch ( __chars pattern ) ( __chars name ) 0 ) 0 }

/// `fs_match` in which a leading dot must be spelt.
///     ( fs_match_glob `*.c` `.main.c` )  // => F
unsafe @ fs_match_glob s pattern s name → b { == ( __c_fnmatch ( __chars pattern ) ( __chars name ) __MATCH_SPELT_DOT ) 0 }

/// The paths that match, unsorted. `**` stands for any number of directories, and follows no link.
///     ( dir_create_all `src/a/b` ) ( write_file `src/a/b/main.nu` `` ) ( write_file `src/.hidden.nu` `` )
///     ( fs_glob `src/**/*.nu` )  // => T [`src/a/b/main.nu`]
@ fs_glob s pattern → !( Vec String ) IoErr {
    : ~ ( Vec String ) paths ( vec_new [String] )
    ? == ( strlen pattern ) 0 { ^ @ !( Vec String ) IoErr { T paths } } {}
    ( vec_push [String] paths ( string_from ? ( nurl_str_starts pattern `/` ) `/` `` ) )
    : ( Vec String ) steps ( __split ( slice_of_str pattern ) ( slice_of_str `/` ) )
    ( vec_retain [String] steps \ String step → b { > ( string_len step ) 0 } )
    : ~ b descended F
    ~ step steps {
        : b descends ( __is_named step `**` )
        : ( Vec String ) next ( vec_new [String] )
        ~ path paths {
            ? ! descends { ( __glob_step next ( string_data path ) ( string_data step ) ) }
            ? descended { ( vec_push [String] next ( string_clone path ) ) }
            { ( __glob_descend next ( string_data path ) ) }
        }
        = paths next
        = descended descends
    }
    ? descended {
        : ( Vec String ) entries ( vec_new [String] )
        ~ path paths { ( __glob_step entries ( string_data path ) `*` ) }
        = paths entries
    } {}
    ? ( nurl_str_ends pattern `/` ) {
        ( vec_retain [String] paths \ String path → b { == ( nurl_path_type_follow ( string_data path ) ) FS_KIND_DIR } )
    } {}
    @ !( Vec String ) IoErr { T paths }
}

@ __glob_child s parent s name → String {
    ( string_adopt ( nurl_str_cat3 parent ? | == ( strlen parent ) 0 != ( nurl_str_ends parent `/` ) 0 `` `/` name ) )
}

// Adds the entries of `parent` that match `pattern`. As in a shell, an unreadable directory has none.
unsafe @ __glob_step ( Vec String ) out s parent s pattern → v {
    ? == ( __c_strpbrk pattern `*?[\\` ) 0 {
        : String path ( __glob_child parent pattern )
        ? != ( nurl_path_type ( string_data path ) ) 0 { ( vec_push [String] out path ) } {}
        ^
    } {}
    ?? ( dir_list ? == ( strlen parent ) 0 `.` parent ) {
        T names → ~ name names {
            ? ( fs_match_glob pattern ( string_data name ) ) { ( vec_push [String] out ( __glob_child parent ( string_data name ) ) ) } {}
        }
        F _ → {}
    }
}

// Adds `parent` and the directories under it.
@ __glob_descend ( Vec String ) out s parent → v {
    ( vec_push [String] out ( string_from parent ) )
    : ( Vec String ) children ( vec_new [String] )
    ( __glob_step children parent `*` )
    ~ child children {
        ? == ( nurl_path_type ( string_data child ) ) FS_KIND_DIR { ( __glob_descend out ( string_data child ) ) } {}
    }
}

& `c` @ __c_fnmatch * u pattern * u name i32 flags → i32

& `c` @ __c_strpbrk s text s bytes → s
