// Inputs for programs that compute, and a `see` for each of their fixed types.

$ `stdlib/core/mem.nu`
$ `stdlib/std/atomic.nu`
$ `stdlib/std/floatbits.nu`
$ `common.nu`

// Often small, or beside a power of two.
@ draw → i {
    : i bits >> ( next ) 20
    : i near - & >> bits 8 3 2
    ?? & bits 3 {
        0 → % bits 17
        1 → + << 1 | & >> bits 2 56 7 near
        2 → + << 1 & >> bits 2 63 near
        _ → ^^ ( next ) bits
    }
}

@ draw_float → f {
    ?? & >> ( next ) 40 7 {
        0 → ( bits_to_f64 ( next ) )
        1 → / # f % ( draw ) 2 0.0
        2 → # f ( draw )
        _ → / # f % ( draw ) 4096 7.0
    }
}

// Marks an operand that may make its operation panic.
@ risky [A] A x → A { x }

// The number if an integer of any type can hold it, and else 1.
@ tame f x → f { ? & > x -1.0 < x 128.0 x 1.0 }

% See b { @ see b n → v { ( note # i n ) } }

% See i8 { @ see i8 n → v { ( note # i n ) } }

% See i16 { @ see i16 n → v { ( note # i n ) } }

% See i32 { @ see i32 n → v { ( note # i n ) } }

% See u { @ see u n → v { ( note # i n ) } }

% See u16 { @ see u16 n → v { ( note # i n ) } }

% See u32 { @ see u32 n → v { ( note # i n ) } }

% See u64 { @ see u64 n → v { ( note # i n ) } }

// The bits of a NaN are the processor's choice, or the optimiser's.
% See f { @ see f x → v { ( note ? != x x 1 ( f64_to_bits x ) ) } }

% See f32 { @ see f32 x → v { ( see # f x ) } }

% See v128 { @ see v128 x → v { ( see ( nurl_v128_get64 x 0 ) ) ( see ( nurl_v128_get64 x 1 ) ) } }

% See v256 { @ see v256 x → v { ( see ( nurl_v256_lo128 x ) ) ( see ( nurl_v256_hi128 x ) ) } }

% See v512 { @ see v512 x → v { ( see ( nurl_v512_lo256 x ) ) ( see ( nurl_v512_hi256 x ) ) } }

% See ? i16 { @ see ? i16 o → v { ?? o { T x → ( see x ) F → ( note 0 ) } } }

% See ! f32 u { @ see ! f32 u r → v { ?? r { T x → ( see x ) F e → ( see e ) } } }

@ atomically i first i second → i {
    : Atomic word ( atomic_new first )
    ( note ( atomic_add word second ) )
    ( note ( atomic_max word first ) )
    ( see ( atomic_cas word first second ) )
    ( note ( atomic_sub word 3 ) )
    ? ( coin ) { ( atomic_store word ( atomic_swap word second ) ) } {}
    ( atomic_load word )
}

// Writes two values to raw memory, and reads one back.
unsafe @ through_memory [A] A first A second i which → A {
    : *A cells # *A ( nurl_alloc * 2 Z A )
    = . cells 0 first
    = . cells 1 second
    : A kept ( mem_dup . cells & which 1 )
    ( mem_drop_range [A] cells 0 2 )
    ( nurl_free cells )
    kept
}

unsafe @ overwrite [A] inout A place A value → v {
    : *A pointer ( mem_addr place )
    : *A again # *A # i pointer
    ( see == pointer again )
    ( mem_replace [A] . again 0 value )
}

// A variadic call.
unsafe @ report i8 narrow u16 wide f32 single i word → v {
    ( printf `%d %u %a %ld\n` narrow wide ? == single single single # f32 0.0 word )
}
