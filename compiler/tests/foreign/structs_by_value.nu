$ `../support/say.nu`

: Div { i32 quot i32 rem }
: LongDiv { i quot i rem }
: Complex { f re f im }
: SmallComplex { f32 re f32 im }
: Address { u a u c u d u e }

& `c` @ div i32 a i32 c → Div

& `c` @ ldiv i a i c → LongDiv

& `m` @ cabs Complex z → f

& `m` @ conj Complex z → Complex

& `m` @ conjf SmallComplex z → SmallComplex

& `c` @ inet_ntoa Address address → s
unsafe @ main → v {
    : Div small ( div -17 5 )
    : LongDiv long ( ldiv 50000000003 10 )
    ( say . small quot ) ( say . small rem ) ( say . long quot ) ( say . long rem )  // out: -3 | -2 | 5000000000 | 3
    ( sayf ( cabs @ Complex { 3.0 4.0 } ) ) ( sayf . ( conj @ Complex { 1.0 2.0 } ) im )  // out: 5 | -2
    ( sayf . ( conjf @ SmallComplex { 1.0 0.5 } ) im )  // out: -0.5
    ( tell ( inet_ntoa @ Address { 10 0 200 1 } ) )  // out: 10.0.200.1
}
