// A table from strings to strings that copies both.

$ `stdlib/std/hashmap.nu`

/// A table from names to text. Defining a name again replaces its text.
: SymTab { ( HashMap String String ) entries }

/// An empty table.
@ symtab_new → SymTab { @ SymTab { ( map_new [String String] ) } }

/// Gives `name` the text `type`.
///     : SymTab table ( symtab_new ) ( symtab_def table `x` `i` ) ( symtab_def table `x` `f` )
///     ( symtab_get table `x` )  // => `f`
@ symtab_def SymTab table s name s type → v {
    : ( @ i String ) hash \ String key → i { ( hash_string ( string_data key ) ) }
    ( map_set [String String] . table entries ( string_from name ) ( string_from type ) hash \ String a String b → b { ( string_eq a b ) } )
}

/// A copy of the text of `name`; empty when it has none.
///     ( symtab_get ( symtab_new ) `x` )  // => ``
@ symtab_get SymTab table s name → s {
    : ( @ b String s ) is_name \ String key s wanted → b { ( eq_string ( string_data key ) wanted ) }
    ?? ( map_get_with [String String s] . table entries name \ s wanted → i { ( hash_string wanted ) } is_name ) {
        T text → ( strdup ( string_data text ) )
        F → ( strdup `` )
    }
}

/// A table as an integer handle, to release with `nurl_sym_free`.
///     : i table ( nurl_sym_new ) ( nurl_sym_def table `x` `i` )
///     ( nurl_sym_get table `x` )  // => `i`
///     ( nurl_sym_free table )
raw @ nurl_sym_new → i {
    : *SymTab slot ( alloc [SymTab] 1 )
    = . slot 0 ( symtab_new )
    # i slot
}

/// `symtab_def` on a handle.
raw @ nurl_sym_def i h s name s type → v { ( symtab_def . # *SymTab h 0 name type ) }

/// `symtab_get` on a handle.
raw @ nurl_sym_get i h s name → s { ( symtab_get . # *SymTab h 0 name ) }

/// Releases a handle. 0 is ignored.
raw @ nurl_sym_free i h → v {
    ? == h 0 { ^ } {}
    ( mem_drop_range [SymTab] # *SymTab h 0 1 )
    ( __deallocate # *u h )
}
