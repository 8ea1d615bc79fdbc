$ `../support/say.nu`

@ grade i score → s {
    ? >= score 90 `A`
    ? >= score 80 `B`
    ? >= score 70 `C`
    `F`
}

@ main → v { ~ n [i | 90 89 70 0] { ( tell ( grade n ) ) } }  // out: A | B | C | F
