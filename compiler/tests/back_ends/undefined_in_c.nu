// What C leaves undefined, or warns of, is plain NURL.
$ `../support/say.nu`

: Nothing {}
: Wide { u tag v256 lanes u last }
: | Odd { Empty Nothing u Pair f32 b }

: ~ f ratio 0.5

@ product u16 a u16 c → u16 { * a c }

@ shifted i32 n i32 by → i32 { << n by }

@ sum i a i c → i { + a c }

@ yes b holds → i { # i holds }

@ none_of Nothing nothing i n → Nothing { nothing }

@ done b works → !v v { ? works @ !v v { T } @ !v v { F } }

@ widened Wide wide → Wide { @ Wide { . wide last ( nurl_v256_add32 . wide lanes . wide lanes ) . wide tag } }

unsafe @ unaligned → i {
    : *u bytes ( nurl_zalloc 16 )
    : *i word # *i + # i bytes 1
    = . word 0 0x4000000000000000
    : i as_float # i . # *f word 0
    : i byte # i . bytes 8
    ( nurl_free bytes )
    + as_float byte
}

@ main → v {
    ( say # i ( product 65535 65535 ) )  // out: 1
    ( say # i ( shifted -1 31 ) )  // out: -2147483648
    ( say ( sum 0x7fffffffffffffff 1 ) )  // out: -9223372036854775808
    : u byte ( nurl_argc )
    : u64 word ( nurl_argc )
    ( say + ( yes >= word 0 ) + ( yes <= byte 255 ) + ( yes < byte 0 ) ( yes == byte byte ) )  // out: 3
    ( say + ( yes == & word 2 1 ) ( yes == `a` 0 ) )  // out: 0
    ( say ^^ 2 8 )  // out: 10
    = ratio * ratio 3.0
    ( nurl_println ( nurl_str_float % ratio 1.0 ) )  // out: 0.5
    : ~ i same 4
    = same same
    : Nothing nothing ( none_of @ Nothing {} same )
    ?? @ Odd { Empty nothing 7 } { Empty _ n → ( say # i n ) _ → {} }  // out: 7
    ?? ( done F ) { T → ( say 1 ) F → ( say 0 ) }  // out: 0
    ( say Z Wide )  // out: 96
    : Wide wide ( widened @ Wide { 1 ( nurl_v256_bcast32 3 ) 2 } )
    ( say + # i . wide tag # i >> ( nurl_v256_get64 . wide lanes 3 ) 32 )  // out: 8
    ( say ( unaligned ) )  // out: 66
}
