$ `../../support/owners.nu`
$ `stdlib/std/mmap.nu`

: s CONSTANT `constant`
: ~ s variable `variable`
: Named { s name }

@ poke s text → v { ( slice_put [u] ( slice_of_str text ) 0 65 ) }

@ word → s { `word` }

@ with s text ( @ v s ) body → v { ( body text ) }

@ direct → v { ( slice_put [u] ( slice_of_str `a` ) 0 65 ) }  // error: E0421

@ as_a_word → v { ( slice_put_u16_le ( slice_of_str `ab` ) 0 65 ) }  // error: E0421

@ copied_over → v { ( slice_copy [u] ( slice_of_str `a` ) ( slice_of_str `b` ) ) }  // error: E0421

@ in_a_window → v { ( slice_put [u] ( slice_window [u] ( slice_of_str `abc` ) 1 1 ) 0 65 ) }  // error: E0421

@ passed → v { ( poke `a` ) }  // error: E0421

@ returned → v { ( poke ( word ) ) }  // error: E0421

@ searched → v { ( poke ( strstr `a=b` `=` ) ) }  // error: E0421

@ on_one_path b which → v { : t ( st ) ( poke ? which `a` ( string_data t ) ) }  // error: E0421

@ not_yet_assigned → v { : ~ s text `a` ( poke text ) }  // error: E0421

@ of_a_constant → v { ( poke CONSTANT ) }  // error: E0421

@ of_a_global → v { ( poke variable ) }  // error: E0421

@ of_a_builtin → v { ( poke ( nurl_version ) ) }  // error: E0421

@ in_a_field → v { : named @ Named { `a` } ( poke . named name ) }  // error: E0421

@ in_a_slice → v { ~ text [s | `a`] { ( poke text ) } }  // error: E0421

@ in_a_vec → v { : xs ( vec_new [s] ) ( vec_push [s] xs `a` ) ( poke ( vec_at [s] xs 0 ) ) }  // error: E0421

@ captured → v { : s text `a` : run \ → v { ( poke text ) } ( run ) }  // error: E0421

@ handed_to_a_closure → v { ( with `a` \ s text → v { ( poke text ) } ) }  // error: E0421

@ mapped MappedFile file → v { ( slice_put [u] ( mapped_bytes file ) 0 65 ) }  // error: E0418
