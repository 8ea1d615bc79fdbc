$ `../support/say.nu`

% Area Square { @ area Square it → i { * . it side . it side } }

% Area [X] : Named {
    @ area X self → i
    @ twice X self → i { * 2 ( area self ) }
}

% Named [X] { @ named X self → s { `thing` } }

: Square { i side }
: | Dot { Here }

% Named ( Square ) { @ named Square it → s { `square` } }

% Named Dot {}

% Area Dot { @ area Dot it → i { 0 } @ twice Dot it → i { -1 } }

@ describe [A : Area : Named] A it → v { ( tell ( named it ) ) ( say ( twice it ) ) }

@ main → v { ( describe [Square] @ Square { 3 } ) ( describe [Dot] Here ) }  // out: square | 18 | thing | -1
