$ `../../support/say.nu`

: s VERSION ( pkg_version )

@ main → v { ( tell VERSION ) ( tell ( pkg_version ) ) }  // out: 1.2.3-rc.1 | 1.2.3-rc.1
