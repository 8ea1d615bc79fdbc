// Containers of values that own memory or have destructors, their panics, and Rc's collector.

$ `support.nu`

// The digits of the tokens dropped so far, in order.
: ~ i dropped 0

: Token { i digit }

% Drop Token {
    @ drop Token token → v {
        = dropped + * dropped 10 . token digit
        ? == . token digit 9 { ( panic `nine` ) } {}
    }
}

@ were_dropped s digits → v {
    ( is dropped digits )
    = dropped 0
}

@ tokens i first i end → ( Vec Token ) { ( vec_map [i Token] ( range first end ) \ i digit → Token { @ Token { digit } } ) }

@ vec_drops → v {
    : ( Vec Token ) all ( tokens 1 8 )
    ( vec_put [Token] all 0 @ Token { 8 } )
    ( vec_set [Token] all 7 @ Token { 5 } )
    ( were_dropped `15` )
    ( vec_retain [Token] all \ Token token → b { != . token digit 3 } )
    ( vec_truncate [Token] all 4 )
    ( vec_remove [Token] all 1 )
    ( vec_pop [Token] all )
    ( were_dropped `36725` )
    ( vec_append [Token] all ( tokens 1 3 ) )
    ( vec_insert [Token] all 0 @ Token { 9 } )
    ( panics `nine` \ → v { ( vec_clear [Token] all ) } )
    ( were_dropped `98412` )
    ( is ( vec_len [Token] all ) `0` )
    ( vec_free [Token] ( tokens 1 4 ) )
    ( were_dropped `123` )
}

@ vec_of_strings → v {
    : ( Vec String ) names ( words `a b c` )
    : ( Vec String ) copy ( vec_clone [String] names )
    ( string_push_str ( vec_at [String] copy 0 ) `!` )
    ( vec_extend [String] copy names )
    ( vec_reverse [String] copy )
    ( vec_shrink_to_fit [String] copy )
    ( is copy `['c' 'b' 'a' 'c' 'b' 'a!']` )
    ( is names `['a' 'b' 'c']` )
    ( is ( vec_replace [String] names 1 ( text `x` ) ) `T 'b'` )
    ( is ( vec_replace [String] names 3 ( text `x` ) ) `F` )
    ( is ( vec_insert [String] names 4 ( text `x` ) ) `F` )
    ( is ( vec_filter [String] names \ String name → b { != ( string_get name 0 ) 120 } ) `['a' 'c']` )
    ( is ( vec_fold [String String] names ( string_new ) \ String a String b → String { ( string_concat a b ) } ) `'axc'` )
    ( is ( slice_to_vec [String] ( slice_window [String] ( slice_from_vec [String] names ) 1 2 ) ) `['x' 'c']` )
    ( slice_move [String] ( slice_from_vec [String] names ) 1 0 2 )
    ( is names `['x' 'c' 'c']` )
    ( vec_clear [String] names )
    ( vec_shrink_to_fit [String] names )
    ( is ( vec_cap [String] names ) `0` )
    ( is ( vec_pop [String] names ) `F` )
}

