$ `../support/say.nu`
$ `stdlib/core/vec.nu`

: State { u tag v256 lanes }

@ twice v256 lanes → v256 { ( nurl_v256_add64 lanes lanes ) }
simd @ mix v256 lanes → v256 { ( nurl_v256_xor ( twice lanes ) ( nurl_v256_bcast64 1 ) ) }

@ main → v {
    : v256 lanes ( nurl_v256_put64 ( nurl_v256_bcast64 5 ) 3 20 )
    : ( Vec State ) states ( vec_new [State] )
    ( vec_push [State] states @ State { 1 ( mix lanes ) } )
    : later \ → v256 { . ( vec_at [State] states 0 ) lanes }
    ( say ( nurl_v256_get64 ( later ) 0 ) ) ( say ( nurl_v256_get64 ( later ) 3 ) )  // out: 11 | 41
    : captured \ → u64 { ( nurl_v256_get64 ( nurl_v256_shl64 lanes 2 ) 3 ) }
    ( say ( captured ) )  // out: 80
}
