@ grouped i a → i { ( + a 1 ) }  // error: E0109

@ short i a → i { + a }  // error: E0107

@ infix i a → i { a + 1 }  // error: E0110

@ three b p b q b r → v { ? & p q r {} {} }  // error: E0111

@ no_else b p → v { ? p {} }  // error: E0107
raw : | Choice { One }  // error: E0112
inline : i K 1  // error: E0112

inline @ same [A] A x → A { x }  // error: E0112

: f WHOLE 1  // error: E0212
