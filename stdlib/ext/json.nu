// JSON values: building, reading, parsing and writing them.

$ `stdlib/core/string.nu`
$ `stdlib/std/bytes.nu`
$ `stdlib/ext/json_parse.nu`
$ `stdlib/ext/json_write.nu`

/// A JSON value. `JNum` keeps the number's text. `JObj` alternates a `JStr` key and its value, in
/// source order and with duplicates, of which lookups find the first.
: | Json { JNull JBool b JNum String JStr String JArr ( Vec Json ) JObj ( Vec Json ) }

/// `null`.
///     ( json_null )  // => null
@ json_null → Json { @ Json { JNull } }

/// An empty array.
///     ( json_arr_new )  // => []
@ json_arr_new → Json { @ Json { JArr ( vec_new [Json] ) } }

/// An empty object.
///     ( json_obj_new )  // => {}
@ json_obj_new → Json { @ Json { JObj ( vec_new [Json] ) } }

/// `true` or `false`.
///     ( json_bool T )  // => true
@ json_bool b v → Json { @ Json { JBool v } }

/// An integer.
///     ( json_int -3 )  // => -3
@ json_int i n → Json { @ Json { JNum ( string_adopt ( nurl_str_int n ) ) } }

/// A float. A whole one gets `.0`; NaN and the infinities become `null`.
///     ( json_float 2.0 )  // => 2.0
///     ( json_float ( float_inf ) )  // => null
@ json_float f x → Json {
    ? | ( nurl_is_nan x ) ( nurl_is_inf x ) { ^ @ Json { JNull } } {}
    : String text ( string_new )
    ( string_push_float text x )
    ? | ( string_contains text `.` ) ( string_contains text `e` ) {} { ( string_push_str text `.0` ) }
    @ Json { JNum text }
}

/// A number with exactly this text, which is not checked.
///     ( json_num_lit `1.50` )  // => 1.50
@ json_num_lit s raw → Json { @ Json { JNum ( string_from raw ) } }

/// A string.
///     ( json_str_lit `say "hi"` )  // => "say \"hi\""
@ json_str_lit s raw → Json { @ Json { JStr ( string_from raw ) } }

/// An array that takes over `v`.
///     ( json_arr ( vec_map [i Json] ( vec_iota 1 3 ) \ i n → Json { ( json_int n ) } ) )  // => [1,2]
@ json_arr ( Vec Json ) v → Json { @ Json { JArr v } }

/// An object that takes over `v`, in which keys and values alternate.
///     : ( Vec Json ) fields ( vec_new [Json] ) ( vec_push [Json] fields ( json_str_lit `a` ) ) ( vec_push [Json] fields ( json_null ) )
///     ( json_obj fields )  // => {"a":null}
@ json_obj ( Vec Json ) v → Json { @ Json { JObj v } }

/// Whether `j` is `null`.
///     ( json_is_null ( json_null ) )  // => T
@ json_is_null Json j → b { ?? j { JNull → T _ → F } }

/// Whether `j` is `true` or `false`.
///     ( json_is_bool ( json_null ) )  // => F
@ json_is_bool Json j → b { ?? j { JBool _ → T _ → F } }

/// Whether `j` is a number.
///     ( json_is_num ( json_int 1 ) )  // => T
@ json_is_num Json j → b { ?? j { JNum _ → T _ → F } }

/// Whether `j` is a string.
///     ( json_is_str ( json_int 1 ) )  // => F
@ json_is_str Json j → b { ?? j { JStr _ → T _ → F } }

/// Whether `j` is an array.
///     ( json_is_arr ( json_arr_new ) )  // => T
@ json_is_arr Json j → b { ?? j { JArr _ → T _ → F } }

/// Whether `j` is an object.
///     ( json_is_obj ( json_arr_new ) )  // => F
@ json_is_obj Json j → b { ?? j { JObj _ → T _ → F } }

/// `null`, `bool`, `num`, `str`, `arr` or `obj`.
///     ( json_type_name ( json_int 1 ) )  // => `num`
@ json_type_name Json j → s {
    ?? j {
        JNull → `null`
        JBool _ → `bool`
        JNum _ → `num`
        JStr _ → `str`
        JArr _ → `arr`
        JObj _ → `obj`
    }
}

