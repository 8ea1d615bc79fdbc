$ `../../support/owners.nu`

@ same s text → s { text }

@ main → v {
    ( say ( slice_len [u] ( string_bytes ( st ) ) ) )  // out: 2
    ( tell ( same ( same ( string_data ( st ) ) ) ) )  // out: ab
    : s copy ( nurl_str_cat ( string_data ( st ) ) `c` )
    ( tell copy )  // out: abc
    : s joined ? T ( string_data ( st ) ) ``
    ( tell joined )  // out: ab
}
