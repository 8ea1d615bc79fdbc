$ `../support/say.nu`
$ `stdlib/core/vec.nu`

: Button { s label ( @ v inout i ) press }

@ main → v {
    : ( Vec Button ) buttons ( vec_new [Button] )
    ~ step [i | 1 10] { ( vec_push [Button] buttons @ Button { `add` \ inout i n → v { = n + n step } } ) }
    : ~ i total 0
    ~ button buttons { : press . button press ( press total ) }
    ( say total )  // out: 11
    : ~ ( @ i ) g \ → i { 1 }
    ~ n [i | 2 3] { : before ( mem_dup g ) = g \ → i { * n ( before ) } }
    ( say ( g ) )  // out: 6
}
