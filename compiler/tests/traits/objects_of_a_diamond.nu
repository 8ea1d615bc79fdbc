$ `../support/say.nu`

% Base [X] { @ base X self → i { 1 } }

% Left [X] : Base { @ left X self → i { + 10 ( base self ) } }

% Right [X] : Base { @ right X self → i { + 100 ( base self ) } }

% Both [X] : Left Right { @ both X self → i { + ( left self ) ( right self ) } }

% Base i { @ base i n → i { n } }

% Left i {}

% Right i {}

% Both i {}

@ main → v {
    : %Both it ( dyn Both 2 )
    ( say ( both it ) ) ( say ( base it ) ) ( say ( right it ) )  // out: 114 | 2 | 102
}