/// The length of an array; 0 for anything else.
///     ( json_arr_len ( res_unwrap [Json JsonError] ( json_parse `[1,[2,3]]` ) ) )  // => 2
@ json_arr_len Json j → i { ?? j { JArr items → ( vec_len [Json] items ) _ → 0 } }

/// Lends an element of an array.
///     ( json_arr_get ( res_unwrap [Json JsonError] ( json_parse `[1,[2,3]]` ) ) 1 )  // => T [2,3]
@ json_arr_get Json j i idx → ?Json {
    ?? j {
        JArr items → ( vec_get [Json] items idx )
        _ → @ ?Json { F }
    }
}

// The index of the value of the first field called `key`, or -1.
@ __json_field ( Vec Json ) fields ( Slice u ) key → i {
    : ~ i k 1
    ~ < k ( vec_len [Json] fields ) {
        ?? ( vec_at [Json] fields - k 1 ) {
            JStr name ? ( slice_bytes_eq ( string_bytes name ) key ) → ^ k
            _ → = k + k 2
        }
    }
    -1
}

@ __json_member Json j ( Slice u ) key → ?Json {
    ?? j {
        JObj fields → ( vec_get [Json] fields ( __json_field fields key ) )
        _ → @ ?Json { F }
    }
}

/// Lends the value of an object's field.
///     ( json_obj_get ( res_unwrap [Json JsonError] ( json_parse `{"a":1,"a":2}` ) ) `a` )  // => T 1
@ json_obj_get Json j s key → ?Json { ( __json_member j ( slice_of_str key ) ) }

/// Lends the value at a path of keys joined by dots. A step of digits is an array index.
///     ( json_get ( res_unwrap [Json JsonError] ( json_parse `{"a":[5,{"b":6}]}` ) ) `a.1.b` )  // => T 6
@ json_get Json j s path → ?Json {
    ? == ( strlen path ) 0 { ^ @ ?Json { T j } } {}
    ( __json_follow j ( slice_of_str path ) )
}

@ __json_step Json j ( Slice u ) step → ?Json {
    : i first ( slice_byte step 0 )
    ?? ( __parse_int step ) {
        T index ? ( is_digit first ) → ( json_arr_get j index )
        _ → ( __json_member j step )
    }
}

@ __json_follow Json j ( Slice u ) path → ?Json {
    : i dot ( __slice_find_byte path 46 0 )
    ? == dot ( slice_len [u] path ) { ^ ( __json_step j path ) } {}
    ?? ( __json_step j ( slice_prefix [u] path dot ) ) {
        T child → ( __json_follow child ( __slice_from path + dot 1 ) )
        F → @ ?Json { F }
    }
}

/// Whether `j` is an object with that field.
///     ( json_obj_has ( json_obj_new ) `a` )  // => F
@ json_obj_has Json j s key → b { ?? j { JObj fields → >= ( __json_field fields ( slice_of_str key ) ) 0 _ → F } }

/// Copies of an object's keys.
///     ( json_obj_keys ( res_unwrap [Json JsonError] ( json_parse `{"b":1,"a":2}` ) ) )  // => [`b` `a`]
@ json_obj_keys Json j → ( Vec String ) {
    : ( Vec String ) keys ( vec_new [String] )
    ( __json_each_field j \ Json key Json value → v {
        ?? key {
            JStr name → ( vec_push [String] keys ( string_clone name ) )
            _ → {}
        }
    } )
    keys
}

/// Calls `f` with each element of an array.
///     : ~ i sum 0 ( json_arr_each ( res_unwrap [Json JsonError] ( json_parse `[1,2]` ) ) \ Json item → v { = sum + sum ( json_as_int item ) } )
///     sum  // => 3
@ json_arr_each Json j ( @ v Json ) f → v { ?? j { JArr items → ( vec_each [Json] items f ) _ → {} } }

/// Calls `f` with each key and value of an object.
///     : String keys ( string_new )
///     ( json_obj_each ( res_unwrap [Json JsonError] ( json_parse `{"a":1,"b":2}` ) ) \ s key Json value → v { ( string_push_str keys key ) } )
///     keys  // => `ab`
@ json_obj_each Json j ( @ v s Json ) f → v { ( __json_each_field j \ Json key Json value → v { ( f ( json_as_str key ) value ) } ) }

