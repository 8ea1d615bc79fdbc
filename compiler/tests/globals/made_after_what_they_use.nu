$ `../support/say.nu`
$ `stdlib/std/channel.nu`

: ( Channel i ) first ( make_first )
: ( Channel i ) second ( make_second )
: ( Channel i ) third ( make_third )

@ post i n → v { ( chan_send [i] third n ) }

@ make_first → ( Channel i ) { ( post ( loud 1 ) ) ( chan_new [i] ) }

@ make_second → ( Channel i ) { ( say 2 ) ( chan_new [i] ) }

@ make_third → ( Channel i ) { ( say 3 ) ( chan_new [i] ) }

@ main → v { ( say ( chan_len [i] third ) ) }  // out: 3 | 1 | 2 | 1
