$ `../../support/owners.nu`

: Holder { D it }

% Any [X] { @ any X self → v }

@ duplicated D d → v { ( mem_dup d ) }  // error: E0409

@ field_stored → v { : h @ Holder { ( dd 1 ) } : g @ Holder { . h it } }  // error: E0409

@ object ( Vec % Any ) xs → v { ( vec_push [% Any] xs ( vec_at [% Any] xs 0 ) ) }  // error: E0409

@ closure_result → v { : g \ D d → D { d } }  // error: E0409

@ cloned ( Vec D ) xs → v { ( vec_clone [D] xs ) }  // error: E0409
