// Finds a file's declarations. It knows no type names yet, so it only notes where each part starts.

@ scan_file inout Compiler c → v {
    ~ ! ( sees c End ) { ? ( accept c Dollar ) ( scan_import c ) ( scan_item c ) }
    ( recover_from_error c )
}

@ scan_import inout Compiler c → v {
    : i path ( expect c Quoted `the file's path` )
    ? ( is_abandoned c ) { ^ } {}
    ? & ( sees c Word ) ! ( sees_raw_prefix c ) { ^ ( refuse c ( here c ) `an import with an alias` ) } {}
    ( import_file c path )
    ( recover_from_error c )
}

@ sees_raw_prefix inout Compiler c → b { & ( sees_word c `raw` ) != ( peek c 1 ) Dollar }

@ scan_prefixes inout Compiler c → Prefixes {
    : Prefixes prefixes @ Prefixes {}
    ~ T {
        ?? ( peek c ) {
            PubWord → = . prefixes is_public T
            UnsafeWord → = . prefixes is_unsafe T
            InlineWord → = . prefixes is_inline T
            SimdWord → = . prefixes is_simd T
            Word ? ( sees_word c `raw` ) → = . prefixes is_raw T
            Word ? & . prefixes is_simd ( sees_word c `v4` ) → {}
            _ → ^ prefixes
        }
        ( advance c )
    }
}

@ scan_item inout Compiler c → v {
    : i first ( here c )
    : Prefixes prefixes ( scan_prefixes c )
    ? . prefixes is_public {
        : File file ( file_at c ( file_of c first ) )
        = . file has_public T
        ( vec_put [File] . c files ( file_of c first ) file )
    } {}
    ?? ( peek c ) {
        AtSign → ( scan_function c FunctionItem prefixes NONE )
        Ampersand → ( scan_foreign c prefixes )
        Percent → ( scan_trait_or_impl c prefixes )
        Colon ? == ( peek c 1 ) Pipe → ( scan_type c EnumItem prefixes )
        Colon ? & == ( peek c 1 ) Word | == ( peek c 2 ) OpenBrace == ( peek c 2 ) OpenBracket → ( scan_type c StructItem prefixes )
        Colon → ( scan_global c prefixes )
        _ → ( unexpected c `a declaration` )
    }
}

// The name and type parameters of a declaration.
@ scan_head inout Compiler c Sort sort Prefixes prefixes → Declaration {
    : Declaration declaration ( declaration_new c sort ( here c ) prefixes )
    ( take_name c )
    ? ( sees c OpenBracket ) {
        : ~ i end + ( here c ) 1
        ~ ?? ( kind_at c end ) { Word | Truth | Colon → T _ → F } { = end + end 1 }
        ? == ( kind_at c end ) CloseBracket {
            = . declaration generics ( here c )
            ( move_to c + end 1 )
        } {}
    } {}
    = . declaration rest ( here c )
    declaration
}

@ skip_to_result inout Compiler c → v {
    ~ ?? ( peek c ) { Arrow | OpenBrace | CloseBrace | End → F _ → T } { ( advance c ) }
    ( expect c Arrow `'→' and the result's type` )
}

@ scan_function inout Compiler c Sort sort Prefixes prefixes i parent → v {
    ( expect c AtSign `a method` )
    : Declaration function ( scan_head c sort prefixes )
    = . function parent parent
    ( skip_to_result c )
    ( skip_type c )
    : b may_lack_body & != parent NONE == ( sort_of c parent ) TraitItem
    ? | ( sees c OpenBrace ) ! may_lack_body {
        = . function body ( here c )
        ( skip_block c )
    } {}
    ( declare c function )
}

@ scan_foreign inout Compiler c Prefixes prefixes → v {
    ( advance c )
    : i library ( expect c Quoted `the library's name` )
    ( expect c AtSign `'@'` )
    : Declaration function ( scan_head c ForeignItem prefixes )
    = . function body library
    ( skip_to_result c )
    ( accept_word c `sink` )
    ( skip_type c )
    ( declare c function )
}

@ scan_type inout Compiler c Sort sort Prefixes prefixes → v {
    ( advance c )
    ( accept c Pipe )
    : Declaration type ( scan_head c sort prefixes )
    = . type body ( here c )
    ( skip_block c )
    ( declare c type )
}

@ scan_global inout Compiler c Prefixes prefixes → v {
    ( advance c )
    ( accept c Tilde )
    : i type ( here c )
    ( skip_type c )
    : Declaration global ( declaration_new c GlobalItem ( here c ) prefixes )
    ( take_name c )
    = . global rest type
    = . global body ( here c )
    ( skip_initialiser c )
    ( declare c global )
}

@ skip_initialiser inout Compiler c → v {
    : ~ i operands_due 1
    ~ > operands_due 0 {
        : TokenKind kind ( peek c )
        ? == kind End { ^ ( unexpected c `an initialiser` ) } {}
        ? == kind OpenParen ( skip_type c ) { ( advance c ) }
        = operands_due + operands_due ? ( is_binary_operator kind ) 1 -1
    }
}

@ scan_trait_or_impl inout Compiler c Prefixes prefixes → v {
    ( advance c )
    : Declaration declaration ( scan_head c TraitItem prefixes )
    ? ( accept c Colon ) { ~ ( accept c Word ) {} } {
        ? ! ( sees c OpenBrace ) {
            = . declaration sort ImplItem
            ( skip_type c )
        } {}
    }
    = . declaration body ( expect c OpenBrace `'{'` )
    : i parent ( declare c declaration )
    ~ ( list_continues c CloseBrace ) {
        ? ( accept_word c `type` ) {
            : Declaration associated ( scan_head c AssociatedItem prefixes )
            = . associated parent parent
            ? == . declaration sort ImplItem { ( take_name c ) } {}
            ( declare c associated )
        } { ( scan_function c MethodItem ( scan_prefixes c ) parent ) }
    }
}

@ skip_type inout Compiler c → v {
    : ~ i types_due 1
    : ~ i open 0
    ~ > types_due 0 {
        : TokenKind kind ( peek c )
        ?? kind {
            OpenParen → = open + open 1
            CloseParen ? > open 0 → = open - open 1
            Bang → = types_due + types_due # i == open 0
            Word | TypeWord | Truth | Star | Question | DoubleQuestion | OpenBracket | Percent → {}
            OpenBrace | CloseBrace | End → ^ ( unexpected c `a type` )
            _ → ? == open 0 { ^ ( unexpected c `a type` ) } {}
        }
        ? & == open 0 | | ( is_name kind ) == kind Truth == kind CloseParen { = types_due - types_due 1 } {}
        ( advance c )
    }
}

// An enum has no separators, so its variants can be told from their payloads only once every type has a name.
@ scan_variants inout Compiler c i id → v {
    : Declaration enum ( declaration_at c id )
    ( move_to c + . enum body 1 )
    ~ ( list_continues c CloseBrace ) {
        : Declaration variant ( declaration_new c VariantItem ( expect c Word `a variant's name` ) . enum prefixes )
        = . variant parent id
        ( declare c variant )
        ~ ( sees_type c ) { ( skip_type c ) }
    }
}
