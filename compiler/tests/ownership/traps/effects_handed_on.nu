// A callee with many effects on a struct that its caller was handed too. Each loan ends only with its own field.
$ `../../support/owners.nu`

: Many { String a String b String c String d String kept ( Vec s ) views }

@ grow_all Many m → v { ( grow . m a ) ( grow . m b ) ( grow . m c ) ( grow . m d ) }

@ renew_all inout Many m → v { = . m a ( st ) = . m b ( st ) = . m c ( st ) = . m d ( st ) }

@ by_value Many m → v { : w ( string_data . m c ) ( grow_all m ) ( tell w ) }  // error: E0405

@ by_address inout Many m → v { : w ( string_data . m c ) ( renew_all m ) ( tell w ) }  // error: E0405

@ second_call Many m → v { ( grow_all m ) : w ( string_data . m d ) ( grow_all m ) ( tell w ) }  // error: E0405

@ other_field inout Many m → v { : w ( string_data . m kept ) ( renew_all m ) ( grow_all m ) ( tell w ) }

@ relay inout Many m → v { ( renew_all m ) ( renew_all m ) }

@ two_up inout Many m → v { : w ( string_data . m a ) ( relay m ) ( tell w ) }  // error: E0405

@ across Many m Many other → v { ( grow_all m ) : w ( string_data . other b ) ( grow_all m ) ( tell w ) }

@ same_twice Many m → v { ( across m m ) }  // error: E0406

@ in_itself inout Many m → v { ( vec_push [s] . m views ( string_data . m a ) ) ( grow_all m ) }  // error: E0406
