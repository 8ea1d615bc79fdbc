$ `../../support/owners.nu`

@ later inout String t ( @ v ) body → v { ( body ) ( len t ) }

@ after inout String t i n → v { ( len t ) }

@ some → ?String { @ ?String { T ( st ) } }

@ stored → v { : ~ o ( some ) = . o 1 { = o @ ?String { F } ( st ) } }  // error: E0405

@ passed → v { : ~ o ( some ) ( after . o 1 { = o @ ?String { F } 1 } ) }  // error: E0405

@ lent → v { : ~ o ( some ) ( later . o 1 \ → v { = o @ ?String { F } } ) }  // error: E0405

@ relay inout ? String o ( @ v ) body → v { ( later . o 1 body ) }

@ relayed → v { : ~ o ( some ) ( relay o \ → v { = o @ ?String { F } } ) }  // error: E0406

@ sound → v { : ~ o ( some ) ( relay o \ → v {} ) = . o 1 ( mem_dup . o 1 ) ( after . o 1 1 ) }
