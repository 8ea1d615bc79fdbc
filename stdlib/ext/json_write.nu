// JSON text, from a value or piece by piece. Part of `ext/json`.

$ `stdlib/ext/json.nu`

/// Compact text.
///     ( json_stringify ( json_str_lit `a\tb` ) )  // => `"a\\tb"`
@ json_stringify Json j → String { ( __json_text j -1 ) }

/// Text indented by two spaces, with no final newline.
///     ( json_pretty ( res_unwrap [Json JsonError] ( json_parse `{"a":[],"b":[1]}` ) ) )  // => `{\n  "a": [],\n  "b": [\n    1\n  ]\n}`
@ json_pretty Json j → String { ( __json_text j 0 ) }

/// Appends compact text to `out`.
@ json_write ( Vec u ) out Json j → v { ( __json_write out j -1 ) }

@ __json_text Json j i depth → String {
    : ( Vec u ) out ( vec_with_cap [u] 64 )
    ( __json_write out j depth )
    ( string_from_vec out )
}

// A negative depth writes the compact form.
@ __json_write ( Vec u ) out Json j i depth → v {
    ?? j {
        JNull → ( bytes_extend_str out `null` )
        JBool value → ( bytes_extend_str out ? value `true` `false` )
        JNum text → ( bytes_extend_slice out ( string_bytes text ) )
        JStr text → ( __json_quote out ( string_bytes text ) )
        JArr items → ( __json_write_items out items F depth )
        JObj fields → ( __json_write_items out fields T depth )
    }
}

@ __json_write_items ( Vec u ) out ( Vec Json ) items b is_object i depth → v {
    : i inner ? < depth 0 depth + depth 1
    : i count & ( vec_len [Json] items ) ? is_object -2 -1
    ( vec_push [u] out ? is_object 123 91 )
    : ~ i k 0
    ~ < k count {
        ? & is_object == & k 1 1 {
            ( vec_push [u] out 58 )
            ? >= depth 0 { ( vec_push [u] out 32 ) } {}
        } {
            ? > k 0 { ( vec_push [u] out 44 ) } {}
            ( __json_new_line out inner )
        }
        ( __json_write out ( vec_at [Json] items k ) inner )
        = k + k 1
    }
    ? > count 0 { ( __json_new_line out depth ) } {}
    ( vec_push [u] out ? is_object 125 93 )
}

inline @ __json_new_line ( Vec u ) out i depth → v {
    ? < depth 0 { ^ } {}
    ( vec_push [u] out 10 )
    : ~ i level 0
    ~ < level depth {
        ( bytes_extend_str out `  ` )
        = level + level 1
    }
}

@ __json_quote ( Vec u ) out ( Slice u ) text → v {
    ( vec_push [u] out 34 )
    : ~ i start 0
    ~ T {
        : i end ( __json_plain_end text start )
        ( bytes_extend_slice out ( __slice_range text start end ) )
        ? == end ( slice_len [u] text ) { break } {}
        : i byte ( slice_byte text end )
        : i letter ?? byte { 8 → 98 9 → 116 10 → 110 12 → 102 13 → 114 _ → byte }
        ( vec_push [u] out 92 )
        ? >= letter 32 { ( vec_push [u] out letter ) } {
            ( bytes_extend_str out ? < byte 16 `u000` `u001` )
            ( vec_push [u] out ( __hex_digit & byte 15 ) )
        }
        = start + end 1
    }
    ( vec_push [u] out 34 )
}

// What the writer expects next, at the top level and in each open container.
: | _Expected { _Root _Nothing _FirstItem _NextItem _FirstKey _NextKey _FieldValue }

/// Writes one JSON value piece by piece. A misplaced call writes nothing, and neither does any after it.
: JsonWriter { ( Vec _Expected ) expected }

/// A writer that expects one value.
///     : JsonWriter w ( json_writer ) : ( Vec u ) out ( vec_new [u] )
///     ( jw_obj w out ) ( jw_key w out `a` ) ( jw_arr w out ) ( jw_int w out 1 ) ( jw_str w out `b` ) ( jw_end w out ) ( jw_end w out )
///     ( bytes_to_str out )  // => `{"a":[1,"b"]}`
@ json_writer → JsonWriter {
    : ( Vec _Expected ) expected ( vec_new [_Expected] )
    ( vec_push [_Expected] expected _Root )
    @ JsonWriter { expected }
}

