@ pair i a i c = 2 → i { + a c }

@ same [A] A x → A { x }

@ bump inout i n → v {}

@ few → i { ( pair ) }  // error: E0304

@ many → i { ( pair 1 2 3 ) }  // error: E0304

@ unknown_label → i { ( pair 1 d : 2 ) }  // error: E0306

@ repeated_label → i { ( pair 1 a : 2 ) }  // error: E0306

@ late_positional → i { ( pair c : 2 1 ) }  // error: E0306

@ no_type_arguments → i { ( same 1 ) }  // error: E0305

@ two_type_arguments → i { ( same [i i] 1 ) }  // error: E0305

@ not_generic → i { ( pair [i] 1 ) }  // error: E0305

@ constant_inout → v { : i n 1 ( bump n ) }  // error: E0309

@ literal_inout → v { ( bump 1 ) }  // error: E0309

@ not_callable i n → v { ( n ) }  // error: E0209
