$ `../../support/owners.nu`

% Store [X] { @ store X self sink D d → v }

% Store i { @ store i n sink D d → v { ( zap d ) ( say 0 ) } }

% Store u { @ store u n sink D d → v { ( say 0 ) } }

@ main → v { ( store ( dyn Store 1 ) ( dd 1 ) ) ( store ( dyn Store # u 1 ) ( dd 2 ) ) }  // out: 1 | 0 | 0 | 2
