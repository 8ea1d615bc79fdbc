$ `stdlib/core/string.nu`

: Point { i x f y s name }
: | Tree { Leaf u8 Node ( Vec Tree ) Pair Point b }

@ add i left i right = 5 → i { + left right }

@ divide i32 top i32 bottom → i32 { / top bottom }

@ join s first String second → String {
    : String both ( string_from first )
    ( string_append both second )
    both
}

@ leaves Tree tree → i {
    : ~ i count 0
    ?? tree {
        Leaf _ → = count 1
        Node trees → ~ inner trees { = count + count ( leaves inner ) }
        Pair _ _ → = count 2
    }
    count
}

@ same Tree tree → Tree { tree }

@ total [i numbers ( Slice u ) bytes → i {
    : ~ i sum ( slice_len [u] bytes )
    ~ number numbers { = sum + sum number }
    sum
}

@ lift inout Point point ? f32 by → v { ?? by { T height → = . point y + . point y # f height F → {} } }

@ __half u64 n → !u64 s { ? == 0 % n 2 @ !u64 s { T / n 2 } @ !u64 s { F `odd` } }

@ apply ( @ i ) job → i { ( job ) }

@ main → v { ( nurl_println `main ran` ) }