/// Whether no call has been misplaced.
///     : JsonWriter w ( json_writer ) ( jw_end w ( vec_new [u] ) )
///     ( jw_ok w )  // => F
@ jw_ok JsonWriter w → b { ! ( vec_is_empty [_Expected] . w expected ) }

@ __jw_take JsonWriter w → _Expected { ?? ( vec_pop [_Expected] . w expected ) { T expected → expected F → _Nothing } }

@ __jw_expect JsonWriter w _Expected next → v { ( vec_push [_Expected] . w expected next ) }

@ __jw_fail JsonWriter w → v { ( vec_clear [_Expected] . w expected ) }

// Whether a value may come now. If so, writes the comma before it.
@ __jw_value JsonWriter w ( Vec u ) out → b {
    ?? ( __jw_take w ) {
        _Root → ( __jw_expect w _Nothing )
        _FirstItem → ( __jw_expect w _NextItem )
        _NextItem → {
            ( vec_push [u] out 44 )
            ( __jw_expect w _NextItem )
        }
        _FieldValue → ( __jw_expect w _NextKey )
        _ → ( __jw_fail w )
    }
    ( jw_ok w )
}

@ __jw_open JsonWriter w ( Vec u ) out i opener _Expected first → v {
    ? ! ( __jw_value w out ) { ^ } {}
    ( vec_push [u] out opener )
    ( __jw_expect w first )
}

/// Opens an object.
@ jw_obj JsonWriter w ( Vec u ) out → v { ( __jw_open w out 123 _FirstKey ) }

/// Opens an array.
@ jw_arr JsonWriter w ( Vec u ) out → v { ( __jw_open w out 91 _FirstItem ) }

/// Closes the innermost object or array.
@ jw_end JsonWriter w ( Vec u ) out → v {
    ?? ( __jw_take w ) {
        _FirstItem | _NextItem → ( vec_push [u] out 93 )
        _FirstKey | _NextKey → ( vec_push [u] out 125 )
        _ → ( __jw_fail w )
    }
}

/// Writes the key of an object's next field.
@ jw_key JsonWriter w ( Vec u ) out s key → v {
    ?? ( __jw_take w ) {
        _FirstKey → {}
        _NextKey → ( vec_push [u] out 44 )
        _ → ^ ( __jw_fail w )
    }
    ( __json_quote out ( slice_of_str key ) )
    ( vec_push [u] out 58 )
    ( __jw_expect w _FieldValue )
}

/// Writes `null`.
@ jw_null JsonWriter w ( Vec u ) out → v { ( jw_raw w out `null` ) }

/// Writes a string.
@ jw_str JsonWriter w ( Vec u ) out s value → v { ( jw_str_slice w out ( slice_of_str value ) ) }

/// Writes a String.
@ jw_string JsonWriter w ( Vec u ) out String value → v { ( jw_str_slice w out ( string_bytes value ) ) }

/// Writes a view as a string.
@ jw_str_slice JsonWriter w ( Vec u ) out ( Slice u ) value → v { ? ( __jw_value w out ) { ( __json_quote out value ) } {} }

/// Writes an integer.
@ jw_int JsonWriter w ( Vec u ) out i n → v { ? ( __jw_value w out ) { ( bytes_push_int out n ) } {} }

/// Writes a float as `json_float` makes it.
@ jw_float JsonWriter w ( Vec u ) out f x → v { ( jw_json w out ( json_float x ) ) }

/// Writes `true` or `false`.
@ jw_bool JsonWriter w ( Vec u ) out b value → v { ( jw_json w out ( json_bool value ) ) }

/// Writes a whole value.
@ jw_json JsonWriter w ( Vec u ) out Json j → v { ? ( __jw_value w out ) { ( json_write out j ) } {} }

/// Writes text that is already JSON, unchecked.
@ jw_raw JsonWriter w ( Vec u ) out s json → v { ( jw_raw_slice w out ( slice_of_str json ) ) }

/// `jw_raw` for a view.
@ jw_raw_slice JsonWriter w ( Vec u ) out ( Slice u ) json → v { ? ( __jw_value w out ) { ( bytes_extend_slice out json ) } {} }
