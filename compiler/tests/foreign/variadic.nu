$ `../support/say.nu`

& `c` @ snprintf s buf i cap s fmt ... → i32
unsafe @ main → v {
    : s buffer ( nurl_alloc 128 )
    ( snprintf buffer 128 `%d %d %u %ld %s %.2f %d` # i8 -1 # u 255 # u16 65535 -5000000000 `x` # f32 0.25 T )
    ( tell buffer )  // out: -1 255 65535 -5000000000 x 0.25 1
    ( say ( snprintf buffer 128 `%g %g %g %g %g %g %g %g %g %g` 1.0 2.0 3.0 4.0 5.0 6.0 7.0 8.0 9.0 0.5 ) )  // out: 21
    ( tell buffer )  // out: 1 2 3 4 5 6 7 8 9 0.5
    ( say ( snprintf 0 0 `four` ) )  // out: 4
    ( nurl_free buffer )
}
