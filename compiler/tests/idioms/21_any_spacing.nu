// nurl fmt: off
$ `../support/say.nu`

: Node { i n  * Node next }
% Sized [ X ] { @ size X self → i }
% Sized i{@ size i n→i{n}}
@ measure % Sized it → i { ( size it ) }
@ area i width = 1 i height = 2 → i { * width height }
@ main→v{
    (say(area width : 3))(say(area height:5))  // out: 6 | 5
    ( say ( measure ( dyn Sized 4 ) ) ) ( say Z * Node )  // out: 4 | 8
    : ? i o @ ? i{T 1}
    (say . o 1)  // out: 1
}
