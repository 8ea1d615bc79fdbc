// The library's hot paths. peer/src/main.rs does the same work with Rust's.
// Usage: ours WORKLOAD SIZE [FILE]. It prints a checksum and the nanoseconds of CPU that the work took.

$ `stdlib/ext/json.nu`
$ `stdlib/std/cmp.nu`
$ `stdlib/std/fs.nu`
$ `stdlib/std/hashmap.nu`
$ `stdlib/std/sort.nu`

@ scramble i k → i { # i >> # u64 * ^^ * k 0x9e3779b97f4a7c15 >> k 3 0xbf58476d1ce4e5b9 24 }

// Like the peer's, the set-up frees no large block, which would change how malloc treats the next ones.
@ numbers i n → ( Vec i ) {
    : ( Vec i ) xs ( vec_with_cap [i] n )
    ~ < ( vec_len [i] xs ) n { ( vec_push [i] xs ( scramble ( vec_len [i] xs ) ) ) }
    xs
}

@ keys ( Vec i ) xs → ( Vec String ) { ( vec_map [i String] xs \ i x → String { ( string_from ( nurl_str_cat `key` ( nurl_str_int x ) ) ) } ) }

@ vec_push_pop i n → i {
    : ( Vec i ) xs ( vec_new [i] )
    : ~ i k 0
    ~ < k n {
        ( vec_push [i] xs ( scramble k ) )
        = k + k 1
    }
    : ~ i sum 0
    ~ T { ?? ( vec_pop [i] xs ) { T x → = sum + * sum 3 x F → break } }
    sum
}

@ vec_index ( Vec i ) xs → i {
    : i n ( vec_len [i] xs )
    : ~ i k 1
    ~ < k n {
        ( vec_put [i] xs k + ( vec_at [i] xs k ) ( vec_at [i] xs >> k 1 ) )
        = k + k 1
    }
    : ~ i sum 0
    ~ x xs { = sum + sum x }
    sum
}

@ string_build i n → i {
    : String text ( string_new )
    : ~ i k 0
    ~ < k n {
        ( string_push_str text `item ` )
        ( string_push_int text k )
        ( string_push_char text 44 )
        = k + k 1
    }
    ( string_len text )
}

@ string_pieces String text → i {
    : ( Vec String ) pieces ( string_split text `,` )
    : String joined ( string_join pieces `; ` )
    + ( string_len ( string_replace ( string_to_upper joined ) `KEY1` `k` ) ) ( string_count joined `77` )
}

@ map_ints ( Vec i ) xs → i {
    : ( @ i i ) hash \ i x → i { ( hash_int x ) }
    : ( @ b i i ) same \ i a i b → b { == a b }
    : ( HashMap i i ) map ( map_new [i i] )
    ~ x xs { ( map_set [i i] map x & x 255 hash same ) }
    : ~ i sum 0
    ~ x xs {
        ?? ( map_get [i i] map x hash same ) { T value → = sum + sum value F → {} }
        ?? ( map_get [i i] map + x 1 hash same ) { T value → = sum + sum value F → {} }
    }
    ~ x xs { ? & x 1 { ( map_remove [i i] map x hash same ) } {} }
    + sum ( map_len [i i] map )
}

@ map_strings ( Vec String ) names → i {
    : ( @ i String ) hash \ String key → i { ( hash_string ( string_data key ) ) }
    : ( @ b String String ) same \ String a String b → b { ( string_eq a b ) }
    : ( HashMap String i ) map ( map_new [String i] )
    ~ name names { ( map_set [String i] map ( string_clone name ) ( string_len name ) hash same ) }
    : ~ i sum 0
    ~ name names { ?? ( map_get [String i] map name hash same ) { T value → = sum + sum value F → {} } }
    sum
}

// Each round sorts other numbers, or the branch predictor would learn a small input by heart.
@ sort_ints i n inout i next → i {
    : ( Vec i ) xs ( vec_with_cap [i] n )
    ~ < ( vec_len [i] xs ) n {
        ( vec_push [i] xs ( scramble next ) )
        = next + next 1
    }
    ( sort_by [i] xs \ i a i b → i { ( cmp_int a b ) } )
    ( vec_at [i] xs / ( vec_len [i] xs ) 3 )
}

@ sort_strings ( Vec String ) source → i {
    : ( Vec String ) names ( vec_clone [String] source )
    ( sort_by [String] names \ String a String b → i { ( cmp_string a b ) } )
    ( string_get ( vec_at [String] names / ( vec_len [String] names ) 3 ) 5 )
}

@ json String text → i { ?? ( json_parse_slice ( string_bytes text ) ) { T value → ( json_arr_len value ) F _ → -1 } }

: Timespec { i seconds i nanoseconds }

& `c` @ clock_gettime i32 clock inout Timespec now → i32

unsafe @ cpu_ns → i {
    : ~ Timespec now @ Timespec {}
    ( clock_gettime 3 now )
    + * . now seconds 1000000000 . now nanoseconds
}

// Repeats small inputs, so that every size takes about as long.
@ measure i n ( @ i ) work → v {
    : i start ( cpu_ns )
    : ~ i checksum 0
    : ~ i left ( max_i / 1000000 n 1 )
    ~ > left 0 {
        = checksum + checksum ( work )
        = left - left 1
    }
    ( nurl_println ( nurl_str_cat3 ( nurl_str_int checksum ) ` ` ( nurl_str_int - ( cpu_ns ) start ) ) )
}

@ main → v {
    : s name ( nurl_argv 1 )
    : i n ( atoll ( nurl_argv 2 ) )
    ? ( eq_string name `json` ) {
        : String text ( string_adopt ( nurl_read_file ( nurl_argv 3 ) ) )
        ^ ( measure * n 10 \ → i { ( json text ) } )
    } {}
    : ( Vec i ) xs ( numbers n )
    : ( Vec String ) names ( keys xs )
    : ~ i next 0
    : String line ( string_join names `,` )
    ? ( eq_string name `vec-push-pop` ) { ( measure n \ → i { ( vec_push_pop n ) } ) } {}
    ? ( eq_string name `vec-index` ) { ( measure n \ → i { ( vec_index xs ) } ) } {}
    ? ( eq_string name `string-build` ) { ( measure n \ → i { ( string_build n ) } ) } {}
    ? ( eq_string name `string-pieces` ) { ( measure n \ → i { ( string_pieces line ) } ) } {}
    ? ( eq_string name `map-ints` ) { ( measure n \ → i { ( map_ints xs ) } ) } {}
    ? ( eq_string name `map-strings` ) { ( measure n \ → i { ( map_strings names ) } ) } {}
    ? ( eq_string name `sort-ints` ) { ( measure n \ → i { ( sort_ints n next ) } ) } {}
    ? ( eq_string name `sort-strings` ) { ( measure n \ → i { ( sort_strings names ) } ) } {}
}
