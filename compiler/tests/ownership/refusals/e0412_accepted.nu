$ `../../support/owners.nu`

: Label { s text }

@ main → v {
    : s text ( nurl_str_int 12 )
    : l @ Label { text }
    : H h @ H { ( string_adopt ( nurl_str_int 345 ) ) 0 }
    ( tell . l text ) ( len . h t )  // out: 12 | 3
}
