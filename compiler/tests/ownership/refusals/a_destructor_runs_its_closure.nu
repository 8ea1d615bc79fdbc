$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`

: Later { ( @ v ) job }

% Drop Later { @ drop Later later → v { : job . later job ( job ) } }

@ main → v {
    : shared ( rc_new [String] ( st ) )
    : later @ Later { \ → v { ( rc_set [String] shared ( st ) ) } }
    : text ( rc_get [String] shared )
    { : gone later }
    ( len text )  // error: E0405
}
