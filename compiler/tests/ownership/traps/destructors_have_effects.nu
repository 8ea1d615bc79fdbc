$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`

: Resetter { ( Rc String ) shared }

% Drop Resetter { @ drop Resetter it → v { ( rc_set [String] . it shared ( st ) ) } }

@ main → v {
    : shared ( rc_new [String] ( st ) )
    : resetter @ Resetter { ( rc_clone [String] shared ) }
    : t ( rc_get [String] shared )
    { : last resetter }
    ( len t )  // error: E0405
}
