$ `../support/owners.nu`

@ peek ? String o → v { ?? o { T t ? { ; { ( len t ) } F } → {} _ → {} } }  // error: E0405
