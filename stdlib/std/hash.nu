// Digests in one call.

$ `stdlib/core/mem.nu`
$ `stdlib/std/hash_md5.nu`
$ `stdlib/std/hash_sha1.nu`
$ `stdlib/std/hash_sha256.nu`
$ `stdlib/std/hash_sha512.nu`

/// SHA-256 of text, in hexadecimal.
///     ( sha256_hex `` )  // => `e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855`
@ sha256_hex s str → String { ( bytes_to_hex ( __sha256_after ( sha256_init ) ( slice_of_str str ) ) ) }

/// HMAC-SHA-256 of text, in hexadecimal.
///     ( hmac_sha256_hex `key` `text` )  // => `6afa9046a9579cad143a384c1b564b9a250d27d6f6a63f9f20bf3a7594c9e2c6`
@ hmac_sha256_hex s key s msg → String { ( bytes_to_hex ( hmac_sha256_pure ( bytes_from_str key ) ( bytes_from_str msg ) ) ) }

/// SHA-1 of `data`.
@ sha1_bytes ( Vec u ) data → ( Vec u ) { ( sha1_pure data ) }

/// SHA-1 of `data`, in hexadecimal.
///     ( sha1_hex ( bytes_from_str `abc` ) )  // => `a9993e364706816aba3e25717850c26c9cd0d89d`
@ sha1_hex ( Vec u ) data → String { ( bytes_to_hex ( sha1_bytes data ) ) }

/// SHA-512 of `data`.
@ sha512_bytes ( Vec u ) data → ( Vec u ) { ( sha512_pure data ) }

/// SHA-512 of `data`, in hexadecimal.
///     ( string_substr ( sha512_hex ( bytes_from_str `abc` ) ) 0 32 )  // => `ddaf35a193617abacc417349ae204131`
@ sha512_hex ( Vec u ) data → String { ( bytes_to_hex ( sha512_bytes data ) ) }

/// MD5 of `data`.
@ md5_bytes ( Vec u ) data → ( Vec u ) { ( md5_pure data ) }

/// MD5 of `data`, in hexadecimal.
///     ( md5_hex ( bytes_from_str `abc` ) )  // => `900150983cd24fb0d6963f7d28e17f72`
@ md5_hex ( Vec u ) data → String { ( bytes_to_hex ( md5_bytes data ) ) }

/// HMAC-SHA-512 of `msg`.
@ hmac_sha512_bytes ( Vec u ) key ( Vec u ) msg → ( Vec u ) { ( hmac_sha512_pure key msg ) }

/// HMAC-SHA-512 of `msg`, in hexadecimal.
///     ( string_substr ( hmac_sha512_hex ( bytes_from_str `key` ) ( bytes_from_str `text` ) ) 0 32 )  // => `b585312acdd38ec13f13bb4cba35a754`
@ hmac_sha512_hex ( Vec u ) key ( Vec u ) msg → String { ( bytes_to_hex ( hmac_sha512_bytes key msg ) ) }
