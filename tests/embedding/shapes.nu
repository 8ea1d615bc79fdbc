// A library with one function for each way in which a value crosses to C.
$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`
$ `stdlib/std/panic.nu`
$ `stdlib/std/thread_locked.nu`

pub : Point { i32 x i32 y f weight }
pub : Box3 { f width f height f depth }
pub : | Turn { Left Right }
pub : Tally { String name ( Vec i ) values }
pub : Ticket { i number }

: ~ i tickets_torn 0

% Drop Ticket { @ drop Ticket ticket → v { = tickets_torn + tickets_torn 1 } }

@ first_id → ( Locked i ) { ( locked_new [i] 100 ) }

: ( Locked i ) IDS ( first_id )

pub @ next_id → i {
    ( locked_apply [i i] IDS \ inout i id → i {
        = id + id 1
        id
    } )
}

@ hidden i n → i { * 2 n }

pub @ double i n → i { ( hidden n ) }

pub @ mix i8 small u16 wide f32 half b negate → f { * + # f + # i small # i wide # f half ? negate -1.0 1.0 }

pub @ quotient i n i by → i { / n by }

pub @ moved Point point i32 by → Point { @ Point { + . point x by + . point y by * 2.0 . point weight } }

pub @ doubled Box3 box → Box3 { @ Box3 { * 2.0 . box width * 2.0 . box height * 2.0 . box depth } }

pub @ reset inout Point point → v { = point @ Point { 0 0 1.0 } }

pub @ opposite Turn turn → Turn { ?? turn { Left → Right Right → Left } }

pub @ half_of i n → ?i { ? == % n 2 0 @ ?i { T / n 2 } @ ?i { F } }

pub @ total [i values → i {
    : ~ i sum 0
    ~ value values { = sum + sum value }
    sum
}

pub @ greeting s name → s { ( nurl_str_cat `hello, ` name ) }

pub @ or_number s text i n → s { ? == n 0 text ( nurl_str_int n ) }

pub @ shout String text i times → String {
    : String loud ( string_repeat text / times 1 )
    ( string_push_int loud / 1 times )
    loud
}

pub @ tally_new String name → !Tally s {
    ? == ( string_len name ) 0 { ^ @ !Tally s { F `no name` } } {}
    @ !Tally s { T @ Tally { name ( vec_new [i] ) } }
}

pub @ tally_add Tally tally i value → v { ( vec_push [i] . tally values value ) }

pub @ tally_at Tally tally i index → i { ( vec_at [i] . tally values index ) }

pub @ tally_name Tally tally → String { . tally name }

pub @ tally_values Tally tally → ( Vec i ) { . tally values }

pub @ tally_finish sink Tally tally → i { ( vec_len [i] . tally values ) }

pub @ count_of ( Vec i ) values → i { ( vec_len [i] values ) }

pub @ torn → i { tickets_torn }

pub @ fail_holding_a_ticket → v {
    : Ticket ticket @ Ticket { 1 }
    ( panic `no entry` )
}

pub @ recovers → b { ?? ( recover \ → v { ( panic `inside` ) } ) { T → F F _ → T } }

@ main → v { ( nurl_println `a library's main does not run` ) }
