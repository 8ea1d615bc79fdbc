$ `../support/say.nu`

@ main → v {
    ( tell `\x41\0\d` )  // out: \x41\0\d
    ( say ( strlen `\n\t\r\\` ) ) ( tell `a\\nb` )  // out: 4 | a\nb
}
