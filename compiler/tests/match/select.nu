$ `../support/say.nu`
$ `stdlib/core/string.nu`
$ `stdlib/std/channel.nu`

@ main → v {
    : ( Channel i ) numbers ( chan_new [i] )
    : ( Channel String ) words ( chan_new [String] )
    ( chan_send [String] words ( string_from `word` ) )
    ( chan_send [i] numbers 1 )
    ~ round [i | 0 1 2] {
        ?? {
            [i] numbers → got { ( say . got 1 ) }
            [String] words → got { ?? got { T w → ( tell ( string_data w ) ) F → {} } }
            _ → { ( tell `idle` ) }
        }
    }  // out: 1 | word | idle
    ( chan_close [i] numbers )
    ?? { [i] numbers → got { ?? got { T → {} F → ( tell `closed` ) } } }  // out: closed
}
