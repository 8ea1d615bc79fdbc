// SHA-256 and its HMAC, in one call or as a stream.

$ `stdlib/core/rcbox.nu`
$ `stdlib/std/hash_blocks.nu`

/// A digest in progress.
: Sha256 { ( Vec u32 ) state ( Vec u ) pending _Counter total }

/// A key prepared for many messages.
: HmacSha256 { Sha256 inner Sha256 outer }

@ __sha256_compress ( Vec u32 ) state ( Slice u ) blocks → v {
    ? ( slice_is_empty [u] blocks ) { ^ } {}
    // The fractional parts of the cube roots of the first 64 primes.
    ( __sha2_compress [u32] state blocks [u32 |
    0x428a2f98 0x71374491 0xb5c0fbcf 0xe9b5dba5 0x3956c25b 0x59f111f1 0x923f82a4 0xab1c5ed5
    0xd807aa98 0x12835b01 0x243185be 0x550c7dc3 0x72be5d74 0x80deb1fe 0x9bdc06a7 0xc19bf174
    0xe49b69c1 0xefbe4786 0x0fc19dc6 0x240ca1cc 0x2de92c6f 0x4a7484aa 0x5cb0a9dc 0x76f988da
    0x983e5152 0xa831c66d 0xb00327c8 0xbf597fc7 0xc6e00bf3 0xd5a79147 0x06ca6351 0x14292967
    0x27b70a85 0x2e1b2138 0x4d2c6dfc 0x53380d13 0x650a7354 0x766a0abb 0x81c2c92e 0x92722c85
    0xa2bfe8a1 0xa81a664b 0xc24b8b70 0xc76c51a3 0xd192e819 0xd6990624 0xf40e3585 0x106aa070
    0x19a4c116 0x1e376c08 0x2748774c 0x34b0bcb5 0x391c0cb3 0x4ed8aa4a 0x5b9cca4f 0x682e6ff3
    0x748f82ee 0x78a5636f 0x84c87814 0x8cc70208 0x90befffa 0xa4506ceb 0xbef9a3f7 0xc67178f2
    ] )
}

/// Starts a digest.
///     : Sha256 digest ( sha256_init ) ( sha256_update digest ( bytes_from_str `a` ) ) ( sha256_update digest ( bytes_from_str `bc` ) )
///     ( bytes_to_hex ( sha256_final digest ) )  // => `ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad`
@ sha256_init → Sha256 {
    // The fractional parts of the square roots of the first 8 primes.
    : ( Vec u32 ) state ( __state_of [u32] [u32 |
    0x6a09e667 0xbb67ae85 0x3c6ef372 0xa54ff53a 0x510e527f 0x9b05688c 0x1f83d9ab 0x5be0cd19
    ] )
    @ Sha256 { state ( vec_with_cap [u] 64 ) ( __counter 0 ) }
}

/// Adds `data` to the message.
@ sha256_update Sha256 h ( Vec u ) data → v { ( __sha256_absorb h ( __view data ) ) }

@ __sha256_absorb Sha256 h ( Slice u ) data → v {
    : i length ( slice_len [u] data )
    ( __counter_set . h total + ( __counter_get . h total ) length )
    : i head ( __min length & - 0 ( vec_len [u] . h pending ) 63 )
    ( bytes_extend_slice . h pending ( slice_prefix [u] data head ) )
    ? == ( vec_len [u] . h pending ) 64 {
        ( __sha256_compress . h state ( __view . h pending ) )
        ( vec_clear [u] . h pending )
    } {}
    : i tail + head & - length head -64
    ( __sha256_compress . h state ( __slice_range data head tail ) )
    ( bytes_extend_slice . h pending ( __slice_from data tail ) )
}

/// The 32 bytes of the digest, which ends the stream.
@ sha256_final Sha256 h → ( Vec u ) { ( sha256_snapshot h ) }

/// The digest of the message so far. More may be added afterwards.
@ sha256_snapshot Sha256 h → ( Vec u ) {
    : ( Vec u32 ) state ( vec_clone [u32] . h state )
    : ( Vec u ) last ( __final_blocks ( __view . h pending ) ( __counter_get . h total ) 64 T )
    ( __sha256_compress state ( __view last ) )
    ( __state_bytes [u32] state T )
}

// The digest of what `prefix` has seen, followed by `data`. `prefix` is left as it was.
@ __sha256_after Sha256 prefix ( Slice u ) data → ( Vec u ) {
    : _Counter total ( __counter ( __counter_get . prefix total ) )
    : Sha256 h @ Sha256 { ( vec_clone [u32] . prefix state ) ( vec_clone [u] . prefix pending ) total }
    ( __sha256_absorb h data )
    ( sha256_final h )
}

/// The digest of `data`.
///     ( vec_len [u] ( sha256_pure ( vec_new [u] ) ) )  // => 32
@ sha256_pure ( Vec u ) data → ( Vec u ) { ( __sha256_after ( sha256_init ) ( __view data ) ) }

/// The HMAC of `msg`.
@ hmac_sha256_pure ( Vec u ) key ( Vec u ) msg → ( Vec u ) { ( hmac_sha256_mac ( hmac_sha256_key key ) msg ) }

@ __sha256_keyed ( Vec u ) key u pad → Sha256 {
    : Sha256 h ( sha256_init )
    ( sha256_update h ( __hmac_block key 64 pad \ ( Vec u ) long → ( Vec u ) { ( sha256_pure long ) } ) )
    h
}

/// Prepares a key.
@ hmac_sha256_key ( Vec u ) key → HmacSha256 { @ HmacSha256 { ( __sha256_keyed key 0x36 ) ( __sha256_keyed key 0x5c ) } }

/// The HMAC of `msg` under a prepared key.
@ hmac_sha256_mac HmacSha256 k ( Vec u ) msg → ( Vec u ) {
    : ( Vec u ) inner ( __sha256_after . k inner ( __view msg ) )
    ( __sha256_after . k outer ( __view inner ) )
}
