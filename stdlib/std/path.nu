// Paths as text. Both `/` and `\` separate, `C:` is a drive, and new separators are `/`.

$ `stdlib/core/string.nu`

inline @ __is_separator i c → b { | == c 47 == c 92 }

@ __drive_width ( Slice u ) path → i { ? & != ( is_alpha ( slice_byte path 0 ) ) 0 == ( slice_byte path 1 ) 58 2 0 }

// The width of the drive, and of the separator that makes the path absolute.
@ __root_width ( Slice u ) path → i {
    : i drive ( __drive_width path )
    + drive # i ( __is_separator ( slice_byte path drive ) )
}

// Steps back from `from`, but not into the root, over separators or else over a name.
@ __skip_back ( Slice u ) path i from b separators → i {
    : i root ( __root_width path )
    : ~ i at from
    ~ & > at root == ( __is_separator ( slice_byte path - at 1 ) ) separators { = at - at 1 }
    at
}

/// `b` under `a`; `b` alone if it is absolute or `a` is empty.
///     ( path_join `a/` `b` )  // => `a/b`
///     ( path_join `a` `/b` )  // => `/b`
@ path_join s a s b → String {
    ? | ( path_is_absolute b ) == ( strlen a ) 0 { ^ ( string_from b ) } {}
    : ( Slice u ) base ( slice_of_str a )
    : String joined ( __string_of ( slice_prefix [u] base ( __skip_back base ( slice_len [u] base ) T ) ) )
    ? ( __is_separator ( string_get joined - ( string_len joined ) 1 ) ) {} { ( string_push_char joined 47 ) }
    ( string_push_str joined b )
    joined
}

/// The last name.
///     ( path_basename `/a/b/` )  // => `b`
///     ( path_basename `/` )  // => `/`
@ path_basename s p → String {
    : ( Slice u ) path ( slice_of_str p )
    : i end ( __skip_back path ( slice_len [u] path ) T )
    : i start ( __skip_back path end F )
    ( __string_of ( __slice_range path ? == start end 0 start end ) )
}

/// What comes before the last name.
///     ( path_dirname `/a/b/` )  // => `/a`
///     ( path_dirname `foo` )  // => `.`
@ path_dirname s p → String {
    : ( Slice u ) path ( slice_of_str p )
    : i name ( __skip_back path ( __skip_back path ( slice_len [u] path ) T ) F )
    : i end ( __skip_back path name T )
    ? == end 0 ( string_from `.` ) ( __string_of ( slice_prefix [u] path end ) )
}

/// What follows the last dot of the last name, unless that dot starts the name.
///     ( path_extension `a.tar.gz` )  // => `gz`
///     ( path_extension `a.d/.bashrc` )  // => ``
@ path_extension s p → String {
    : String name ( path_basename p )
    : ~ i dot - ( string_len name ) 1
    ~ & > dot 0 != ( string_get name dot ) 46 { = dot - dot 1 }
    ( string_substr name + dot 1 ? > dot 0 ( string_len name ) 0 )
}

// The names after the root, with `.` and `..` resolved.
@ __path_names s p → ( Vec String ) {
    : ( Slice u ) path ( slice_of_str p )
    : ( Vec String ) names ( vec_new [String] )
    : ~ i leading_ups 0
    : ~ i start ( __root_width path )
    ~ < start ( slice_len [u] path ) {
        : ~ i end start
        ~ & < end ( slice_len [u] path ) ! ( __is_separator ( slice_byte path end ) ) { = end + end 1 }
        : String name ( __string_of ( __slice_range path start end ) )
        = start + end 1
        ? | ( __is_named name `` ) ( __is_named name `.` ) { continue } {}
        ? ( __is_named name `..` ) {
            ? | > ( vec_len [String] names ) leading_ups ( path_is_absolute p ) {
                ( vec_pop [String] names )
                continue
            } {}
            = leading_ups + leading_ups 1
        } {}
        ( vec_push [String] names name )
    }
    names
}

@ __path_root s p → String {
    : ( Slice u ) path ( slice_of_str p )
    : String root ( __string_of ( slice_prefix [u] path ( __drive_width path ) ) )
    ? ( path_is_absolute p ) { ( string_push_char root 47 ) } {}
    root
}

@ __path_of sink String root ( Vec String ) names → String {
    ( string_append root ( string_join names `/` ) )
    ? == ( string_len root ) 0 { ( string_push_char root 46 ) } {}
    root
}

