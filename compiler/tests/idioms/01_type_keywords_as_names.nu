$ `../support/say.nu`

: Holder { s s i i }

@ apply ( @ i i ) f i v → i { ( f v ) }

@ main → v {
    : ~ i i 0
    ~ < i 3 { = i + i 1 }
    : Holder s @ Holder { `text` i }
    ( tell . s s ) ( say . s i )  // out: text | 3
    : ( @ i i ) f \ i u → i { * u i }
    ( say ( apply f 5 ) )  // out: 15
    ?? @ ?i { T 8 } { T b → ( say b ) F → {} }  // out: 8
    : i i32 4
    : i u8 + i32 1
    ( say u8 )  // out: 5
}
