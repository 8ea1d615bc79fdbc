// MD5. Collisions are known: use it for compatibility only.

$ `stdlib/std/hash_blocks.nu`

@ __md5_compress ( Vec u32 ) state ( Slice u ) blocks → v {
    // The top 32 bits of the sines of 1 to 64.
    : [u32 sines [u32 |
    0xd76aa478 0xe8c7b756 0x242070db 0xc1bdceee 0xf57c0faf 0x4787c62a 0xa8304613 0xfd469501
    0x698098d8 0x8b44f7af 0xffff5bb1 0x895cd7be 0x6b901122 0xfd987193 0xa679438e 0x49b40821
    0xf61e2562 0xc040b340 0x265e5a51 0xe9b6c7aa 0xd62f105d 0x02441453 0xd8a1e681 0xe7d3fbc8
    0x21e1cde6 0xc33707d6 0xf4d50d87 0x455a14ed 0xa9e3e905 0xfcefa3f8 0x676f02d9 0x8d2a4c8a
    0xfffa3942 0x8771f681 0x6d9d6122 0xfde5380c 0xa4beea44 0x4bdecfa9 0xf6bb4b60 0xbebfbc70
    0x289b7ec6 0xeaa127fa 0xd4ef3085 0x04881d05 0xd9d4d039 0xe6db99e5 0x1fa27cf8 0xc4ac5665
    0xf4292244 0x432aff97 0xab9423a7 0xfc93a039 0x655b59c3 0x8f0ccc92 0xffeff47d 0x85845dd1
    0x6fa87e4f 0xfe2ce6e0 0xa3014314 0x4e0811a1 0xf7537e82 0xbd3af235 0x2ad7d2bb 0xeb86d391
    ]
    : [u32 rotations [u32 | 7 12 17 22 5 9 14 20 4 11 16 23 6 10 15 21]
    : ~ i start 0
    ~ < start ( slice_len [u] blocks ) {
        : ~ u32 a ( vec_at [u32] state 0 )
        : ~ u32 b ( vec_at [u32] state 1 )
        : ~ u32 c ( vec_at [u32] state 2 )
        : ~ u32 d ( vec_at [u32] state 3 )
        : ~ i round 0
        ~ sine sines {
            : i quarter >> round 4
            : u32 mixed ?? quarter {
                0 → ^^ d & b ^^ c d
                1 → ^^ c & d ^^ b c
                2 → ^^ b ^^ c d
                _ → ^^ c | b ~ d
            }
            : i index ?? quarter { 0 → round 1 → + * round 5 1 2 → + * round 3 5 _ → * round 7 }
            : u32 word ( slice_u32_le blocks + start * & index 15 4 )
            : u32 next + b ( __rotate_left [u32] + + + a sine word mixed . rotations | * quarter 4 & round 3 )
            = a d
            = d c
            = c b
            = b next
            = round + round 1
        }
        ( __add_to [u32] state 0 a ) ( __add_to [u32] state 1 b ) ( __add_to [u32] state 2 c ) ( __add_to [u32] state 3 d )
        = start + start 64
    }
}

/// The 16 bytes of the digest of `data`.
///     ( vec_len [u] ( md5_pure ( vec_new [u] ) ) )  // => 16
@ md5_pure ( Vec u ) data → ( Vec u ) {
    : ( Vec u32 ) first ( __state_of [u32] [u32 | 0x67452301 0xefcdab89 0x98badcfe 0x10325476] )
    ( __digest [u32] ( __view data ) first F \ ( Vec u32 ) state ( Slice u ) blocks → v { ( __md5_compress state blocks ) } )
}