/// Resolves `.` and `..` in the text alone. `..` stops at the root.
///     ( path_normalize `/../a//b/./../c/` )  // => `/a/c`
///     ( path_normalize `a/../../b` )  // => `../b`
///     ( path_normalize `a/..` )  // => `.`
@ path_normalize s p → String { ( __path_of ( __path_root p ) ( __path_names p ) ) }

/// Whether `p` starts at a root.
///     ( path_is_absolute `C:\\tmp` )  // => T
@ path_is_absolute s p → b {
    : ( Slice u ) path ( slice_of_str p )
    > ( __root_width path ) ( __drive_width path )
}

/// A path that owns its text.
: Path { String inner }

/// A copy of `p` as a Path.
///     ( path_new `a/b` )  // => `a/b`
@ path_new s p → Path { @ Path { ( string_from p ) } }

/// A view of the text.
@ path_str Path p → s { ( string_data . p inner ) }

/// The length in bytes.
///     ( path_len ( path_new `a/b` ) )  // => 3
@ path_len Path p → i { ( string_len . p inner ) }

/// Whether the text is empty.
///     ( path_is_empty ( path_new `` ) )  // => T
@ path_is_empty Path p → b { == ( path_len p ) 0 }

/// Whether `p` starts at a root.
///     ( path_is_abs ( path_new `a` ) )  // => F
@ path_is_abs Path p → b { ( path_is_absolute ( path_str p ) ) }

/// Whether the texts are equal.
///     ( path_eq ( path_new `a` ) ( path_new `./a` ) )  // => F
@ path_eq Path a Path b → b { ( string_eq . a inner . b inner ) }

/// Releases `p` early.
@ path_free sink Path p → v {}

/// A copy.
///     ( path_clone ( path_new `a` ) )  // => `a`
@ path_clone Path p → Path { @ Path { ( string_clone . p inner ) } }

/// `path_dirname` as a Path.
///     ( path_parent ( path_new `/a` ) )  // => `/`
@ path_parent Path p → Path { @ Path { ( path_dirname ( path_str p ) ) } }

/// `path_basename` as a Path.
///     ( path_name ( path_new `a/b.nu` ) )  // => `b.nu`
@ path_name Path p → Path { @ Path { ( path_basename ( path_str p ) ) } }

/// `path_join` as a new Path.
///     ( path_push ( path_new `/` ) `b` )  // => `/b`
@ path_push Path base s child → Path { @ Path { ( path_join ( path_str base ) child ) } }

/// The absolute path with every link followed; none if the file does not exist.
///     ( path_canonical ( path_new `/.` ) )  // => T `/`
unsafe @ path_canonical Path p → ?Path {
    : *u resolved ( realpath ( path_str p ) # s 0 )
    ? == resolved 0 { ^ @ ?Path { F } } {}
    : Path canonical ( path_new resolved )
    ( free resolved )
    @ ?Path { T canonical }
}

/// The way from `base` to `p`, in the text alone; none if their roots differ or `base` climbs too far.
///     ( path_relative_to ( path_new `/a/b` ) ( path_new `/a/c/d` ) )  // => T `../c/d`
///     ( path_relative_to ( path_new `/a` ) ( path_new `a` ) )  // => F
@ path_relative_to Path base Path p → ?Path {
    ? ! ( string_eq ( __path_root ( path_str base ) ) ( __path_root ( path_str p ) ) ) { ^ @ ?Path { F } } {}
    : ( Vec String ) from ( __path_names ( path_str base ) )
    : ( Vec String ) to ( __path_names ( path_str p ) )
    : i shorter ( __min ( vec_len [String] from ) ( vec_len [String] to ) )
    : ~ i common 0
    ~ & < common shorter ( string_eq ( vec_at [String] from common ) ( vec_at [String] to common ) ) { = common + common 1 }
    : ( Vec String ) way ( vec_new [String] )
    : ( Vec String ) left ( vec_split_off_packed [String] from common )
    ~ name left {
        ? ( __is_named name `..` ) { ^ @ ?Path { F } } {}
        ( vec_push [String] way ( string_from `..` ) )
    }
    ( vec_append [String] way ( vec_split_off_packed [String] to common ) )
    @ ?Path { T @ Path { ( __path_of ( string_new ) way ) } }
}
