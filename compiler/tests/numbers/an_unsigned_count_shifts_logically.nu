$ `../support/say.nu`

@ main → v {
    : i minus -8
    : u64 wide 60
    : u narrow 60
    : i8 signed 60
    ( say >> minus wide ) ( say >> minus narrow ) ( say >> minus signed )  // out: 15 | 15 | -1
}
