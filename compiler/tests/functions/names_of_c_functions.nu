$ `../support/say.nu`

@ open i n → i { + n 1 }

@ read i n → i { + n 2 }

@ write i n → i { + n 3 }

@ exit i n → i { + n 4 }

@ even i n → b { ? n ( odd - n 1 ) T }

@ odd i n → b { ? n ( even - n 1 ) F }

: ~ i stdout 5

@ main → v {
    ( say ( open ( read ( write ( exit stdout ) ) ) ) ) ( ask ( even 7 ) )  // out: 15 | F
    : open \ i n → i { * n 100 }
    ( say ( open 2 ) )  // out: 200
}
