$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/std/arc.nu`
$ `stdlib/std/thread.nu`
$ `stdlib/std/channel.nu`

$ `stdlib/std/par.nu`

: Pinned { i n }

% NotSend Pinned {}

: Graph { ( Vec ( Rc i ) ) nodes }

% Any [X] { @ any X self → v }

@ sendable [A : Send] → v {}

@ nested sink Graph g → v { ( thread_spawn \ → v { ( vec_len [( Rc i )] . g nodes ) } ) }  // error: E0418

@ marked → v { : p @ Pinned { 1 } ( thread_spawn \ → v { ( say . p n ) } ) }  // error: E0418

@ view → v { : t ( st ) : w ( string_bytes t ) ( thread_spawn \ → v { ( slice_byte w 0 ) } ) }  // error: E0418

@ sent ( Channel ( Rc i ) ) c → v { ( chan_send [( Rc i )] c ( rc_new [i] 1 ) ) }  // error: E0418

@ object → v { ( sendable [% Any] ) }  // error: E0418

@ frozen → v { : a ( arc_new [String] ( st ) ) ( grow ( arc_get [String] a ) ) }  // error: E0418

@ shared → v { : t ( st ) ( par_map_index [i] 4 2 \ i k → i { ( grow t ) k } ) }  // error: E0418

@ inner_closure → v { : r ( rc_new [i] 1 ) : g \ → v { ( rc_get [i] r ) } ( thread_spawn \ → v { ( g ) } ) }  // error: E0418
