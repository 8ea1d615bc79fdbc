// A hash table with text keys: how often each word occurs.

$ `stdlib/core/string.nu`
$ `stdlib/std/hashmap.nu`
$ `random.nu`

@ main → v {
    : i words ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( @ i String ) hash \ String key → i { ( hash_string ( string_data key ) ) }
    : ( @ b String String ) same \ String one String other → b { ( string_eq one other ) }
    : ( HashMap String i ) slots ( map_new [String i] )
    : ( Vec i ) counts ( vec_new [i] )
    : String word ( string_new )
    : ~ i k 0
    ~ < k words {
        ( string_clear word )
        : i length + 2 % ( next_random state ) 5
        ~ < ( string_len word ) length { ( string_push_char word + 97 % ( next_random state ) 5 ) }
        ?? ( map_get [String i] slots word hash same ) {
            T slot → ( vec_put [i] counts slot + ( vec_at [i] counts slot ) 1 )
            F → {
                ( map_set [String i] slots ( string_clone word ) ( vec_len [i] counts ) hash same )
                ( vec_push [i] counts 1 )
            }
        }
        = k + k 1
    }
    : ~ i squares 0
    ~ count counts { = squares + squares * count count }
    ( nurl_println_int ( map_len [String i] slots ) )
    ( nurl_println_int squares )
}
