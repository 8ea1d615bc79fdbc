$ `../support/say.nu`
$ `stdlib/core/vec.nu`

% Size { @ size i self → i }

% Size ( Vec i ) { @ size ( Vec i ) xs → i { ( vec_len [i] xs ) } }

% Size ( Vec u ) { @ size ( Vec u ) xs → i { -1 } }

% Size ? i { @ size ? i o → i { 1 } }

% Size i8 { @ size i8 n → i { 8 } }

% Size u { @ size u n → i { 80 } }

@ size s text → i { ( strlen text ) }

@ main → v {
    ( say ( size ( vec_iota 0 3 ) ) ) ( say ( size ( vec_new [u] ) ) ) ( say ( size @ ?i { F } ) )  // out: 3 | -1 | 1
    ( say ( size # i8 0 ) ) ( say ( size # u8 0 ) ) ( say ( size `four` ) )  // out: 8 | 80 | 4
}
