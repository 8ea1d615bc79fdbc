@ scrutinee u n → v { ?? n { 256 → {} _ → {} } }  // error: E0318

@ slot ? i8 o → v { ?? o { T -129 → {} _ → {} } }  // error: E0318