@ bounds → v {
    : ( Vec i ) two ( range 0 2 )
    ( panics `index out of bounds: the index is 5 but the length is 2` \ → v { ( vec_at [i] two 5 ) } )
    ( panics `index out of bounds: the index is -1 but the length is 2` \ → v { ( vec_put [i] two -1 0 ) } )
    ( panics `index out of bounds: the index is 2 but the length is 2 at a.nu:3:4` \ → v { ( vec_at_loc [i] two 2 `a.nu:3:4` ) } )
    ( panics `index out of bounds: the index is 5 but the slice length is 2` \ → v { ( slice_at [u] ( slice_of_str `ab` ) 5 ) } )
    ( panics `range out of bounds: it has 4 elements but the slice has 1 from its start` \ → v { ( slice_u32_le ( slice_of_str `ab` ) 1 ) } )
    ( panics `index out of bounds: the index is -1 but the slice length is 2` \ → v { ( slice_window [u] ( slice_of_str `ab` ) -1 1 ) } )
    ( panics `allocation size overflow` \ → v { ( vec_with_cap [i] 0x2000000000000000 ) } )
    ( panics `allocation size overflow` \ → v { ( vec_reserve [i] two INT_MAX ) } )
    ( panics `opt_unwrap on a None value` \ → v { ( opt_unwrap [i] @ ?i { F } ) } )
    ( panics `res_unwrap on an Err value` \ → v { ( res_unwrap [i i] @ !i i { F 1 } ) } )
    ( panics `the Box is null` \ → v { ( box_get [i] ( box_null [i] ) ) } )
    ( panics `outer` \ → v {
        ( panics `inner` \ → v { ( nurl_panic `inner` ) } )
        ( panic `outer` )
    } )
    ( is ( nurl_panic_last_msg ) `'outer'` )
}

: ~ i published 0

