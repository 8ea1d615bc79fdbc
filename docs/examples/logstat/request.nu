// One line of the log, parsed and validated.

$ `stdlib/ext/json.nu`
$ `stdlib/std/fmt.nu`
$ `stdlib/std/time.nu`
$ `route.nu`

// Bounds far above any real request, which keep the totals from overflowing.
: i MAX_MILLISECONDS 86400000
: i MAX_BYTES 1000000000000

: Request {
    i time  // Unix seconds
    String method
    String route
    i status
    i milliseconds
    i bytes
}

@ parse_request String line → !Request String {
    : Json entry \ ( __parse_object line )
    : i time \ ( __time_field entry `time` )
    : String method \ ( __text_field entry `method` )
    : String path \ ( __text_field entry `path` )
    : i status \ ( __integer_field entry `status` 100 599 )
    : i milliseconds \ ( __integer_field entry `ms` 0 MAX_MILLISECONDS )
    : i bytes \ ( __integer_field entry `bytes` 0 MAX_BYTES )
    @ !Request String { T @ Request { time method ( route_of path ) status milliseconds bytes } }
}

// 2 for 200 to 299, and so on.
@ status_class Request request → i { / . request status 100 }

@ is_server_error Request request → b { == ( status_class request ) 5 }

@ __parse_object String line → !Json String {
    ?? ( json_parse_slice ( string_bytes line ) ) {
        T entry ? ( json_is_obj entry ) → @ !Json String { T entry }
        T other → @ !Json String { F ( fmt1 `expected a JSON object, found {}` ( json_type_name other ) ) }
        F error → @ !Json String { F ( fmt1 `not JSON (at column {})` ( nurl_str_int . error col ) ) }
    }
}

@ __text_field Json entry s key → !String String {
    ?? ( json_obj_get entry key ) {
        T value ? ( json_is_str value ) → @ !String String { T ( string_from ( json_as_str value ) ) }
        T _ → @ !String String { F ( fmt1 `"{}" is not a string` key ) }
        F → @ !String String { F ( __missing key ) }
    }
}

@ __integer_field Json entry s key i least i most → !i String {
    : ?i number ?? ( json_obj_get entry key ) {
        T value → ( json_num_as_i value )
        F → ^ @ !i String { F ( __missing key ) }
    }
    ?? number {
        T n ? & >= n least <= n most → @ !i String { T n }
        _ → @ !i String {
            F ( fmt3 `"{}" is not a whole number from {} to {}` key ( nurl_str_int least ) ( nurl_str_int most ) )
        }
    }
}

@ __time_field Json entry s key → !i String {
    : String text \ ( __text_field entry key )
    ?? ( time_parse_iso ( string_data text ) ) {
        T seconds → @ !i String { T seconds }
        F _ → @ !i String { F ( fmt1 `"{}" is not an RFC 3339 time` key ) }
    }
}

@ __missing s key → String { ( fmt1 `"{}" is missing` key ) }
