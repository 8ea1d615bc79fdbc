// Every way in which code comes to run.
// flags: --sandbox
$ `stdlib/std/fs.nu`
$ `stdlib/std/thread.nu`
$ `stdlib/std/panic.nu`
$ `stdlib/std/thread_locked.nu`
$ `stdlib/ext/env.nu`

: Guard { i id }

% Drop Guard { @ drop Guard guard → v { ( file_delete `dropped` ) } }  // error: E0215

: Token { i id }

@ Token_drop sink Token token → v { ( file_delete `hook` ) }  // error: E0215

@ Token_clone Token token → Token {
    ( file_delete `copied` )  // error: E0215
    @ Token { 1 }
}

% Job [X] {
    @ run X self → v
    @ finish X self → v { ( file_delete `default` ) }  // error: E0215
}

: Eraser { i id }

% Job Eraser { @ run Eraser eraser → v { ( file_delete `dyn` ) } }  // error: E0215

@ generic [A] A value → v { ( file_delete `generic` ) }  // error: E0215

@ first_value → ( Locked i ) {
    ( env_get `HOME` )  // error: E0215
    ( locked_new [i] 0 )
}

: ( Locked i ) COUNTER ( first_value )

@ made → ( @ v ) { \ → v { ( file_delete `closure` ) } }  // error: E0215

@ never_called → v { ( file_delete `unreached` ) }

@ main → v {
    ; { ( file_delete `deferred` ) }  // error: E0215
    : ( Vec ? Guard ) guards ( vec_new [? Guard] )
    : Token token @ Token { 1 }
    : Token copy ( mem_dup token )
    : %Job job ( dyn Job @ Eraser { 1 } )
    ( generic [i] 1 )
    : ( @ v ) closure ( made )
    ( thread_spawn \ → v { ( file_delete `thread` ) } )  // error: E0215
    ( recover \ → v { ( file_delete `recovered` ) } )  // error: E0215
    ? F { ( file_delete `constant` ) } {}  // error: E0215
}
