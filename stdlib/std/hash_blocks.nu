// What MD5, SHA-1 and SHA-2 have in common: padding, words, and HMAC.

$ `stdlib/std/bytes.nu`

// The last one or two blocks of a message of `total` bytes, whose incomplete block is `tail`.
@ __final_blocks ( Slice u ) tail i total i block b big_endian → ( Vec u ) {
    : ( Vec u ) blocks ( vec_with_cap [u] * block 2 )
    ( bytes_extend_slice blocks tail )
    ( vec_push [u] blocks 0x80 )
    : i length_field >> block 3
    : i padded & + + ( vec_len [u] blocks ) length_field - block 1 - 0 block
    ( vec_resize_zeroed [u] blocks - padded 8 )
    ( vec_push_word_u8 blocks << total 3 8 big_endian )
    blocks
}

// The digest of `data`: `compress` folds whole blocks into `state`.
@ __digest [W] ( Slice u ) data ( Vec W ) state b big_endian ( @ v ( Vec W ) ( Slice u ) ) compress → ( Vec u ) {
    : i block * 16 Z W
    : i whole & ( slice_len [u] data ) - 0 block
    ( compress state ( slice_prefix [u] data whole ) )
    : ( Vec u ) last ( __final_blocks ( __slice_from data whole ) ( slice_len [u] data ) block big_endian )
    ( compress state ( __view last ) )
    ( __state_bytes [W] state big_endian )
}

@ __state_bytes [W] ( Vec W ) state b big_endian → ( Vec u ) {
    : ( Vec u ) bytes ( vec_with_cap [u] * ( vec_len [W] state ) Z W )
    ~ word state { ( vec_push_word_u8 bytes word Z W big_endian ) }
    bytes
}

@ __state_of [W] [W words → ( Vec W ) {
    : ( Vec W ) state ( vec_with_cap [W] . words length )
    ~ word words { ( vec_push [W] state word ) }
    state
}

inline @ __add_to [W] ( Vec W ) state i index W word → v { ( vec_put [W] state index + ( vec_at [W] state index ) word ) }

inline @ __big_endian_at [W] ( Slice u ) bytes i at → W { ( __bits `bswap` # W ( __slice_word bytes at Z W ) ) }

inline @ __rotate_right [W] W word W count → W { ( __bits `rotr` word count ) }

inline @ __rotate_left [W] W word W count → W { ( __bits `rotl` word count ) }

// SHA-256 and SHA-512 differ only in the size of a word, their constants and their rotations.
inline @ __sha2_compress [W] ( Vec W ) state ( Slice u ) blocks [W constants → v {
    : b wide == Z W 8
    : [W schedule [W | 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
    : ~ i start 0
    ~ < start ( slice_len [u] blocks ) {
        : ( Slice u ) block ( slice_window [u] blocks start * 16 Z W )
        : ~ W a ( vec_at [W] state 0 )
        : ~ W b ( vec_at [W] state 1 )
        : ~ W c ( vec_at [W] state 2 )
        : ~ W d ( vec_at [W] state 3 )
        : ~ W e ( vec_at [W] state 4 )
        : ~ W f ( vec_at [W] state 5 )
        : ~ W g ( vec_at [W] state 6 )
        : ~ W h ( vec_at [W] state 7 )
        : ~ i round 0
        ~ constant constants {
            : W word ? < round 16 ( __big_endian_at [W] block * round Z W ) {
                : W early . schedule & + round 1 15
                : W late . schedule & + round 14 15
                : W early_mix ? wide ( __mix [W] early 1 8 >> early 7 ) ( __mix [W] early 7 18 >> early 3 )
                : W late_mix ? wide ( __mix [W] late 19 61 >> late 6 ) ( __mix [W] late 17 19 >> late 10 )
                + + . schedule & round 15 early_mix + . schedule & + round 9 15 late_mix
            }
            = . schedule & round 15 word
            : W e_mix ? wide ( __mix [W] e 14 18 ( __rotate_right [W] e 41 ) ) ( __mix [W] e 6 11 ( __rotate_right [W] e 25 ) )
            : W a_mix ? wide ( __mix [W] a 28 34 ( __rotate_right [W] a 39 ) ) ( __mix [W] a 2 13 ( __rotate_right [W] a 22 ) )
            : W sum + + + + h constant word ^^ g & e ^^ f g e_mix
            : W majority | & a b & c | a b
            = h g
            = g f
            = f e
            = e + d sum
            = d c
            = c b
            = b a
            = a + sum + a_mix majority
            = round + round 1
        }
        ( __add_to [W] state 0 a ) ( __add_to [W] state 1 b ) ( __add_to [W] state 2 c ) ( __add_to [W] state 3 d )
        ( __add_to [W] state 4 e ) ( __add_to [W] state 5 f ) ( __add_to [W] state 6 g ) ( __add_to [W] state 7 h )
        = start + start * 16 Z W
    }
}

inline @ __mix [W] W word W first W second W third → W {
    ^^ ^^ ( __rotate_right [W] word first ) ( __rotate_right [W] word second ) third
}

// RFC 2104's key block, with every byte flipped by `pad`.
@ __hmac_block ( Vec u ) key i block u pad ( @ ( Vec u ) ( Vec u ) ) hash → ( Vec u ) {
    : ( Vec u ) padded ? > ( vec_len [u] key ) block ( hash key ) ( vec_clone [u] key )
    ( vec_resize_zeroed [u] padded block )
    ( vec_map [u u] padded \ u byte → u { ^^ byte pad } )
}
