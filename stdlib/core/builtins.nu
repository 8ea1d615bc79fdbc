// What every program can call without an import. Importing this file changes nothing.

// Output and input

/// Prints `text` on standard output.
& `c` @ nurl_print s text → v

/// Prints `text` and a newline. Another thread's output never splits the line.
& `c` @ nurl_println s text → v

/// Prints `text` on standard error, after flushing standard output.
& `c` @ nurl_eprint s text → v

/// Prints `text` and a newline on standard error.
& `c` @ nurl_eprintln s text → v

/// Prints `n` in decimal, with no newline.
& `c` @ nurl_print_int i n → v

/// Prints `n` and a newline.
& `c` @ nurl_println_int i n → v

/// Prints `n` on standard error.
& `c` @ nurl_eprint_int i n → v

/// Prints `n` and a newline on standard error.
& `c` @ nurl_eprintln_int i n → v

/// Writes out what standard output has buffered.
& `c` @ nurl_flush_stdout → v

/// Writes out what standard error has buffered.
& `c` @ nurl_flush_stderr → v

/// Diverts prints into memory. Captures nest.
& `c` @ nurl_print_buf_start → v

/// Ends the innermost capture and gives its text.
///     ( nurl_print_buf_start ) ( nurl_print `a` ) ( nurl_print_int -7 )
///     ( nurl_print_buf_stop )  // => `a-7`
& `c` @ nurl_print_buf_stop → sink s

/// Releases the capture buffer, unless a capture is open.
& `c` @ nurl_print_buf_reset → v

/// The next decimal integer on standard input, after any whitespace; 0 at the end.
& `c` @ nurl_read_int → i

/// The next line of standard input without its newline; empty at the end.
& `c` @ nurl_read_line → sink s

/// The rest of standard input. An I/O error ends the program.
& `c` @ nurl_read_stdin → sink s

/// 1 once a read has met the end of standard input.
& `c` @ nurl_stdin_eof → i

/// C's `puts`.
unsafe @ puts s text → i32 { ( __c_puts ( __chars text ) ) }

// Numbers and text

/// `n` in decimal.
///     ( nurl_str_int -9223372036854775808 )  // => `-9223372036854775808`
& `c` @ nurl_str_int i n → sink s

/// The shortest text that reads back as `x`.
///     ( nurl_str_float 3.0 )  // => `3`
///     ( nurl_str_float 0.00001 )  // => `1e-05`
& `c` @ nurl_str_float f x → sink s
/// The correctly rounded float that starts the `len` bytes at `p`; 0.0 if there is none.
unsafe & `c` @ nurl_fast_atof s p i len → f
/// Also fills two words at `out`: the bytes consumed, and 1 on overflow or underflow.
unsafe & `c` @ nurl_fast_atof_ex s p i len * u out → f
/// C's `strtod`.
unsafe & `c` @ strtod s text s end → f

/// C's `atoll`.
///     ( atoll ` 42abc` )  // => 42
unsafe @ atoll s text → i { ( __c_atoll ( __chars text ) ) }

/// C's `atof`.
///     ( atof `2.5x` )  // => 2.5
unsafe @ atof s text → f { ( __c_atof ( __chars text ) ) }

