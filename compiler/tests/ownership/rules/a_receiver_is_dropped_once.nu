$ `../../support/owners.nu`

: Renamed { D inner }

% Drop Renamed { @ drop Renamed it → v { : other it ( say 0 ) } }

@ main → v { : it @ Renamed { ( dd 1 ) } }  // out: 0 | 1
