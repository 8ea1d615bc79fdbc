$ `../support/say.nu`

& `no_such_library` @ never_called → v
unsafe @ unused → v { ( never_called ) }

@ main → v { ( say 1 ) }  // out: 1
