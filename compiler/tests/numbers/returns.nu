$ `../support/say.nu`

@ resigned u64 n → i { n }

@ fits → u { 255 }

@ single → f32 { 0.5 }

@ flag b yes → i { yes }

@ main → v { ( say ( resigned -3 ) ) ( say ( fits ) ) ( sayf ( single ) ) ( say ( flag T ) ) }  // out: -3 | 255 | 0.5 | 1
