$ `../support/say.nu`

: Padded { u a i wide u16 c }
: Tight { u a u16 c u32 d }
: Nested { u a Tight inner b flag }
: | Plain { One Other }
: | Wide { Little u Three i f s }

% Any [X] { @ any X self → v }

@ main → v {
    ( say Z u ) ( say Z i16 ) ( say Z f32 ) ( say Z b ) ( say Z v ) ( say Z s )  // out: 1 | 2 | 4 | 1 | 0 | 8
    ( say Z Padded ) ( say Z Tight ) ( say Z Nested )  // out: 24 | 8 | 16
    ( say Z ? u ) ( say Z ? i ) ( say Z ?? i32 ) ( say Z ! i i ) ( say Z ! v u )  // out: 2 | 16 | 12 | 24 | 3
    ( say Z [u ) ( say Z ( @ v ) ) ( say Z % Any )  // out: 16 | 16 | 16
    ( say Z Plain ) ( say Z Wide )  // out: 8 | 32
    ( say Z v128 ) ( say Z v256 ) ( say Z v512 )  // out: 16 | 32 | 64
}
