$ `../../support/owners.nu`

: | Slot { Full String Vacant }

@ empty inout Slot slot → v { = slot Vacant }

@ by_callee → v { : ~ slot @ Slot { Full ( st ) } ?? slot { Full t → { ( empty slot ) ( len t ) } Vacant → {} } }  // error: E0405

@ by_closure → v { : ~ o @ ?String { T ( st ) } : g \ → v { = o @ ?String { F } } ?? o { T t → { ( g ) ( len t ) } F → {} } }  // error: E0405