@ __json_each_field Json j ( @ v Json Json ) f → v {
    ?? j {
        JObj fields → {
            : ~ i k 1
            ~ < k ( vec_len [Json] fields ) {
                ( f ( vec_at [Json] fields - k 1 ) ( vec_at [Json] fields k ) )
                = k + k 2
            }
        }
        _ → {}
    }
}

/// A number as an integer; none for a fraction, an exponent, overflow or another kind of value.
///     ( json_num_as_i ( json_num_lit `1.0` ) )  // => F
///     ( json_num_as_i ( json_int 7 ) )  // => T 7
@ json_num_as_i Json j → ?i {
    ?? j {
        JNum text → ?? ( string_to_int text ) { T n → @ ?i { T n } F _ → @ ?i { F } }
        _ → @ ?i { F }
    }
}

/// A number as a float.
///     ( json_num_as_f ( json_num_lit `25e-1` ) )  // => T 2.5
@ json_num_as_f Json j → ?f { ?? j { JNum text → ( string_to_float text ) _ → @ ?f { F } } }

/// A view of a string's text; empty for anything else.
///     : Json name ( json_str_lit `ada` )
///     ( json_str_data name )  // => `ada`
@ json_str_data Json j → s { ?? j { JStr text → ( string_data text ) _ → `` } }

/// The same as `json_str_data`.
@ json_as_str Json j → s { ( json_str_data j ) }

/// The value of a bool; F for anything else.
///     ( json_bool_val ( json_int 1 ) )  // => F
@ json_bool_val Json j → b { ?? j { JBool value → value _ → F } }

/// The same as `json_bool_val`.
///     ( json_as_bool ( json_bool T ) )  // => T
@ json_as_bool Json j → b { ( json_bool_val j ) }

/// The leading digits of a number, a bool as 1 or 0, and 0 for anything else.
///     ( json_as_int ( json_num_lit `-2.9` ) )  // => -2
@ json_as_int Json j → i { ?? j { JNum text → ( slice_parse_int ( string_bytes text ) ) _ → # i ( json_bool_val j ) } }

/// Appends to an array in place; F if `j` is not one.
///     : Json list ( json_arr_new ) ( json_arr_push list ( json_int 1 ) )
///     list  // => [1]
@ json_arr_push Json j Json elem → b {
    ?? j {
        JArr items → ( vec_push [Json] items elem )
        _ → ^ F
    }
    T
}

/// Sets a field of an object in place; F if `j` is not one.
///     : Json user ( json_obj_new ) ( json_obj_set user `id` ( json_int 1 ) ) ( json_obj_set user `id` ( json_int 2 ) )
///     user  // => {"id":2}
@ json_obj_set Json j s key Json val → b {
    ?? j {
        JObj fields → {
            : i index ( __json_field fields ( slice_of_str key ) )
            ? >= index 0 { ^ ( vec_set [Json] fields index val ) } {}
            ( vec_push [Json] fields ( json_str_lit key ) )
            ( vec_push [Json] fields val )
            T
        }
        _ → F
    }
}

/// A deep copy.
///     ( json_clone ( json_str_lit `a` ) )  // => "a"
@ json_clone Json j → Json { ( mem_dup j ) }

/// Whether both are the same, down to the text of numbers and the order of keys.
///     ( json_eq ( json_int 1 ) ( json_float 1.0 ) )  // => F
@ json_eq Json a Json b → b {
    ?? a {
        JNull → ( json_is_null b )
        JBool left → ?? b { JBool right → == left right _ → F }
        JNum left → ?? b { JNum right → ( string_eq left right ) _ → F }
        JStr left → ?? b { JStr right → ( string_eq left right ) _ → F }
        JArr left → ?? b { JArr right → ( __json_all_equal left right ) _ → F }
        JObj left → ?? b { JObj right → ( __json_all_equal left right ) _ → F }
    }
}

@ __json_all_equal ( Vec Json ) left ( Vec Json ) right → b { ( vec_eq [Json] left right \ Json a Json b → b { ( json_eq a b ) } ) }

/// Releases `j` early.
@ json_free sink Json j → v {}
