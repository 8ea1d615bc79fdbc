: | Token { End Number i }

@ missing Token t → v { ?? t { End → {} } }  // error: E0312

@ guarded Token t → v { ?? t { End → {} Number n ? > n 0 → {} } }  // error: E0312

@ literal_only ? i o → v { ?? o { T 1 → {} F → {} } }  // error: E0312

@ half_flag b p → v { ?? p { T → {} } }  // error: E0312

@ no_arms i n → v { ?? n {} }  // error: E0312

@ twice Token t → v { ?? t { End → {} End → {} _ → {} } }  // error: E0311

@ slots Token t → v { ?? t { Number a c → {} _ → {} } }  // error: E0311

@ rust_habit ? i o → v { ?? o { Some n → {} _ → {} } }  // error: E0311

@ text s t → v { ?? t { _ → {} } }  // error: E0302

@ try_in_plain ? i o → i { \ o }  // error: E0313

@ try_other_kind ? i o → !i s { @ !i s { T \ o } }  // error: E0313

@ try_other_error ! i i32 r → !i i { @ !i i { T \ r } }  // error: E0313

@ try_number i n → ?i { @ ?i { T \ n } }  // error: E0313
