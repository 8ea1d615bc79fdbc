$ `../../support/owners.nu`

@ payload → v { : g \ ? D o → v { ?? o { T d → ( zap d ) F → {} } } }  // error: E0409

@ captured_element ( Vec D ) xs → v { : d ( vec_at [D] xs 0 ) : g \ → v { : e d ( zap e ) } ( g ) }  // error: E0409
