$ `../support/say.nu`

& `m` @ ldexp f mant i32 power → f

& `libm` @ powf f32 x f32 y → f32

& `m` @ frexp f x inout i32 power → f

& `c` @ abs i32 n → i32

& `c` @ abs i32 → i32

& `c` @ htons u16 n → u16

& `c` @ malloc i bytes → *v

& `c` @ strndup in s text i n → sink s
unsafe @ main → v {
    ( sayf ( ldexp 1.5 4 ) ) ( sayf ( powf 2.0 -1.0 ) ) ( say ( abs -7 ) )  // out: 24 | 0.5 | 7
    : ~ i32 power 0
    ( sayf ( frexp 48.0 power ) ) ( say power ) ( say ( htons 0x00ff ) )  // out: 0.75 | 6 | 65280
    ( free ( malloc 8 ) )
    : s copy ( strndup `abcdef` 3 )
    ( tell copy )  // out: abc
}
