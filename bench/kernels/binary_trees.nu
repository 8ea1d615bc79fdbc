// Allocation: many short-lived trees.

$ `stdlib/core/box.nu`

: Node { ( Box Node ) left ( Box Node ) right }

@ grow i depth → ( Box Node ) {
    ? == depth 0 { ^ ( box_null [Node] ) } {}
    ( box_new [Node] @ Node { ( grow - depth 1 ) ( grow - depth 1 ) } )
}

@ size ( Box Node ) tree → i {
    ? ( box_is_null [Node] tree ) { ^ 0 } {}
    : Node node ( box_get [Node] tree )
    + + 1 ( size . node left ) ( size . node right )
}

@ main → v {
    : i deepest ( atoll ( nurl_argv 1 ) )
    : ~ i total 0
    : ~ i depth 4
    ~ <= depth deepest {
        : ~ i round 0
        ~ < round << 1 + - deepest depth 4 {
            = total + total ( size ( grow depth ) )
            = round + round 1
        }
        = depth + depth 4
    }
    ( nurl_println_int total )
}