/// 1 if `x` is not a number.
///     ( nurl_is_nan / 0.0 0.0 )  // => 1
@ nurl_is_nan f x → i { # i != x x }

/// 1 if `x` is infinite.
///     ( nurl_is_inf / -1.0 0.0 )  // => 1
@ nurl_is_inf f x → i { # i == << ( __reinterpret [i] x ) 1 0xffe0000000000000 }

// C strings and bytes. A null `s` reads as empty.

/// A copy of `src`; null for null.
& `c` @ nurl_strdup s src → sink s
/// A NUL-terminated copy of the `n` bytes at `src`.
unsafe & `c` @ nurl_strdup_n s src i n → sink s
/// C's `memcmp`.
unsafe & `c` @ memcmp s a s b i n → i32
/// C's `memcpy`.
unsafe & `c` @ memcpy s dst s src i n → s
/// C's `memmem`.
unsafe & `c` @ memmem s hay i hlen s needle i nlen → s

/// The number of bytes before the NUL.
///     ( strlen `häj` )  // => 4
unsafe @ strlen s text → i { ( __c_strlen ( __chars text ) ) }

/// The length, but at most `maxlen`.
///     ( strnlen `abc` 2 )  // => 2
unsafe @ strnlen s text i maxlen → i { ( __c_strnlen ( __chars text ) maxlen ) }

/// Negative, zero or positive as `a` sorts before, with or after `b`.
///     < ( strcmp `a` `b` ) 0  // => T
unsafe @ strcmp s a s b → i32 { ( __c_strcmp ( __chars a ) ( __chars b ) ) }

/// `strcmp` of the first `n` bytes.
///     == ( strncmp `abc` `abd` 2 ) 0  // => T
unsafe @ strncmp s a s b i n → i32 { ( __c_strncmp ( __chars a ) ( __chars b ) n ) }

/// The rest of `hay` from the first `needle`, or null.
///     ( strstr `a=b` `=` )  // => `=b`
unsafe @ strstr s hay s needle → s { ( __view_of hay # s ( __c_strstr ( __chars hay ) ( __chars needle ) ) ) }

/// A copy of `text`.
///     ( strdup `abc` )  // => `abc`
unsafe @ strdup s text → s { ( nurl_strdup ( __chars text ) ) }

/// The offset of the first of three bytes, or `len`.
///     ( nurl_scan_byte3 `a line of more than sixteen bytes, b` 36 44 10 13 )  // => 33
raw @ nurl_scan_byte3 s p i len i b0 i b1 i b2 → i {
    : *u bytes p
    : ~ i at 0
    ~ <= + at 16 len {
        : v128 block ( __load_block bytes at )
        : v128 found ( __lanes `or` 8 ( __bytes_equal block b0 ) ( __bytes_equal block b1 ) )
        : u64 hits ( __lane_mask ( __lanes `or` 8 found ( __bytes_equal block b2 ) ) )
        ? != hits 0 { ^ + at # i ( __bits `ctz` hits ) } {}
        = at + at 16
    }
    ~ & < at len & != . bytes at # u b0 & != . bytes at # u b1 != . bytes at # u b2 { = at + at 1 }
    at
}

/// The offset of `needle` in `hay`, or -1. An empty needle is at 0.
///     ( nurl_byte_substr `abcd` 4 `cd` 2 )  // => 2
raw @ nurl_byte_substr s hay i hlen s needle i nlen → i {
    ? <= nlen 0 { ^ 0 } {}
    ? < hlen nlen { ^ -1 } {}
    : *u found ( memmem hay hlen needle nlen )
    ? == found 0 -1 - # i found # i hay
}

/// How many of the `len` bytes at `p` equal `target`.
///     ( nurl_count_byte `banana` 6 97 )  // => 3
raw @ nurl_count_byte s p i len i target → i {
    : *u bytes p
    : ~ i count 0
    : ~ i at 0
    ~ < at len {
        = count + count # i == . bytes at # u target
        = at + at 1
    }
    count
}

// Raw memory. Running out of it aborts the program.

/// C's `malloc`.
unsafe & `c` @ malloc i bytes → s
/// C's `free`.
unsafe & `c` @ free s ptr → v

/// An uninitialised block, to release with `nurl_free`.
raw @ nurl_alloc i bytes → s { # s ( __allocate bytes ) }

/// The same as `nurl_alloc`.
raw @ nurl_malloc i bytes → s { # s ( __allocate bytes ) }

/// A zeroed block.
raw @ nurl_zalloc i bytes → s { # s ( __obtained ( __c_calloc 1 bytes ) bytes ) }

/// Resizes a block, which may move.
raw @ nurl_realloc s ptr i bytes → s {
    ? == ptr 0 { ^ # s ( __allocate bytes ) } {}
    : *u block ( __c_realloc ptr ? == bytes 0 1 bytes )
    ? == block 0 { ( __abort_out_of_memory bytes ) } {}
    # s block
}

/// Releases a block from `nurl_alloc` or `malloc`. Null is ignored.
raw @ nurl_free sink s ptr → v { ( __deallocate # *u ptr ) }

/// Copies `n` bytes between ranges that do not overlap.
raw @ nurl_memcpy s dst s src i n → v { ? > n 0 { ( memcpy dst src n ) } {} }

/// Copies `n` bytes; the ranges may overlap.
raw @ nurl_memmove s dst s src i n → v { ? > n 0 { ( __c_memmove dst src n ) } {} }

/// Sets `n` bytes to `byte`.
raw @ nurl_memset s dst i byte i n → v { ? > n 0 { ( __c_memset dst byte n ) } {} }

/// The 8-byte word number `index` at `base`; 0 for a null `base`.
raw @ nurl_peek s base i index → i { ? == base 0 0 . # *i base index }

/// Stores the 8-byte word number `index` at `base`.
raw @ nurl_poke s base i index i value → v {
    : *i words base
    = . words index value
}

/// Releases a closure's environment. Null is ignored.
raw @ nurl_closure_drop * u env → v {
    : ( @ v ) closure ( __closure [( @ v )] # *u 0 env )
    ( mem_take closure )
}

/// Copies a closure's environment. Null gives null.
raw @ nurl_closure_clone in * u env → *u {
    : ( @ v ) copy ( mem_dup ( __closure [( @ v )] # *u 0 env ) )
    : *u copied # *u copy 1
    ( mem_forget copy )
    copied
}

// The process and its files

/// Flushes the output and ends the process.
& `c` @ nurl_exit i code → v

/// The number of arguments, the program's path included.
& `c` @ nurl_argc → i

/// A copy of an argument; empty when out of range.
///     ( nurl_argv -1 )  // => ``
& `c` @ nurl_argv i idx → sink s

/// The version of the toolchain that built the program.
& `c` @ nurl_version → s

/// A file's contents. A file that cannot be read ends the program.
& `c` @ nurl_read_file in s path → sink s

/// Opens a directory for `nurl_dir_list_next`; 0 on failure.
& `c` @ nurl_dir_list_open in s path → i
/// The next name other than `.` and `..`; null at the end.
unsafe & `c` @ nurl_dir_list_next i handle → sink s
/// Closes a directory.
unsafe & `c` @ nurl_dir_list_close i handle → v
/// C's `realpath`.
unsafe & `c` @ realpath s path s resolved → s
/// C's `printf`.
unsafe & `c` @ printf s format ... → i32
/// C's `fopen`.
unsafe & `c` @ fopen in s path in s mode → s
/// C's `fclose`.
unsafe & `c` @ fclose s handle → i32
/// C's `feof`.
unsafe & `c` @ feof s handle → i32
/// C's `fputs`.
unsafe & `c` @ fputs s text s handle → i32
/// C's `fputc`.
unsafe & `c` @ fputc i32 ch s handle → i32
/// C's `fread`.
unsafe & `c` @ fread s buf i size i count s handle → i
/// C's `fwrite`.
unsafe & `c` @ fwrite s buf i size i count s handle → i
/// C's `fseek`.
unsafe & `c` @ fseek s handle i offset i32 whence → i32
/// C's `ftell`.
unsafe & `c` @ ftell s handle → i
/// Makes SIGINT and SIGTERM shut down the listening socket whose descriptor is `mode`.
unsafe & `c` @ nurl_signal_install_shutdown i mode → v

/// Shuts that socket down now, which ends its accept loop.
& `c` @ nurl_signal_trigger_shutdown → v

/// 1 on an x86-64 CPU with AVX2, BMI2 and FMA.
& `c` @ nurl_cpu_x86_v3 → i32

/// The same as `nurl_argc`.
@ nurl_argv_count → i { ( nurl_argc ) }

/// The same as `nurl_argv`.
@ nurl_argv_get i idx → s { ( nurl_argv idx ) }

/// An environment variable's value, or null.
///     == ( getenv `no such variable` ) 0  // => T
unsafe @ getenv in s name → s { # s ( __c_getenv ( __chars name ) ) }

/// C's `access`.
///     == ( access `/` 0 ) 0  // => T
unsafe @ access in s path i32 mode → i32 { ( __c_access ( __chars path ) mode ) }

// Panics

: i __RECOVER_DEPTH 1
: i __PENDING_MESSAGE 2
: i __LAST_MESSAGE 3

/// Unwinds to the nearest `recover`, or reports `msg` and aborts.
unsafe @ nurl_panic s msg → v {
    ? ( __unwinds ) {
        : *i words ( __thread_words )
        ? > . words __RECOVER_DEPTH 0 {
            // A destructor that panics during unwinding does not replace the first message.
            ? == . words __PENDING_MESSAGE 0 { = . words __PENDING_MESSAGE # i ( __c_strdup ( __chars msg ) ) } {}
            ( __unwind )
        } {}
    } {}
    ( __abort msg )
}

/// The message of the last panic that this thread or fiber recovered from; empty before any.
unsafe @ nurl_panic_last_msg → s { ( mem_dup # s ( __chars # s ( __last_message ) ) ) }

/// Runs the closure with these two pointers: 1 if it panicked, else 0.
raw @ nurl_recover s fn_ptr s env_ptr → i { # i ( __recovers ( __closure [( @ v )] # *u fn_ptr # *u env_ptr ) ) }

unsafe @ __recovers ( @ v ) body → b {
    : i outer_message ( __recovery_start )
    : b panicked ( __catch body )
    ( __recovery_end outer_message panicked )
    panicked
}

// From here a panic unwinds. Gives the message of one that is already under way.
unsafe @ __recovery_start → i {
    : *i words ( __thread_words )
    : i outer_message . words __PENDING_MESSAGE
    = . words __PENDING_MESSAGE 0
    = . words __RECOVER_DEPTH + . words __RECOVER_DEPTH 1
    outer_message
}

unsafe @ __recovery_end i outer_message b panicked → v {
    : *i words ( __thread_words )
    = . words __RECOVER_DEPTH - . words __RECOVER_DEPTH 1
    ? panicked { ( __set_last_message . words __PENDING_MESSAGE ) } {}
    = . words __PENDING_MESSAGE outer_message
}

unsafe @ __last_message → *u { # *u . ( __thread_words ) __LAST_MESSAGE }

unsafe @ __set_last_message i message → v {
    : *i words ( __thread_words )
    ( free # s . words __LAST_MESSAGE )
    = . words __LAST_MESSAGE message
}

// Panics with `template`, whose two `#` stand for the numbers.
@ __panic_with s template i first i second → v { ( nurl_panic ( __nurl_message template first second ) ) }

@ __panic_slice_index i index i length → v {
    ( __panic_with `index out of bounds: the index is # but the slice length is #` index length )
}

@ __abort s message → v { ( __nurl_abort message ) }

@ __abort_out_of_memory i bytes → v { ( __nurl_out_of_memory bytes ) }

// Bits and wide arithmetic

/// The number of trailing zero bits; 64 for 0.
///     ( nurl_ctz 40 )  // => 3
inline @ nurl_ctz u64 x → u64 { ( __bits `ctz` x ) }

/// The number of leading zero bits; 64 for 0.
///     ( nurl_clz 0 )  // => 64
inline @ nurl_clz u64 x → u64 { ( __bits `clz` x ) }

/// The number of set bits.
///     ( nurl_popcnt 0xff01 )  // => 9
inline @ nurl_popcnt u64 x → u64 { ( __bits `popcnt` x ) }

/// The low four bytes, reversed.
///     ( nurl_bswap32 0x01000000 )  // => 1
inline @ nurl_bswap32 u64 x → u64 { # u64 ( __bits `bswap` # u32 x ) }

/// The eight bytes, reversed.
///     ( nurl_bswap64 0x0100000000000000 )  // => 1
inline @ nurl_bswap64 u64 x → u64 { ( __bits `bswap` x ) }

/// The low 32 bits, rotated left.
///     ( nurl_rotl32 0x80000001 1 )  // => 3
inline @ nurl_rotl32 u64 x u64 n → u64 { # u64 ( __bits `rotl` # u32 x # u32 n ) }

/// The low 32 bits, rotated right.
///     ( nurl_rotr32 1 31 )  // => 2
inline @ nurl_rotr32 u64 x u64 n → u64 { # u64 ( __bits `rotr` # u32 x # u32 n ) }

/// `x` rotated left.
///     ( nurl_rotl64 0x8000000000000001 1 )  // => 3
inline @ nurl_rotl64 u64 x u64 n → u64 { ( __bits `rotl` x n ) }

/// `x` rotated right.
///     ( nurl_rotr64 1 63 )  // => 2
inline @ nurl_rotr64 u64 x u64 n → u64 { ( __bits `rotr` x n ) }

/// The high word of the unsigned product.
///     ( nurl_umulhi -1 4 )  // => 3
inline @ nurl_umulhi u64 a u64 b → u64 { ( __bits `mulhi` a b ) }

/// The high word of the signed product.
///     ( nurl_smulhi -1 4 )  // => -1
inline @ nurl_smulhi i a i b → i { ( __bits `mulhi` a b ) }

/// The low word of `a + b + c`.
///     ( nurl_addc_lo -1 2 1 )  // => 2
inline @ nurl_addc_lo u64 a u64 b u64 c → u64 { + + a b c }

/// The carry of `a + b + c`.
///     ( nurl_addc_hi -1 0 1 )  // => 1
inline @ nurl_addc_hi u64 a u64 b u64 c → u64 {
    + # u64 ( __bits `add_overflows` a b ) # u64 ( __bits `add_overflows` + a b c )
}

/// The low word of `a - b - c`.
///     ( nurl_subb_lo 5 2 1 )  // => 2
inline @ nurl_subb_lo u64 a u64 b u64 c → u64 { - - a b c }

/// The borrow of `a - b - c`.
///     ( nurl_subb_hi 2 2 1 )  // => 1
inline @ nurl_subb_hi u64 a u64 b u64 c → u64 { + # u64 < a b # u64 < - a b c }

/// The low word of `a * b + c + d`.
///     ( nurl_mac_lo 2 3 4 5 )  // => 15
inline @ nurl_mac_lo u64 a u64 b u64 c u64 d → u64 { + + * a b c d }

/// The high word of `a * b + c + d`.
///     ( nurl_mac_hi -1 -1 -1 -1 )  // => 18446744073709551615
inline @ nurl_mac_hi u64 a u64 b u64 c u64 d → u64 { + ( nurl_umulhi a b ) ( nurl_addc_hi * a b c d ) }

/// Adds the `n` limbs at `ap`, times `b`, to those at `rp`, and gives the word above them.
unsafe @ nurl_mac_row * i rp * i ap i n u64 b → u64 {
    : ~ u64 carry 0
    : ~ i k 0
    ~ < k n {
        : u64 limb . ap k
        : u64 sum . rp k
        = . rp k ( nurl_mac_lo limb b sum carry )
        = carry ( nurl_mac_hi limb b sum carry )
        = k + k 1
    }
    carry
}

/// Always F: the AES primitives are not implemented.
@ nurl_cpu_has_aes → b { F }

/// Always F: the 256-bit AES primitives are not implemented.
@ nurl_cpu_has_vaes → b { F }

/// Always F: the 512-bit AES primitives are not implemented.
@ nurl_cpu_has_vaes512 → b { F }

/// Always F: the SHA primitives are not implemented.
@ nurl_cpu_has_sha → b { F }

/// Always F: the 52-bit multiply primitives are not implemented.
@ nurl_cpu_has_ifma → b { F }

/// Always F: `nurl_mac_row` has one carry chain.
@ nurl_cpu_has_adx → b { F }

// What the compiler and the rest of the library build on

// A function for `__thread_end` to call, which `std/rc` sets once a thread has candidates to collect.
: i __END_HOOK 4

unsafe @ __program_start i32 argc * * u argv → v {
    ( __nurl_start argc argv )
    ? ( __program_names `nurl_alloc_count` ) { ( __nurl_start_counting ) } {}
}

@ __program_end → v {
    ( __thread_end )
    ? ( __sanitizes `address` ) { ( __nurl_wipe_stack ) } {}
}

// Releases what a thread or fiber keeps in its thread words.
unsafe @ __thread_end → v {
    ? ( __program_names `rc_collect` ) {
        : i hook . ( __thread_words ) __END_HOOK
        ? != hook 0 { ( __nurl_call hook ) } {}
    } {}
    ? ( __unwinds ) { ( __set_last_message 0 ) } {}
}

inline unsafe @ __allocate i bytes → *u { ( __obtained ( malloc bytes ) bytes ) }

inline unsafe @ __obtained * u block i bytes → *u {
    ? == block 0 { ( __abort_out_of_memory bytes ) } {}
    ? ( __program_names `nurl_alloc_count` ) { ( __nurl_count_obtained ) } {}
    block
}

inline unsafe @ __deallocate * u block → v {
    ? ( __program_names `nurl_free_count` ) { ? != block 0 { ( __nurl_count_released ) } {} } {}
    ( free block )
}

// The bytes of `text`, never null.
inline unsafe @ __chars s text → *u { ? == text 0 # *u `` # *u text }

inline unsafe @ __offset * u base i bytes → *u { # *u + # i base bytes }

inline unsafe @ __address_of [A] inout A place → *u { # *u ( mem_addr place ) }

inline unsafe @ __load_block * u bytes i at → v128 { . # *v128 ( __offset bytes at ) 0 }

inline @ __bytes_equal v128 block i byte → v128 { ( __lanes `eq` 8 block ( __splat [v128] 8 byte ) ) }

inline @ __lower_block v128 block → v128 {
    : v128 is_upper ( __lanes `ult` 8 ( __lanes `sub` 8 block ( __splat [v128] 8 65 ) ) ( __splat [v128] 8 26 ) )
    ( __lanes `or` 8 block ( __lanes `and` 8 is_upper ( __splat [v128] 8 32 ) ) )
}

// A use of a borrow, so that the checker refuses a caller whose closure has ended it.
inline @ __still_lent [A] A borrow → v {}

inline @ __min i a i b → i { ? < b a b a }

inline @ __max i a i b → i { ? > b a b a }

inline @ __clamp i x i low i high → i { ( __max ( __min x high ) low ) }

& `c` @ __nurl_start i32 argc * * u argv → v

& `c` @ __nurl_abort s message → v

& `c` @ __nurl_out_of_memory i bytes → v

& `c` @ __nurl_message s template i first i second → sink s

& `c` @ __nurl_call i function → v

& `c` @ __nurl_start_counting → v

& `c` @ __nurl_wipe_stack → v

& `c` @ __nurl_count_obtained → v

& `c` @ __nurl_count_released → v

& `c` @ __c_access * u path i32 mode → i32

& `c` @ __c_atof * u text → f

& `c` @ __c_atoll * u text → i

& `c` @ __c_calloc i count i size → *u

& `c` @ __c_getenv * u name → *u

& `c` @ __c_memchr * u bytes i32 byte i count → *u

& `c` @ __c_memmove * u to * u from i count → *u

& `c` @ __c_memset * u to i32 byte i count → *u

& `c` @ __c_puts * u text → i32

& `c` @ __c_realloc * u block i size → *u

& `c` @ __c_strcmp * u a * u b → i32

& `c` @ __c_strdup * u text → *u

& `c` @ __c_strlen * u text → i

& `c` @ __c_strncmp * u a * u b i count → i32

& `c` @ __c_strnlen * u text i limit → i

& `c` @ __c_strstr * u hay * u needle → *u
