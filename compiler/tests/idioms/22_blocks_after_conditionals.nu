$ `../support/say.nu`

@ main → v {
    ? T { ( say 1 ) } {}
    { ( say 2 ) }  // out: 1 | 2
    : ~ i k 0
    ~ ? < k 2 T F { = k + k 1 }
    ( say k )  // out: 2
    ? ? == k 2 F T { ( say 3 ) } { ( say 4 ) }  // out: 4
    ?? ? T 5 6 { 5 → ( say 5 ) _ → {} }  // out: 5
}
