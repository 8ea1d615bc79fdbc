$ `../support/say.nu`

: i WIDTH 80
: | Align { Start End }

@ clamp i n i lo = 0 i hi = 255 → i { ? < n lo lo ? > n hi hi n }

@ line s fill = `-` i width = WIDTH f scale = 0.5 b bold = F Align side = End → v {
    ( tell fill ) ( say width ) ( sayf scale ) ( ask bold ) ( say # i side )
}

@ gap i from = 1 i to → i { - to from }

@ main → v {
    ( say ( clamp 300 ) ) ( say ( clamp 300 hi : 99 ) ) ( say ( clamp -5 -2 ) )  // out: 255 | 99 | -2
    ( say ( clamp hi : ( loud 9 ) n : ( loud 20 ) lo : ( loud 1 ) ) )  // out: 9 | 20 | 1 | 9
    : i WIDTH 3
    ( line bold : T )  // out: - | 80 | 0.5 | T | 1
    ( say ( gap to : 5 ) ) ( say ( clamp n : ( clamp n : 7 hi : 6 ) ) )  // out: 4 | 6
}
