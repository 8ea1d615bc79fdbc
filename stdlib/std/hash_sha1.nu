// SHA-1. Collisions are known: use it for compatibility only.

$ `stdlib/std/hash_blocks.nu`

@ __sha1_compress ( Vec u32 ) state ( Slice u ) blocks → v {
    : [u32 schedule [u32 | 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
    : ~ i start 0
    ~ < start ( slice_len [u] blocks ) {
        : ~ u32 a ( vec_at [u32] state 0 )
        : ~ u32 b ( vec_at [u32] state 1 )
        : ~ u32 c ( vec_at [u32] state 2 )
        : ~ u32 d ( vec_at [u32] state 3 )
        : ~ u32 e ( vec_at [u32] state 4 )
        : ~ i round 0
        ~ < round 80 {
            : u32 word ? < round 16 ( __big_endian_at [u32] blocks + start * round 4 ) {
                : u32 older ^^ . schedule & round 15 . schedule & + round 2 15
                ( __rotate_left [u32] ^^ older ^^ . schedule & + round 8 15 . schedule & + round 13 15 1 )
            }
            = . schedule & round 15 word
            : u32 mixed ?? / round 20 {
                0 → + ^^ d & b ^^ c d 0x5a827999
                1 → + ^^ b ^^ c d 0x6ed9eba1
                2 → + | & b c & d | b c 0x8f1bbcdc
                _ → + ^^ b ^^ c d 0xca62c1d6
            }
            : u32 next + + + e word mixed ( __rotate_left [u32] a 5 )
            = e d
            = d c
            = c ( __rotate_left [u32] b 30 )
            = b a
            = a next
            = round + round 1
        }
        ( __add_to [u32] state 0 a ) ( __add_to [u32] state 1 b ) ( __add_to [u32] state 2 c )
        ( __add_to [u32] state 3 d ) ( __add_to [u32] state 4 e )
        = start + start 64
    }
}

/// The 20 bytes of the digest of `data`.
///     ( vec_len [u] ( sha1_pure ( vec_new [u] ) ) )  // => 20
@ sha1_pure ( Vec u ) data → ( Vec u ) {
    : ( Vec u32 ) first ( __state_of [u32] [u32 | 0x67452301 0xefcdab89 0x98badcfe 0x10325476 0xc3d2e1f0] )
    ( __digest [u32] ( __view data ) first T \ ( Vec u32 ) state ( Slice u ) blocks → v { ( __sha1_compress state blocks ) } )
}
