// An array of structs: gravity between eight bodies.

$ `stdlib/core/vec.nu`
$ `stdlib/std/float.nu`
$ `random.nu`

: Body { f x f y f z f vx f vy f vz f mass }

@ advance ( Vec Body ) bodies f dt → v {
    : i count ( vec_len [Body] bodies )
    : ~ i a 0
    ~ < a count {
        : ~ Body one ( vec_at [Body] bodies a )
        : ~ i k + a 1
        ~ < k count {
            : ~ Body other ( vec_at [Body] bodies k )
            : f dx - . one x . other x
            : f dy - . one y . other y
            : f dz - . one z . other z
            : f squared + + + * dx dx * dy dy * dz dz 0.01
            : f scale / dt * squared ( sqrt squared )
            = . one vx - . one vx * * dx . other mass scale
            = . one vy - . one vy * * dy . other mass scale
            = . one vz - . one vz * * dz . other mass scale
            = . other vx + . other vx * * dx . one mass scale
            = . other vy + . other vy * * dy . one mass scale
            = . other vz + . other vz * * dz . one mass scale
            ( vec_put [Body] bodies k other )
            = k + k 1
        }
        ( vec_put [Body] bodies a one )
        = a + a 1
    }
    = a 0
    ~ < a count {
        : ~ Body body ( vec_at [Body] bodies a )
        = . body x + . body x * dt . body vx
        = . body y + . body y * dt . body vy
        = . body z + . body z * dt . body vz
        ( vec_put [Body] bodies a body )
        = a + a 1
    }
}

@ unit inout u64 state → f { / # f ( next_random state ) 2147483648.0 }

@ main → v {
    : i steps ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec Body ) bodies ( vec_new [Body] )
    ~ < ( vec_len [Body] bodies ) 8 {
        ( vec_push [Body] bodies @ Body { ( unit state ) ( unit state ) ( unit state ) 0.0 0.0 0.0 ( unit state ) } )
    }
    : ~ i step 0
    ~ < step steps {
        ( advance bodies 0.001 )
        = step + step 1
    }
    ( nurl_println_int # i * . ( vec_at [Body] bodies 0 ) x 1000.0 )
}
