: Point { i x i y }
: | Turn { Left Right }
: ~ i made 0

@ point i x i y = 9 → Point { = made + made 1 @ Point { x y } }

@ flip Turn turn → Turn { ?? turn { Left → Right Right → Left } }

% Norm Point { @ norm Point p → i { + . p x . p y } }

: Twin [A] { A one A other }

@ twin [A] A x → ( Twin A ) { @ ( Twin A ) { x x } }
