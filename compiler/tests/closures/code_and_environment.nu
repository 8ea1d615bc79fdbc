$ `../support/say.nu`

@ second s first i n → i { n }
unsafe @ main → v {
    : i n 5
    : plain \ → i { 1 }
    : capturing \ → i { n }
    ( ask == # *u plain 1 0 ) ( ask == # *u capturing 1 0 ) ( ask == # *u plain 0 0 )  // out: T | F | F
    ( say ( second # *u `text` 1 ) )  // out: 1
}
