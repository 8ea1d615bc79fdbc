: Guard { i id }

% Drop Guard { @ drop Guard guard → v {} }

@ by_name_and_cursor → ( @ i ) {
    : Guard guard @ Guard { 1 }
    : ~ Guard cursor guard
    ^ \ → i { + . guard id . cursor id }  // error: E0404
}
