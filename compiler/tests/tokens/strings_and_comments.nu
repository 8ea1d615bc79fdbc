$ `../support/say.nu`

@ main → v {
    // A comment may hold a ` or a {.
    ( tell `two
lines` )  // out: two | lines
    ( say ( strlen `// no comment` ) )  // out: 13
    ( tell `é→"%s"` ) ( say ( strlen `é→` ) ) ( say ( strlen `` ) )  // out: é→"%s" | 5 | 0
}
