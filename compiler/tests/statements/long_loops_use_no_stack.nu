$ `../support/say.nu`

: Big { i a i c i d i e }

@ main → v {
    : ~ i k 0
    : ~ i total 0
    ~ < k 500000 {
        : Big x @ Big { k }
        : g \ → i { . x a }
        = total + total ( g )
        = k + k 1
    }
    ( say total )  // out: 124999750000
}