unsafe @ raw_memory → v {
    : *i words ( zalloc [i] 2 )
    ( nurl_poke words 1 7 )
    : ( Vec i ) borrowed ( vec_borrow_raw [i] words 2 )
    ( vec_put [i] borrowed 0 5 )
    ( vec_push [i] borrowed 9 )
    ( vec_put [i] borrowed 1 8 )
    ( is borrowed `[5 8 9]` )
    ( vec_borrow_into [i] borrowed words 2 )
    ( is borrowed `[5 7]` )
    ( vec_free [i] borrowed )
    : *i grown ( nurl_realloc words 32 )
    ( nurl_memmove # s + # i grown 8 grown 16 )
    ( is ( nurl_peek grown 2 ) `7` )
    ( nurl_free grown )

    : *u block ( nurl_malloc 4 )
    ( nurl_memset block 0 4 )
    ( nurl_memcpy block `abc` 2 )
    : String taken ( string_from_take block 4 )
    ( string_push_str taken `cdef` )
    ( string_push_bytes taken # *u # i ( string_data taken ) 6 )
    ( is taken `'abcdefabcdef'` )

    : ( Vec u ) filled ( vec_with_cap [u] 3 )
    ( nurl_memcpy ( vec_data [u] filled ) `ABC` 3 )
    ( vec_set_len [u] filled 3 )
    ( vec_put_back [u] filled 0 ( vec_at [u] filled 2 ) )
    ( is filled `[67 66 67]` )
    ( is . ( vec_publish_once [i] # i ( mem_addr published ) ( range 4 6 ) ) 0 `4` )
    ( is . ( vec_publish_once [i] # i ( mem_addr published ) ( range 8 9 ) ) 0 `4` )

    : String captured ( text `kept` )
    : ( @ v ) closure ( mem_dup \ → v { ( panic ( string_data captured ) ) } )
    : *u env ( nurl_closure_clone # *u closure 1 )
    ( is ( nurl_recover # *u closure 0 env ) `1` )
    ( is ( nurl_panic_last_msg ) `'kept'` )
    ( nurl_closure_drop env )
}

@ strings → v {
    : String zeros ( bytes_to_str ( vec_zeroed [u] 2 ) )
    ( string_push_str zeros `x ` )
    ( is ( string_len ( string_trim ( string_concat zeros zeros ) ) ) `7` )
    ( is ( string_index_of zeros `x` ) `T 2` )
    : String long ( string_repeat ( text `0123456789` ) 100 )
    ( is ( string_count long `90` ) `99` )
    ( is ( string_len ( string_replace long `345` `` ) ) `700` )
    ( is ( string_split long `` ) ( string_data ( marked `['` long `']` ) ) )
    ( is ( string_join ( vec_new [String] ) `,` ) `''` )
    ( is ( nurl_str_cat ( getenv `no such variable` ) `a` ) `'a'` )
    ( is ( string_to_float ( text `1e` ) ) `F` )
    ( is ( string_to_float ( text `1.` ) ) `T 1` )
    ( string_free long )
}

@ hash_text String key → i { ( hash_string ( string_data key ) ) }

@ maps → v {
    : ( @ i String ) hash \ String key → i { ( hash_text key ) }
    : ( @ b String String ) same \ String a String b → b { ( string_eq a b ) }
    : ( HashMap String String ) names ( map_new [String String] )
    ( range_each 0 300 \ i k → v { ( map_set [String String] names ( show % k 100 ) ( show k ) hash same ) } )
    ( range_each 1 99 \ i k → v { ( map_remove [String String] names ( show k ) hash same ) } )
    : ( HashMap String String ) copy ( map_clone [String String] names )
    ( is ( map_remove [String String] names ( text `0` ) hash same ) `T '200'` )
    ( is ( map_remove [String String] names ( text `0` ) hash same ) `F` )
    ( is ( map_keys [String String] names ) `['99']` )
    ( is ( map_values [String String] names ) `['299']` )
    ( is ( map_len [String String] copy ) `2` )
    ( is ( map_contains [String String] copy ( text `0` ) hash same ) `T` )
    ( is ( map_get_with [String String s] copy `99` \ s key → i { ( hash_string key ) } \ String a s b → b { ( eq_string ( string_data a ) b ) } ) `T '299'` )
    ( is ( map_fold [String String i] copy 0 \ i sum String key String value → i { + sum ( string_len key ) } ) `3` )
    : ( @ String String ) twice \ String value → String { ( string_repeat value 2 ) }
    : ( HashMap String String ) doubled ( map_clone_with [String String] names \ String key → String { ( string_clone key ) } twice )
    ( is ( map_get [String String] doubled ( text `99` ) hash same ) `T '299299'` )
    ( is ( iter_count [( Pair String String )] ( map_iter [String String] copy ) ) `2` )
    ( map_each [String String] names \ String key String value → v { ( is value `'299'` ) } )
    ( map_free [String String] copy )
}

@ map_with_churn → v {
    : ( @ i i ) hash \ i key → i { ( hash_int key ) }
    : ( @ b i i ) same \ i a i b → b { == a b }
    : ( HashMap i i ) recent ( map_new [i i] )
    ( range_each 0 50000 \ i k → v {
        ( map_set [i i] recent k k hash same )
        ( map_remove [i i] recent - k 10 hash same )
    } )
    ( is ( map_len [i i] recent ) `10` )
    ( is <= ( map_cap [i i] recent ) 4096 `T` )
}

@ sets → v {
    : ( @ i String ) hash \ String key → i { ( hash_text key ) }
    : ( @ b String String ) same \ String a String b → b { ( string_eq a b ) }
    : ( Set String ) left ( set_new [String] )
    : ( Set String ) right ( set_new [String] )
    ( range_each 0 6 \ i k → v { ( set_add [String] left ( show k ) hash same ) } )
    ( range_each 4 9 \ i k → v { ( set_add [String] right ( show k ) hash same ) } )
    ( is ( set_len [String] ( set_union [String] left right hash same ) ) `9` )
    ( is ( set_len [String] ( set_intersect [String] left right hash same ) ) `2` )
    : ( Set String ) only_left ( set_diff [String] left right hash same )
    ( is ( set_fold [String i] only_left 0 \ i sum String key → i { + sum ( atoll ( string_data key ) ) } ) `6` )
    ( is ( set_remove [String] left ( text `5` ) hash same ) `T` )
    ( is ( set_contains [String] left ( text `5` ) hash same ) `F` )
    : ~ i seen 0
    ( set_each [String] right \ String key → v { = seen + seen 1 } )
    ( set_free_with [String] left \ String key → v { = seen + seen 10 } )
    ( is seen `55` )
    ( set_free [String] right )
}

// A result that grew while it was filled in slot order would take quadratic time, so it has its slots from the start.
@ large_sets → v {
    : ( @ i i ) hash \ i key → i { key }
    : ( @ b i i ) same \ i a i b → b { == a b }
    : ( Set i ) many ( set_new [i] )
    ( range_each 0 5000 \ i k → v { ( set_add [i] many k hash same ) } )
    : ( Set i ) few ( set_new [i] )
    ( set_add [i] few 0 hash same ) ( set_add [i] few -1 hash same )
    ( is ( set_len [i] ( set_union [i] many few hash same ) ) `5001` )
    ( is ( set_len [i] ( set_intersect [i] many many hash same ) ) `5000` )
    ( is ( set_len [i] ( set_diff [i] many few hash same ) ) `4999` )
    ( is ( set_cap [i] ( set_union [i] many many hash same ) ) `16384` )
    ( is ( set_cap [i] ( set_diff [i] many many hash same ) ) `8192` )
}

@ queues → v {
    : ( Deque String ) ring ( deque_new [String] )
    ( range_each 0 20 \ i k → v { ? & k 1 { ( deque_push_back [String] ring ( show k ) ) } { ( deque_push_front [String] ring ( show k ) ) } } )
    : ( Deque String ) copy ( mem_dup ring )
    ( is ( deque_pop_back [String] ring ) `T '19'` )
    ( is ( deque_pop_front [String] ring ) `T '18'` )
    : String order ( string_new )
    ( deque_free_with [String] copy \ String item → v { ( string_append order item ) } )
    ( is order `'181614121086420135791113151719'` )
    ( deque_free [String] ring )

    : ( Deque Token ) wrapped ( deque_new [Token] )
    ( deque_push_back [Token] wrapped @ Token { 2 } )
    ( deque_push_front [Token] wrapped @ Token { 1 } )
    ( deque_clear [Token] wrapped )
    ( were_dropped `12` )

    : ( @ i String String ) by_text \ String a String b → i { ( cmp_string a b ) }
    : ( Heap String ) heap ( heap_new [String] )
    ( range_each 0 10 \ i k → v { ( heap_push [String] heap ( show % * k 7 10 ) by_text ) } )
    ( string_clear order )
    ~ > ( heap_len [String] heap ) 1 { ( string_append order ( opt_unwrap [String] ( heap_pop [String] heap by_text ) ) ) }
    ( heap_free_with [String] heap \ String item → v { ( string_append order item ) } )
    ( is order `'0123456789'` )
    ( heap_free [i] ( heap_new [i] ) )
}

@ iterators → v {
    : ( Vec String ) names ( words `ada bob cy` )
    : ( @ ?String i ) all ( iter_chain [String] ( iter_from_vec [String] names ) ( iter_repeat [String] ( text `dee` ) 2 ) )
    : ( @ ?String i ) long ( iter_filter [String] all \ String name → b { > ( string_len name ) 2 } )
    : ( @ ?String i ) loud ( iter_map [String String] ( iter_skip [String] long 1 ) \ String name → String { ( string_to_upper name ) } )
    ( is ( iter_collect [String] loud ) `['BOB' 'DEE' 'DEE']` )
    ( is names `['ada' 'bob' 'cy']` )
}

// Sorts, checks the order, and gives the number of comparisons.
@ comparisons ( Vec i ) numbers → i {
    : i sum ( vec_fold [i i] numbers 0 \ i total i x → i { + total * x x } )
    : ~ i count 0
    ( sort_by [i] numbers \ i a i b → i {
        = count + count 1
        ( cmp_int a b )
    } )
    : ~ i previous INT_MIN
    : ~ i rest sum
    ~ x numbers {
        ? < x previous { ^ INT_MAX } {}
        = previous x
        = rest - rest * x x
    }
    ? == rest 0 count INT_MAX
}

@ sorts_quickly ( @ i i ) shape → v {
    // 16384 elements, so n log n is 14 n.
    ( is <= ( comparisons ( vec_map [i i] ( range 0 16384 ) shape ) ) * 2 * 14 16384 `T` )
}

// McIlroy's adversary decides each element's value as late as it can, so that every pivot is bad.
@ comparisons_against_adversary i count → i {
    : ( Vec i ) values ( vec_map [i i] ( range 0 count ) \ i k → i { ? < k 2 - 1 k count } )
    : ~ i decided 2
    : ~ i candidate 0
    : ~ i calls 0
    : ( Vec i ) order ( range 0 count )
    ( sort_by [i] order \ i a i b → i {
        = calls + calls 1
        ? & == ( vec_at [i] values a ) count == ( vec_at [i] values b ) count {
            ( vec_put [i] values ? == a candidate a b decided )
            = decided + decided 1
        } {}
        ? == ( vec_at [i] values a ) count { = candidate a } { ? == ( vec_at [i] values b ) count { = candidate b } {} }
        - ( vec_at [i] values a ) ( vec_at [i] values b )
    } )
    // Input in order takes one pass.
    ( is ( comparisons ( vec_map [i i] order \ i k → i { ( vec_at [i] values k ) } ) ) ( nurl_str_int - count 1 ) )
    calls
}

@ sorting → v {
    : Rng rng ( rng_seed 1 )
    ( sorts_quickly \ i k → i { k } )
    ( sorts_quickly \ i k → i { - 0 k } )
    ( sorts_quickly \ i k → i { 7 } )
    ( sorts_quickly \ i k → i { % k 3 } )
    ( sorts_quickly \ i k → i { ( min_i k - 16384 k ) } )
    ( sorts_quickly \ i k → i { ? == k 16383 0 k } )
    ( sorts_quickly \ i k → i { ( rng_next rng ) } )
    ( is <= ( comparisons_against_adversary 4096 ) * 5 * 12 4096 `T` )
    : ~ i worst 0
    ( range_each 0 4000 \ i round → v {
        = worst ( max_i worst ( comparisons ( vec_map [i i] ( range 0 % round 40 ) \ i k → i { ( rng_below rng + 2 / round 200 ) } ) ) )
    } )
    ( is < worst 1000 `T` )

    : ( Vec String ) names ( vec_map [i String] ( range 0 500 ) \ i k → String { ( show k ) } )
    ( sort_by [String] names \ String a String b → i { ( rng_range rng -1 2 ) } )
    ( panics `enough` \ → v {
        ( sort_by [String] names \ String a String b → i { ? == ( rng_below rng 700 ) 0 ( panic `enough` ) ( cmp_string a b ) } )
    } )
    ( is ( vec_fold [String i] names 0 \ i sum String name → i { + sum ( atoll ( string_data name ) ) } ) `124750` )
    ( rng_free rng )
}

: Node { Token token ( Vec ( Rc Node ) ) next }

@ node i digit → ( Rc Node ) { ( rc_new [Node] @ Node { @ Token { digit } ( vec_new [( Rc Node )] ) } ) }

@ link ( Rc Node ) from ( Rc Node ) to → v { ( vec_push [( Rc Node )] . ( rc_get [Node] from ) next ( rc_clone [Node] to ) ) }

@ ring i digit → ( Rc Node ) {
    : ( Rc Node ) first ( node digit )
    : ( Rc Node ) second ( node digit )
    ( link first second )
    ( link second first )
    first
}

: Link { ? ( Rc Link ) next }

: Handle { Token token ? ( Rc Handle ) owner }

% Resource Handle {}

: Web { ( HashMap i ( Box ( Deque ( Rc Web ) ) ) ) edges Token token }

@ cycles → v {
    : ( Rc Node ) kept ( ring 1 )
    : ( Weak Node ) watcher ( rc_downgrade [Node] kept )
    ( link ( ring 2 ) kept )
    ( were_dropped `0` )
    ( rc_collect )
    ( were_dropped `22` )
    ( is ( rc_strong [Node] kept ) `2` )
    ( rc_free [Node] kept )
    ( rc_collect )
    ( were_dropped `11` )
    ( is ( opt_is_some [( Rc Node )] ( weak_upgrade [Node] ( mem_dup watcher ) ) ) `F` )

    : ( Weak Node ) early ( rc_downgrade [Node] ( ring 0 ) )
    ( range_each 0 5000 \ i k → v { ( ring 0 ) } )
    ( is ( opt_is_some [( Rc Node )] ( weak_upgrade [Node] early ) ) `F` )

    : ( Rc Handle ) handle ( rc_new [Handle] @ Handle { @ Token { 0 } } )
    ( rc_set [Handle] handle @ Handle { @ Token { 3 } @ ?( Rc Handle ) { T ( rc_clone [Handle] handle ) } } )
    ( rc_free [Handle] handle )
    ( were_dropped `3` )

    : ( Rc Web ) web ( rc_new [Web] @ Web { ( map_new [i ( Box ( Deque ( Rc Web ) ) )] ) @ Token { 4 } } )
    : ( Deque ( Rc Web ) ) back ( deque_new [( Rc Web )] )
    ( deque_push_back [( Rc Web )] back ( rc_clone [Web] web ) )
    ( map_set [i ( Box ( Deque ( Rc Web ) ) )] . ( rc_get [Web] web ) edges 0 ( box_new [( Deque ( Rc Web ) )] back ) \ i k → i { k } \ i a i b → b { == a b } )
    ( rc_free [Web] web )
    ( rc_collect )
    ( were_dropped `4` )

    // Left for the end of the program.
    ( ring 0 )
}

@ chains → v {
    : ~ ( Rc Link ) head ( rc_new [Link] @ Link {} )
    : ( Weak Link ) tail ( rc_downgrade [Link] head )
    : ~ i k 0
    ~ < k 200000 {
        = head ( rc_new [Link] @ Link { @ ?( Rc Link ) { T ( rc_clone [Link] head ) } } )
        = k + k 1
    }
    ( rc_free [Link] head )
    ( is ( opt_is_some [( Rc Link )] ( weak_upgrade [Link] tail ) ) `F` )

    ( panics `nine` \ → v { ( link ( node 9 ) ( node 1 ) ) } )
    ( were_dropped `91` )

    : ( Rc String ) shared ( rc_new [String] ( text `a` ) )
    ( panics `rc_restore: the value was not taken` \ → v { ( rc_restore [String] shared ( text `b` ) ) } )
    ( is ( rc_take [String] shared ) `'a'` )
    ( panics `rc: the value was taken (rc_take) and not restored` \ → v { ( rc_get [String] shared ) } )
}

@ texts_that_differ_in_one_byte → v {
    ~ length ( range 0 12 ) {
        : String plain ( string_repeat ( text `a` ) length )
        ( is ( string_eq plain ( string_clone plain ) ) `T` )
        ~ at ( range 0 length ) {
            : String other ( string_clone plain )
            ( slice_put [u] ( string_bytes other ) at 98 )
            ( is ( string_eq plain other ) `F` )
        }
    }
}

@ main → i {
    ( vec_drops ) ( blame `vec_drops` )
    ( vec_of_strings ) ( blame `vec_of_strings` )
    ( bounds ) ( blame `bounds` )
    ( raw_memory ) ( blame `raw_memory` )
    ( strings ) ( blame `strings` )
    ( texts_that_differ_in_one_byte ) ( blame `texts_that_differ_in_one_byte` )
    ( maps ) ( blame `maps` )
    ( map_with_churn ) ( blame `map_with_churn` )
    ( sets ) ( blame `sets` )
    ( large_sets ) ( blame `large_sets` )
    ( queues ) ( blame `queues` )
    ( iterators ) ( blame `iterators` )
    ( sorting ) ( blame `sorting` )
    ( cycles ) ( blame `cycles` )
    ( chains ) ( blame `chains` )
    ( finish )
}
