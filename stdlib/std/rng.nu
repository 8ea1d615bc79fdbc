// A seeded generator, xoshiro256**. It is not for secrets: see `std/random`.

$ `stdlib/core/rcbox.nu`

/// A stream of numbers, which copies share.
: Rng { ( Shared _Xoshiro ) state }

: _Xoshiro { u64 s0 u64 s1 u64 s2 u64 s3 }

// Output number `step` of SplitMix64.
@ __split_mix u64 seed u64 step → u64 {
    : u64 counter + seed * step 0x9e3779b97f4a7c15
    : u64 once * ^^ counter >> counter 30 0xbf58476d1ce4e5b9
    : u64 twice * ^^ once >> once 27 0x94d049bb133111eb
    ^^ twice >> twice 31
}

/// The stream for `seed`.
unsafe @ rng_seed i seed → Rng {
    @ Rng { ( shared_new [_Xoshiro] @ _Xoshiro {
            ( __split_mix seed 1 ) ( __split_mix seed 2 ) ( __split_mix seed 3 ) ( __split_mix seed 4 )
        } ) }
}

/// The next 64 bits.
///     : Rng g ( rng_seed 42 ) ( rng_next g ) ( rng_next g ) ( rng_next g )
///     ( rng_next g )  // => -1389169964527427423
unsafe @ rng_next Rng g → i {
    : *_Xoshiro x ( shared_ptr [_Xoshiro] . g state )
    : u64 s1 . x s1
    : u64 s2 ^^ . x s2 . x s0
    : u64 s3 ^^ . x s3 s1
    = . x s0 ^^ . x s0 s3
    = . x s1 ^^ s1 s2
    = . x s2 ^^ s2 << s1 17
    = . x s3 ( nurl_rotl64 s3 45 )
    * ( nurl_rotl64 * s1 5 7 ) 9
}

// A uniform number below `bound`, which is not 0, by rejecting masked draws.
inline @ __draw_below u64 bound ( @ i ) draw → i {
    : u64 mask >> # u64 -1 ( nurl_clz bound )
    : ~ u64 value bound
    ~ >= value bound { = value & ( draw ) mask }
    value
}

/// A number from 0 up to, but without, `n`; 0 unless `n` is positive.
///     ( rng_below ( rng_seed 42 ) 8 )  // => 6
@ rng_below Rng g i n → i { ( rng_range g 0 n ) }

/// A number from `from` up to, but without, `to`; `from` if there is none.
///     ( rng_range ( rng_seed 42 ) 5 5 )  // => 5
@ rng_range Rng g i from i to → i { ? < from to + from ( __draw_below - to from \ → i { ( rng_next g ) } ) from }

/// A float from 0 up to, but without, 1.
///     ( rng_u01 ( rng_seed 42 ) )  // => 0.08386297105988216
@ rng_u01 Rng g → f { / # f >> # u64 ( rng_next g ) 11 9007199254740992.0 }

/// The low bit of the next number.
///     ( rng_bool ( rng_seed 42 ) )  // => F
@ rng_bool Rng g → b { == & ( rng_next g ) 1 1 }

/// Releases `g` early.
@ rng_free sink Rng g → v {}
