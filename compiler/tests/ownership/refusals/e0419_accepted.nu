$ `../../support/owners.nu`

raw : Opaque { i handle }
raw @ primitive → i { 7 }
unsafe @ build → Opaque { @ Opaque { ( primitive ) } }

@ consume sink [D xs → v { ( say 0 ) }

@ main → v {
    : *u null # *u 0
    ( ask == null 0 ) ( say . ( build ) handle )  // out: T | 7
    : xs [D | ( dd 1 )]
    ( consume xs ) ( say 2 )  // out: 0 | 1 | 2
}
