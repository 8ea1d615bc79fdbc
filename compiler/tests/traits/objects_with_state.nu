$ `../support/say.nu`

% Count [X] { @ step inout X self → i }

: Counter { i at }

% Count Counter { @ step inout Counter c → i { = . c at + . c at 1 . c at } }

: Doubler { % Count inner }

% Count Doubler { @ step inout Doubler d → i { * 2 ( step . d inner ) } }

@ main → v {
    : Counter start @ Counter { 10 }
    : ~ % Count it ( dyn Count @ Doubler { ( dyn Count start ) } )
    ( say ( step it ) ) ( say ( step it ) ) ( say . start at )  // out: 22 | 24 | 10
}
