// Answers the requests that oracle.py makes up. Each is a line: a name, then arguments in hexadecimal.

$ `support.nu`

@ unhex String digits → String { ( res_unwrap_or [String ParseErr] ( hex_decode ( string_data digits ) ) ( string_new ) ) }

@ bytes_of String content → ( Vec u ) { ( slice_to_vec [u] ( string_bytes content ) ) }

@ number String digits → i { ( slice_parse_int ( string_bytes digits ) ) }

@ row sink ( Vec String ) parts sink String part → ( Vec String ) {
    ( vec_push [String] parts part )
    parts
}

@ lines2 sink String first sink String second → String { ( string_join ( row ( row ( vec_new [String] ) first ) second ) `\n` ) }

@ json String source → String {
    ?? ( json_parse_slice ( string_bytes source ) ) {
        T value → ? ( json_eq value ( json_clone value ) ) ( lines2 ( json_stringify value ) ( json_pretty value ) ) ( text `unequal` )
        F _ → ( text `error` )
    }
}

@ csv String source → String {
    : String shown ( string_new )
    : CSVReader reader ( csv_reader_new source )
    ~ T { ?? ( csv_reader_next reader ) { T cells → ( string_append shown ( show cells ) ) F → break } }
    ( csv_table_write ( csv_table_from_string ( string_clone source ) ) `oracle.csv` ( csv_dialect_excel ) )
    ( lines2 shown ( res_unwrap [String IoErr] ( read_file `oracle.csv` ) ) )
}

@ regex s pattern s subject → String {
    : Regex r ( res_unwrap [Regex ParseErr] ( regex_compile pattern ) )
    : ( Vec i ) slots ( vec_new [i] )
    ( regex_find_caps r subject slots )
    ( lines2 ( lines2 ( show ( regex_find_all r subject ) ) ( show ( regex_match r subject ) ) ) ( show slots ) )
}

@ regex_count s pattern s subject → String {
    ( show ( vec_len [Match] ( regex_find_all ( res_unwrap [Regex ParseErr] ( regex_compile pattern ) ) subject ) ) )
}

@ encode ( Vec u ) bytes → String { ( lines2 ( lines2 ( b64_encode_vec bytes ) ( b64_url_encode_vec bytes ) ) ( b32_encode_vec bytes ) ) }

@ decode s base64 s base32 → String {
    ( lines2 ( res_unwrap [String ParseErr] ( b64_decode base64 ) ) ( res_unwrap [String ParseErr] ( b32_decode base32 ) ) )
}

@ digests ( Vec u ) key ( Vec u ) data → String {
    : Sha256 stream ( sha256_init )
    : i cut ( min_i ( vec_len [u] key ) ( vec_len [u] data ) )
    ( sha256_update stream ( bytes_slice data 0 cut ) )
    : ( Vec u ) all ( sha256_snapshot stream )
    ( sha256_update stream ( bytes_slice data cut ( vec_len [u] data ) ) )
    ( bytes_extend_bytes all ( sha256_final stream ) )
    ( bytes_extend_bytes all ( sha512_bytes data ) )
    ( bytes_extend_bytes all ( sha1_bytes data ) )
    ( bytes_extend_bytes all ( md5_bytes data ) )
    ( bytes_extend_bytes all ( hmac_sha256_mac ( hmac_sha256_key key ) data ) )
    ( bytes_extend_bytes all ( hmac_sha512_bytes key data ) )
    ( string_from_vec all )
}

@ utf8 s source → String { ( lines2 ( show ( utf8_len source ) ) ( utf8_from_codepoints ( utf8_codepoints source ) ) ) }

@ half i bits → String { ( lines2 ( show ( f32_bits_to_f16_bits bits ) ) ( show ( f16_to_f & bits 0xffff ) ) ) }

@ calendar i seconds s template → String {
    : Time t ( time_from_unix seconds )
    : String parsed ( lines2 ( show ( time_parse_iso ( string_data ( time_format_iso t ) ) ) ) ( show ( http_date_parse ( string_data ( time_format_http t ) ) ) ) )
    ( lines2 ( time_format t template ) parsed )
}

// Sets each word, or removes one that starts with `-`, and lists the keys.
@ map_order ( Vec String ) steps → String {
    : ( @ i String ) hash \ String key → i { ( hash_string ( string_data key ) ) }
    : ( @ b String String ) same \ String a String b → b { ( string_eq a b ) }
    : ( HashMap String i ) map ( map_new [String i] )
    ~ step steps {
        ? ( string_starts_with step `-` ) { ( map_remove [String i] map ( string_substr step 1 99 ) hash same ) } {
            ( map_set [String i] map ( string_clone step ) 0 hash same )
        }
    }
    ( show ( map_keys [String i] ( map_clone [String i] map ) ) )
}

@ answer s name String first String second → String {
    : s a ( string_data first )
    : s b ( string_data second )
    ? ( eq_string name `json` ) ( json first )
    ? ( eq_string name `csv` ) ( csv first )
    ? ( eq_string name `regex` ) ( regex a b )
    ? ( eq_string name `regex_count` ) ( regex_count a b )
    ? ( eq_string name `encode` ) ( encode ( bytes_of first ) )
    ? ( eq_string name `decode` ) ( decode a b )
    ? ( eq_string name `digests` ) ( digests ( bytes_of first ) ( bytes_of second ) )
    ? ( eq_string name `utf8` ) ( utf8 a )
    ? ( eq_string name `print_float` ) ( show ( bits_to_f64 ( number first ) ) )
    ? ( eq_string name `parse_float` ) ( show ( f64_to_bits ( opt_unwrap [f] ( string_to_float first ) ) ) )
    ? ( eq_string name `half` ) ( half ( number first ) )
    ? ( eq_string name `calendar` ) ( calendar ( number first ) b )
    ? ( eq_string name `map_order` ) ( map_order ( words a ) )
    ? ( eq_string name `normalize` ) ( path_normalize a )
    ( text `unknown request` )
}

@ main → i {
    : BufReader input ( bufreader_stdin )
    : String line ( string_new )
    ~ ( bufreader_read_line_into input line ) {
        : ( Vec String ) parts ( string_split line ` ` )
        : String reply ( answer ( string_data ( vec_at [String] parts 0 ) ) ( unhex ( vec_at [String] parts 1 ) ) ( unhex ( vec_at [String] parts 2 ) ) )
        ( nurl_println ( string_data ( bytes_to_hex ( bytes_of reply ) ) ) )
    }
    0
}
