$ `../support/say.nu`

: Big { i a i c }
: | Tree { Leaf Big Fork Tree Tree }

@ sum Tree t → i { ?? t { Leaf big → + . big a . big c Fork l r → + ( sum l ) ( sum r ) } }

@ build i depth → Tree { ? depth @ Tree { Fork ( build - depth 1 ) ( build - depth 1 ) } @ Tree { Leaf @ Big { 1 2 } } }

: | Shape { Nothing Rect Big }

@ width Shape it → i { ?? it { Rect big → . big a Nothing → 0 } }

@ main → v {
    : Tree t ( build 3 )
    : Tree copy ( mem_dup t )
    ( say + ( sum t ) ( sum copy ) )  // out: 48
    // An enum of plain numbers never moves, however it is laid out.
    : Shape one @ Shape { Rect @ Big { 5 6 } }
    : Shape other one
    ( say + ( width one ) ( width other ) )  // out: 10
}
