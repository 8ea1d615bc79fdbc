// Dynamic dispatch: the areas of a thousand mixed shapes, over and over.

$ `stdlib/core/vec.nu`
$ `random.nu`

% Shape [X] { @ area X self i scale → i }

: Square { i side }
: Rectangle { i width i height }
: Triangle { i base i height }

% Shape Square { @ area Square square i scale → i { * * . square side . square side scale } }

% Shape Rectangle { @ area Rectangle rectangle i scale → i { * * . rectangle width . rectangle height scale } }

% Shape Triangle { @ area Triangle triangle i scale → i { / * * . triangle base . triangle height scale 2 } }

@ random_shape inout u64 state → %Shape {
    : i kind % ( next_random state ) 3
    : i first % ( next_random state ) 100
    : i second % ( next_random state ) 100
    ?? kind {
        0 → ( dyn Shape @ Square { first } )
        1 → ( dyn Shape @ Rectangle { first second } )
        _ → ( dyn Shape @ Triangle { first second } )
    }
}

@ main → v {
    : i rounds ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec % Shape ) shapes ( vec_new [% Shape] )
    ~ < ( vec_len [% Shape] shapes ) 1000 { ( vec_push [% Shape] shapes ( random_shape state ) ) }
    : ~ i total 0
    : ~ i round 0
    ~ < round rounds {
        ~ shape shapes { = total + total ( area shape round ) }
        = round + round 1
    }
    ( nurl_println_int total )
}
