$ `../support/say.nu`
$ `stdlib/std/channel.nu`

: ( Channel i ) inbox ( make_inbox )

@ make_inbox → ( Channel i ) { ( say 1 ) ( chan_new [i] ) }

@ post i n → v { : ( Channel i ) mine inbox ( chan_send [i] mine n ) }

@ main → v {
    ( say 2 ) ( post 3 ) ( post 4 )
    ( say . ( chan_recv [i] inbox ) 1 ) ( say ( chan_len [i] inbox ) )
}  // out: 1 | 2 | 3 | 1
