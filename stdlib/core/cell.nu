// A buffer of bytes for C structs.

$ `stdlib/core/mem.nu`
$ `stdlib/core/rcbox.nu`

/// Bytes at a fixed address. Copies share them, and the last one frees them.
: Cell { ( Shared RawBlock ) block }

/// The size of a C type by name, such as `pthread_mutex_t`; -1 if it is unknown.
& `c` @ nurl_native_sizeof s name → i

/// `n` bytes; null unless `n` is positive.
///     ( cell_is_null ( cell_new 0 ) )  // => T
@ cell_new i n → Cell { ( cell_zero n ) }

/// `n` zeroed bytes; null unless `n` is positive.
///     ( cell_size ( cell_zero 12 ) )  // => 12
unsafe @ cell_zero i n → Cell { @ Cell { ? > n 0 ( shared_new [RawBlock] ( raw_block_zero n ) ) ( shared_null [RawBlock] ) } }

/// Room for the C type called `name`; null if it is unknown.
///     ( cell_size ( cell_for_native `struct pollfd` ) )  // => 8
@ cell_for_native s name → Cell { ( cell_zero ( nurl_native_sizeof name ) ) }

/// The number of bytes.
unsafe @ cell_size Cell c → i { ? ( cell_is_null c ) 0 . ( shared_ptr [RawBlock] . c block ) size }

/// Whether `c` has no bytes.
@ cell_is_null Cell c → b { == ( shared_addr [RawBlock] . c block ) 0 }

/// The address of the bytes, or null.
unsafe @ cell_ptr Cell c → *u { ? ( cell_is_null c ) # *u 0 # *u . ( shared_ptr [RawBlock] . c block ) ptr }

/// The address of the bytes as a `*A`.
///     : Cell cell ( cell_zero 8 ) ( cell_write_u8 cell 1 1 )
///     . ( cell_ptr_as [i] cell ) 0  // => 256
unsafe @ cell_ptr_as [A] Cell c → *A { # *A ( cell_ptr c ) }

/// A byte; 0 when out of range.
///     ( cell_read_u8 ( cell_zero 2 ) 2 )  // => 0
unsafe @ cell_read_u8 Cell c i off → i { ? < # u64 off ( cell_size c ) # i . ( cell_ptr c ) off 0 }

/// Stores a byte, unless `off` is out of range.
unsafe @ cell_write_u8 Cell c i off i v → v {
    : *u bytes ( cell_ptr c )
    ? < # u64 off ( cell_size c ) { = . bytes off v } {}
}

/// Sets every byte to zero.
///     : Cell cell ( cell_new 2 ) ( cell_write_u8 cell 0 9 ) ( cell_zero_fill cell )
///     ( cell_read_u8 cell 0 )  // => 0
unsafe @ cell_zero_fill Cell c → v { ( nurl_memset ( cell_ptr c ) 0 ( cell_size c ) ) }

/// A separate buffer with the same bytes.
///     : Cell cell ( cell_new 1 ) ( cell_write_u8 cell 0 9 ) : Cell copy ( cell_clone cell ) ( cell_write_u8 cell 0 1 )
///     ( cell_read_u8 copy 0 )  // => 9
unsafe @ cell_clone Cell c → Cell {
    : Cell copy ( cell_zero ( cell_size c ) )
    ( nurl_memcpy ( cell_ptr copy ) ( cell_ptr c ) ( cell_size c ) )
    copy
}

/// Releases `c` early.
@ cell_free sink Cell c → v {}
