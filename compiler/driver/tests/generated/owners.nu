// The types whose values own memory, and a `see` for each that touches all of its memory.

$ `stdlib/core/box.nu`
$ `stdlib/core/option.nu`
$ `stdlib/core/string.nu`
$ `stdlib/std/arc.nu`
$ `stdlib/std/par.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/std/thread.nu`
$ `common.nu`

: H { String t ( Vec i ) xs i k }
: G { H h ? String o }
: D { String t }
: P { D d String t }
: Tag { s label i k }
: Own { String t s view }
: Loud { s label }
: Later { ( @ i ) job }
: | E { Nil One String Two String H }
: | Tree { Leaf String Branch ( Vec Tree ) }

@ text → String {
    : String t ( string_from `text ` )
    ( string_push_int t & >> seed 40 255 )
    t
}

@ dd String t → D {
    = live + live 1
    @ D { t }
}

% Drop D {
    @ drop D d → v {
        = live - live 1
        ( see . d t )
    }
}

% Drop Loud { @ drop Loud l → v { ( see . l label ) } }

% Drop Later { @ drop Later l → v { ( see . l job ) } }

% See String { @ see String t → v { ( see ( string_data t ) ) } }

% See ( Slice u ) { @ see ( Slice u ) bytes → v { ( note ( slice_byte bytes 0 ) ) } }

% See ( Vec String ) { @ see ( Vec String ) xs → v { ~ x xs { ( see x ) } } }

% See ( Vec s ) { @ see ( Vec s ) xs → v { ~ x xs { ( see x ) } } }

% See ( Vec D ) { @ see ( Vec D ) xs → v { ~ x xs { ( see x ) } } }

% See ( Vec H ) { @ see ( Vec H ) xs → v { ~ x xs { ( see x ) } } }

% See ( Vec ( @ i ) ) { @ see ( Vec ( @ i ) ) xs → v { ~ x xs { ( see x ) } } }

% See [String { @ see [String xs → v { ~ x xs { ( see x ) } } }

% See Later { @ see Later l → v { ( see . l job ) } }

% See H { @ see H h → v { ( see . h t ) ( note . h k ) ~ x . h xs { ( note x ) } } }

% See G { @ see G g → v { ( see . g h ) ( see . g o ) } }

% See D { @ see D d → v { ( see . d t ) } }

% See P { @ see P p → v { ( see . p d ) ( see . p t ) } }

% See Tag { @ see Tag g → v { ( see . g label ) } }

% See Own { @ see Own o → v { ( see . o t ) ( see . o view ) } }

% See Loud { @ see Loud l → v { ( see . l label ) } }

% See ? String { @ see ? String o → v { ?? o { T x → ( see x ) F → {} } } }

% See ? H { @ see ? H o → v { ?? o { T x → ( see x ) F → {} } } }

% See ? D { @ see ? D o → v { ?? o { T x → ( see x ) F → {} } } }

% See ! H String { @ see ! H String r → v { ?? r { T x → ( see x ) F e → ( see e ) } } }

% See E { @ see E e → v { ?? e { Nil → {} One t → ( see t ) Two t h → { ( see t ) ( see h ) } } } }

% See Tree { @ see Tree t → v { ?? t { Leaf x → ( see x ) Branch xs → ~ x xs { ( see x ) } } } }

% See ( Box H ) { @ see ( Box H ) x → v { ( see ( box_get [H] x ) ) } }

% See ( Rc String ) { @ see ( Rc String ) r → v { ( see ( rc_get [String] r ) ) } }

% See ( Arc String ) { @ see ( Arc String ) r → v { ( see ( arc_get [String] r ) ) } }

% See ( @ i ) { @ see ( @ i ) f → v { ( note ( f ) ) } }

% See ( @ v String ) { @ see ( @ v String ) f → v { ( f ( text ) ) } }

% See ( @ String ) { @ see ( @ String ) f → v { ( see ( f ) ) } }

@ eat [A] sink A x → v { ( see x ) }

@ same [A] A x → A { x }

@ either [A] A x A y → A { ? ( coin ) x y }

@ one [A] A x → ( Vec A ) {
    : ( Vec A ) xs ( vec_new [A] )
    ( vec_push [A] xs x )
    xs
}

@ bumped H h → H { @ H { . h t . h xs + . h k 1 } }

@ child Tree t → Tree { ?? t { Leaf _ → t Branch xs → ?? ( vec_get [Tree] xs 0 ) { T x → x F → t } } }

@ grow Tree t → v { ?? t { Leaf x → ( string_push_str x `a longer text than before` ) Branch xs → ~ x xs { ( grow x ) } } }
