$ `../support/owners.nu`

: ~ ? D slot 0
: ~ H record 0
unsafe @ main → v {
    ?? slot { T → {} F → ( say 0 ) }  // out: 0
    = slot @ ?D { T ( dd 1 ) }
    = slot @ ?D { T ( dd 2 ) }  // out: 1
    ?? slot { T d → ( see d ) F → {} }
    = record @ H { ( st ) 7 }
    = . record k 8
    ( len . record t ) ( say . record k )  // out: 2 | 8
    = slot @ ?D { F }  // out: 2
}
