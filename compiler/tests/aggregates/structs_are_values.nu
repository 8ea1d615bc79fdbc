$ `../support/say.nu`

: Point { i x i y }
: Box2 { Point min Point max }

@ flipped Box2 it → Box2 { @ Box2 { . it max . it min } }

@ main → v {
    : ~ Box2 one @ Box2 { @ Point { 1 2 } @ Point { 3 4 } }
    : ~ Box2 other one
    = . . other min x 9
    ( say . . one min x )  // out: 1
    = one ( flipped one )
    ( say . . one min x ) ( say . . one max y )  // out: 3 | 2
}
