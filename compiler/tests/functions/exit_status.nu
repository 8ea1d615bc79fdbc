@ main → i {
    ( nurl_println `only the low byte counts` )  // out: only the low byte counts
    0x100000107  // status: 7
}
