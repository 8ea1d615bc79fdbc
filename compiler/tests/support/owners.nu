// Values that show when they are dropped, and functions that borrow or consume them.

$ `say.nu`
$ `stdlib/core/string.nu`
$ `stdlib/std/panic.nu`

: D { i n }

% Drop D { @ drop D d → v { ( say . d n ) } }

: H { String t i k }

// Its destructor reads the text that it views.
: Tag { i id s label }

% Drop Tag { @ drop Tag g → v { ( say ( nurl_str_len . g label ) ) } }

@ dd i n → D { @ D { n } }

@ see D d → v {}

@ zap sink D d → v {}

@ pass D d → v { ( zap d ) }

@ two sink D x D y → v {}

@ put inout D d → v { = d ( dd 2 ) }

@ st → String { ( string_from `ab` ) }

@ len String t → v { ( say ( string_len t ) ) }

@ name H h → String { . h t }

@ grow String t → v { ( string_push_str t `0123456789012345678901234567890123456789` ) }

@ one_d → ( Vec D ) {
    : ( Vec D ) xs ( vec_new [D] )
    ( vec_push [D] xs ( dd 1 ) )
    xs
}

@ one_string → ( Vec String ) {
    : ( Vec String ) xs ( vec_new [String] )
    ( vec_push [String] xs ( st ) )
    xs
}
