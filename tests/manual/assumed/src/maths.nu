$ `stdlib/core/string.nu`

: Point { i x i y }
: | Shape { Dot Box Point Point }

@ gcd i a i b → i { ? == b 0 ? < a 0 - 0 a a ( gcd b % a b ) }

@ area Shape shape → i {
    ?? shape {
        Dot → 0
        Box low high → * - . high x . low x - . high y . low y
    }
}

@ is_option s word → b { == ( nurl_str_get word 0 ) 45 }
