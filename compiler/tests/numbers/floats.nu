$ `../support/say.nu`

@ main → v {
    : f nan / 0.0 0.0
    ( ask == nan nan ) ( ask != nan nan ) ( ask < nan 1.0 ) ( ask >= nan 1.0 )  // out: F | T | F | F
    : f32 tenth 0.1
    ( sayf tenth ) ( ask == tenth 0.1 )  // out: 0.10000000149011612 | F
    : f32 big 16777216.0
    : f32 one 1.0
    ( sayf + big one ) ( sayf + big 1.0 )  // out: 16777216 | 16777217
    ( sayf + 0.1 0.2 ) ( sayf / 1.0 ~ 0.0 )  // out: 0.30000000000000004 | -inf
}
