% Show [X] { @ show X self → v }

: Holder [A] { A it }

@ shown [A : Show] A x → v {}

@ doubled [A] A x → A { + x x }  // error: E0302

@ unbounded → v { ( shown [i] 1 ) }  // error: E0315

@ bad_instance → v { ( doubled [s] `x` ) }

@ bare Holder h → v {}  // error: E0305

@ too_many ( Holder i i ) h → v {}  // error: E0305
