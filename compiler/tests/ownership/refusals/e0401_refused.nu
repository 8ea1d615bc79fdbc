$ `../../support/owners.nu`

@ sometimes D d b now → v { ? now { ( zap d ) } {} }

@ late D d → v { ( later d ) }

@ later D d → v { ? F { ( late d ) } { ( zap d ) } }

@ inferred → v { : D x ( dd 1 ) ( sometimes x F ) ( see x ) }  // error: E0401

@ through_recursion → v { : D x ( dd 1 ) ( late x ) ( see x ) }  // error: E0401

@ after_continue → v { : D x ( dd 1 ) ~ n [i | 1 2] { ? n { ( zap x ) continue } {} } }  // error: E0401

@ through_cursor → v { : D x ( dd 1 ) : ~ D y x ( zap y ) ( see x ) }  // error: E0401

@ bound_join b p → v { : D x ( dd 1 ) : D y ? p x ( dd 2 ) ( see x ) }  // error: E0401

@ second_run → v { : D x ( dd 1 ) : g \ → v { ( zap x ) } ( g ) ( g ) }  // error: E0401

@ in_a_defer → v { : D x ( dd 1 ) ; { ( see x ) } ( zap x ) }  // error: E0401

@ fallen_guard ? D o → v { : D x ( dd 1 ) ?? o { T ? { ( zap x ) F } → {} _ → ( see x ) } }  // error: E0401
