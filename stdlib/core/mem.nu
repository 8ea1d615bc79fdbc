// Typed raw allocation, and a block of bytes that frees itself.

$ `stdlib/core/vec.nu`

/// Room for `n` uninitialised items, to release with `nurl_free`.
unsafe @ alloc [A] i n → *A { # *A ( __allocate ( alloc_size Z A n ) ) }

/// Room for `n` zeroed items, to release with `nurl_free`.
unsafe @ zalloc [A] i n → *A { # *A ( nurl_zalloc ( alloc_size Z A n ) ) }

/// Stores `x` in `place` and gives the old value.
///     : ~ String name ( string_from `old` )
///     ( mem_replace [String] name ( string_from `new` ) )  // => `old`
///     name  // => `new`
unsafe @ mem_replace [A] inout A place A x → A { ( __exchange place x ) }

/// Raw bytes that are freed when the block is dropped.
: RawBlock { s ptr i size }

unsafe @ RawBlock_drop sink RawBlock b → v { ( __deallocate . b ptr ) }

/// `n` uninitialised bytes.
///     . ( raw_block 24 ) size  // => 24
unsafe @ raw_block i n → RawBlock { @ RawBlock { # s ( __allocate ( alloc_size 1 n ) ) n } }

/// `n` zeroed bytes.
///     : RawBlock block ( raw_block_zero 8 )
///     . ( raw_block_ptr block ) 7  // => 0
unsafe @ raw_block_zero i n → RawBlock { @ RawBlock { # s ( zalloc [u] n ) n } }

/// The address of the bytes, which stays the same when the block moves.
unsafe @ raw_block_ptr RawBlock b → *u { # *u . b ptr }
