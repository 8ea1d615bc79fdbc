$ `../support/owners.nu`

unsafe @ describe [A] A x → v {
    ? ( mem_drop_runs_code [A] ) { ( say . x n ) } { ( tell `plain` ) }
}

@ main → v { ( describe [i] 1 ) ( describe [String] ( st ) ) ( describe [D] ( dd 3 ) ) }  // out: plain | plain | 3 | 3
