// The control block behind Vec and String. It knows elements only by their size.

// A small buffer lies right behind this block, in the same allocation.
// A borrowed buffer has its capacity negated, so that any growth takes the slow path and copies it.
: __Buffer { * u data i length i capacity }

: i __PACKED_BYTES 512

/// The bytes that `n` items of `size` take. Panics on a negative count or overflow.
///     ( alloc_size 8 3 )  // => 24
@ alloc_size i size i n → i {
    ? | < n 0 ( __bits `mul_overflows` size n ) { ( __panic_too_large `allocation too large: # items of # bytes` n size ) } {}
    * size n
}

/// The sum of two counts. Panics on a negative count or overflow.
///     ( alloc_count_add 2 3 )  // => 5
@ alloc_count_add i a i b → i {
    ? < | | a b + a b 0 { ( __panic_too_large `allocation too large: # items and # more` a b ) } {}
    + a b
}

/// The capacity that a Vec of capacity `cap` grows to for `need` items.
///     ( alloc_grow_cap 0 5 )  // => 8
@ alloc_grow_cap i cap i need → i { ( alloc_grow_pow2 cap need 4 ) }

/// Doubles `cap`, or `first` if `cap` is not positive, until `need` fits.
///     ( alloc_grow_pow2 0 20 16 )  // => 32
@ alloc_grow_pow2 i cap i need i first → i {
    : ~ i grown ? > cap 0 cap ( __max first 1 )
    ~ < grown need { = grown ( alloc_count_add grown grown ) }
    grown
}

@ __panic_too_large s template i first i second → v {
    ( nurl_eprintln ( __nurl_message template first second ) )
    ( nurl_panic `allocation size overflow` )
}

inline unsafe @ __buffer_over * u data i length i capacity → *__Buffer {
    : *__Buffer buffer ( __allocate Z __Buffer )
    = . buffer data data
    = . buffer length length
    = . buffer capacity capacity
    buffer
}

inline unsafe @ __buffer_empty → *__Buffer {
    : *__Buffer buffer ( __allocate Z __Buffer )
    // Three plain zeros would turn the allocation into calloc, which misses glibc's thread cache.
    ( __atomic `store` `relaxed` # *i buffer 0 )
    = . buffer length 0
    = . buffer capacity 0
    buffer
}

// An empty buffer of exactly `capacity` elements, which is positive.
inline unsafe @ __buffer_with_capacity i capacity i size → *__Buffer {
    : i bytes ( alloc_size size capacity )
    // Apart, AddressSanitizer also guards the bytes before the first element.
    ? | > bytes __PACKED_BYTES ( __sanitizes `address` ) { ^ ( __buffer_apart bytes capacity ) } {}
    : *__Buffer buffer ( __allocate + Z __Buffer bytes )
    = . buffer data ( __offset buffer Z __Buffer )
    = . buffer length 0
    = . buffer capacity capacity
    buffer
}

inline unsafe @ __buffer_marked i capacity i size → *__Buffer {
    ? <= capacity 0 { ^ ( __buffer_empty ) } {}
    : *__Buffer buffer ( __buffer_with_capacity capacity size )
    ( __buffer_mark buffer capacity 0 size )
    buffer
}

// These three take a size, and not a type, so that each is compiled once for all programs.
unsafe @ __buffer_exactly i capacity i size → *__Buffer { ( __buffer_marked capacity size ) }

unsafe @ __buffer_at_least i count i size → *__Buffer {
    ( __buffer_marked ? > count 0 ( alloc_grow_cap 0 count ) 0 size )
}

unsafe @ __buffer_zeroed i length i size → *__Buffer {
    ? <= length 0 { ^ ( __buffer_empty ) } {}
    : i capacity ( alloc_grow_cap 0 length )
    : *__Buffer buffer ( __buffer_over ( nurl_zalloc ( alloc_size size capacity ) ) length capacity )
    ( __buffer_mark buffer capacity length size )
    buffer
}

unsafe @ __buffer_apart i bytes i capacity → *__Buffer { ( __buffer_over ( __allocate bytes ) 0 capacity ) }

inline unsafe @ __buffer_capacity * __Buffer buffer → i { ( __max . buffer capacity - 0 . buffer capacity ) }

// Whether the elements have an allocation to themselves.
inline unsafe @ __buffer_is_apart * __Buffer buffer → b {
    & > . buffer capacity 0 != # i . buffer data + # i buffer Z __Buffer
}

unsafe @ __buffer_free * __Buffer buffer → v {
    ? ( __buffer_is_apart buffer ) { ( __deallocate . buffer data ) } {}
    ( __deallocate buffer )
}

// Moves the elements to storage for exactly `capacity`, which is at least the length.
unsafe @ __buffer_resize * __Buffer buffer i capacity i size → v {
    : i bytes ( alloc_size size capacity )
    ? ( __buffer_is_apart buffer ) {
        = . buffer data ( nurl_realloc . buffer data bytes )
    } {
        : *u data ( __allocate bytes )
        ( nurl_memcpy data . buffer data * size . buffer length )
        = . buffer data data
    }
    = . buffer capacity capacity
}

unsafe @ __buffer_grow * __Buffer buffer i more i size → v {
    ( __cold )
    : i needed ( alloc_count_add . buffer length more )
    ( __buffer_resize buffer ( alloc_grow_cap ( __buffer_capacity buffer ) needed ) size )
}

// Tells AddressSanitizer that the accessible elements, which ended at `from`, now end at `to`.
inline unsafe @ __buffer_mark * __Buffer buffer i from i to i size → v {
    ? ( __sanitizes `address` ) {
        : *u data . buffer data
        ? > . buffer capacity 0 {
            : *u end ( __offset data * size . buffer capacity )
            ( __c___sanitizer_annotate_contiguous_container data end ( __offset data * size from ) ( __offset data * size to ) )
        } {}
    } {}
}

inline unsafe @ __buffer_set_length * __Buffer buffer i length i size → v {
    ( __buffer_mark buffer . buffer length length size )
    = . buffer length length
}

// Makes room for `more` elements, and marks the spare capacity.
inline unsafe @ __buffer_reserve * __Buffer buffer i more i size → v {
    ? > more - . buffer capacity . buffer length {
        ( __buffer_grow buffer more size )
        ( __buffer_mark buffer . buffer capacity . buffer length size )
    } {}
}

// Adds `count` uninitialised elements, which is positive, and gives the address of the first.
inline unsafe @ __buffer_extend * __Buffer buffer i count i size → *u {
    ( __buffer_reserve buffer count size )
    : i length . buffer length
    ( __buffer_set_length buffer + length count size )
    ( __offset . buffer data * size length )
}

// Where `source` is after room is made for `more` bytes: it may point into the buffer itself.
unsafe @ __buffer_grow_keeping * __Buffer buffer i more * u source → *u {
    ( __cold )
    : i offset - # i source # i . buffer data
    ( __buffer_grow buffer more 1 )
    ? < # u64 offset . buffer length ( __offset . buffer data offset ) source
}

& `c` @ __c___sanitizer_annotate_contiguous_container * u start * u end * u old_middle * u new_middle → v
