$ `../../support/owners.nu`

@ case_18 → v { : ?D o @ ?D { T ( dd 1 ) } ?? o { T d → ( see d ) F → {} } ( say 0 ) }  // out: 0 | 1

@ case_19 → v { : ?D o @ ?D { T ( dd 1 ) } ?? o { T d → ( zap d ) F → {} } ( say 0 ) }  // out: 1 | 0

@ case_20 → v { : xs ( one_d ) ( see ( vec_at [D] xs 0 ) ) ( say 0 ) }  // out: 0 | 1

@ case_21 → v { : xs ( one_d ) ( vec_free [D] xs ) ( say 0 ) }  // out: 1 | 0

@ case_26 → v { : String t ( st ) : s p ( string_data t ) ( string_push_str t `c` ) }

@ case_29 → v { : H h @ H { ( st ) 7 } ( string_free . h t ) ( say . h k ) }  // out: 7

@ case_31 → v {
    : H h @ H { ( st ) 7 }
    : H g @ H { ( name h ) 8 }
    ( string_push_str . g t `c` ) ( len . h t )  // out: 2
}

@ case_32 → v { : ~ H h @ H { ( st ) 7 } : String q . h t = . h t ( string_new ) ( len q ) }  // out: 2

@ case_33 → v { : String t ( st ) : g \ → v { ( len t ) } ( string_push_str t `c` ) ( g ) }  // out: 3

@ case_35 → v { : ~ i k 0 : g \ → v { = k + k 1 } ( g ) ( g ) ( say k ) }  // out: 2

@ case_44 → v { : xs ( one_d ) ( vec_push [D] xs ( dd 2 ) ) ( say 0 ) }  // out: 0 | 1 | 2

@ main → v {
    ( case_18 ) ( case_19 ) ( case_20 ) ( case_21 ) ( case_26 ) ( case_29 )
    ( case_31 ) ( case_32 ) ( case_33 ) ( case_35 ) ( case_44 )
}
