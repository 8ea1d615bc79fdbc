// Misuses of the raw core that the checker has to refuse. Each function is one, and gives one error.

$ `support.nu`

@ comparator_grows_the_vec ( Vec i ) xs → v { ( sort_by [i] xs \ i a i b → i { ( vec_push [i] xs 1 ) 0 } ) }

@ comparator_replaces_an_element ( Vec String ) xs → v {
    ( sort_by [String] xs \ String a String b → i { ( vec_put [String] xs 0 ( string_new ) ) ( cmp_string a b ) } )
}

@ copier_grows_the_map ( HashMap i i ) map ( @ i i ) hash ( @ b i i ) same → v {
    ( map_clone_with [i i] map \ i key → i { ( map_set [i i] map + key 1 0 hash same ) key } \ i value → i { value } )
}

@ update_grows_the_vec inout ( Vec i ) xs → v { ( vec_update [i] xs 0 \ inout i x → v { ( vec_push [i] xs 1 ) = x 1 } ) }

@ equality_grows_the_map ( HashMap i i ) map ( @ i i ) hash ( @ b i i ) same → v {
    ( map_get [i i] map 1 hash \ i a i b → b { ( map_set [i i] map 2 2 hash same ) T } )
}

@ value_outlives_its_entry ( HashMap i String ) map ( @ i i ) hash ( @ b i i ) same → v {
    ?? ( map_get [i String] map 1 hash same ) { T value → { ( map_remove [i String] map 1 hash same ) ( show value ) } F → {} }
}

@ iterator_outlives_its_map sink ( HashMap i i ) map → v {
    : ( @ ?( Pair i i ) i ) entries ( map_iter [i i] map )
    ( map_free [i i] map )
    ( entries 0 )
}

@ front_outlives_its_place ( Deque String ) queue → v {
    ?? ( deque_front [String] queue ) { T front → { ( deque_pop_front [String] queue ) ( show front ) } F → {} }
}

@ another_owner_replaces_the_value ( Rc String ) first → v {
    : ( Rc String ) second ( rc_clone [String] first )
    : String value ( rc_get [String] first )
    ( rc_set [String] second ( string_new ) )
    ( show value )
}

@ mapped_bytes_are_written MappedFile file → v { ( slice_put [u] ( mapped_bytes file ) 0 1 ) }

@ lock_holds_a_view → v {
    : String name ( text `a` )
    ( locked_new [( Slice u )] ( string_bytes name ) )
}

@ reader_writer_lock_holds_a_view → v {
    : String name ( text `a` )
    ( rw_new [( Slice u )] ( string_bytes name ) )
}

@ main → v {}
