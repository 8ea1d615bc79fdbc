// Growing and scanning text: writes sums of products, and evaluates them by recursive descent.

$ `stdlib/core/string.nu`
$ `random.nu`

: Parser { String text i at }

@ write_expression String text i depth inout u64 state → v {
    ? == depth 0 {
        : ~ i digits + 1 % ( next_random state ) 4
        ~ > digits 0 {
            ( string_push_char text + 48 % ( next_random state ) 10 )
            = digits - digits 1
        }
        ^
    } {}
    ( string_push_char text 40 )
    ( write_expression text - depth 1 state )
    ( string_push_char text ? % ( next_random state ) 2 43 42 )
    ( write_expression text - depth 1 state )
    ( string_push_char text 41 )
}

@ peek Parser parser → i { ( string_get . parser text . parser at ) }

@ skip inout Parser parser → v { = . parser at + . parser at 1 }

@ factor inout Parser parser → i {
    : ~ i value 0
    ? == ( peek parser ) 40 {
        ( skip parser )
        = value ( sum parser )
        ( skip parser )
        ^ value
    } {}
    ~ & >= ( peek parser ) 48 <= ( peek parser ) 57 {
        = value - + * value 10 ( peek parser ) 48
        ( skip parser )
    }
    value
}

@ product inout Parser parser → i {
    : ~ i value ( factor parser )
    ~ == ( peek parser ) 42 {
        ( skip parser )
        = value % * value ( factor parser ) 1000003
    }
    value
}

@ sum inout Parser parser → i {
    : ~ i value ( product parser )
    ~ == ( peek parser ) 43 {
        ( skip parser )
        = value + value ( product parser )
    }
    value
}

@ main → v {
    : i rounds ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ~ i total 0
    : ~ i round 0
    ~ < round rounds {
        : String text ( string_new )
        ( write_expression text 8 state )
        : ~ Parser parser @ Parser { text 0 }
        = total + total ( sum parser )
        = round + round 1
    }
    ( nurl_println_int total )
}
