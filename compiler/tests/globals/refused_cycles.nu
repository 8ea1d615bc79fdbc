$ `stdlib/std/channel.nu`

: ( Channel i ) own ( make_own )  // error: E0212
: ( Channel i ) hen ( make_hen )  // error: E0212
: ( Channel i ) egg ( make_egg )

@ make_own → ( Channel i ) { : send \ → v { ( chan_send [i] own 1 ) } ( send ) ( chan_new [i] ) }

@ make_hen → ( Channel i ) { ( chan_send [i] egg 1 ) ( chan_new [i] ) }

@ make_egg → ( Channel i ) { ( chan_send [i] hen 1 ) ( chan_new [i] ) }
