$ `../support/say.nu`

: Big { i a i c i d }
: | Any { Single f32 Double f Flag b Text s Large Big Maybe ? i Run ( @ i ) List [i Inner Any }

@ show Any it → v {
    ?? it {
        Single x → ( sayf x )
        Double x → ( sayf x )
        Flag p → ( ask p )
        Text t → ( tell t )
        Large big → ( say . big d )
        Maybe o → ( say . o 1 )
        Run g → ( say ( g ) )
        List xs → ( say . xs length )
        Inner inner → ( show inner )
    }
}

@ main → v {
    ( show @ Any { Single 0.25 } ) ( show @ Any { Double -2.5 } ) ( show @ Any { Flag T } )  // out: 0.25 | -2.5 | T
    ( show @ Any { Text `t` } ) ( show @ Any { Large @ Big { 1 2 3 } } )  // out: t | 3
    : i n 6
    ( show @ Any { Maybe @ ?i { T 4 } } ) ( show @ Any { Run \ → i { n } } )  // out: 4 | 6
    ( show @ Any { Inner @ Any { Inner @ Any { List [i | 0 0] } } } )  // out: 2
}
