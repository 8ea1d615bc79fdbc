$ `../../support/owners.nu`
$ `../../support/attempt.nu`

: Bomb { i n }

% Drop Bomb { @ drop Bomb bomb → v { ( panic `bomb` ) } }

@ in_a_defer → D { : D d ( dd 1 ) ; { ( panic `defer` ) } ( dd 2 ) }

@ after_the_result → String { : bomb @ Bomb { 1 } ( st ) }

@ with_a_temporary Bomb bomb → String { ( st ) }

@ after_loop_defers → v { ~ k [i | 1 2] { : d ( dd k ) ; { ( see d ) } } ( panic `loop` ) }

@ main → v {
    ( attempt \ → v { ( in_a_defer ) } )  // out: 2 | 1 | defer
    ( attempt \ → v { ( after_the_result ) } )  // out: bomb
    ( attempt \ → v { : t ( with_a_temporary @ Bomb { 1 } ) } )  // out: bomb
    ( attempt \ → v { ( after_loop_defers ) } )  // out: 2 | 1 | loop
    : texts [String | ( st ) ( string_new )]
    : xs ( vec_new [String] )
    ~ t texts { ( vec_push [String] xs t ) }
    ( attempt \ → v { ( vec_map [String String] xs \ String t → String { ( say / 4 ( string_len t ) ) t } ) } )
}  // out: 2 | division by zero
