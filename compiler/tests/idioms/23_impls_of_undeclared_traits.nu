$ `../support/say.nu`

% Show i { @ show i n → v { ( say n ) } }

% Show u { @ show u n → v { ( tell `byte` ) } }

% Show s { @ show s text → v { ( tell text ) } }

% Show b { @ show b flag → v { ( ask flag ) } }

% Show f { @ show f x → v { ( sayf x ) } }

@ main → v {
    ( show 1 ) ( show # u 1 ) ( show `x` ) ( show F ) ( show 0.5 )  // out: 1 | byte | x | F | 0.5
}
