//! Interned names.

use std::ops::Index;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

macro_rules! known_symbols {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }
        const KNOWN: &[&str] = &[$($text),*];
        /// The names that the compiler itself looks for.
        pub mod sym {
            $(pub const $name: super::Symbol = super::Symbol(super::Known::$name as u32);)*
        }
    };
}

// Type keywords come first, then the reserved words: the lexer tells them apart by position.
known_symbols! {
    I "i" U "u" F "f" B "b" S "s" V "v" I8 "i8" I16 "i16" I32 "i32" I64 "i64" U8 "u8" U16 "u16"
    U32 "u32" U64 "u64" F32 "f32" F64 "f64" V128 "v128" V256 "v256" V512 "v512"
    TRUE "T" FALSE "F" SIZE "Z" PUB "pub" SIMD "simd" INLINE "inline" UNSAFE "unsafe"
    BREAK "break" CONTINUE "continue"
    EMPTY "" IN "in" INOUT "inout" SINK "sink" SYNC "sync" NOCAPTURE "nocapture" RAW "raw" V4 "v4"
    TYPE "type" DYN "dyn" WILDCARD "_" MAIN "main" PTR "ptr" LENGTH "length" DROP_METHOD "drop"
    DROP "Drop" SEND "Send" SYNC_TRAIT "Sync" NOT_SEND "NotSend" NOT_SYNC "NotSync" FROZEN "Frozen"
    RESOURCE "Resource" VEC "Vec" PKG_VERSION "pkg_version" CALL "__call"
}

impl Symbol {
    pub fn is_type_keyword(self) -> bool {
        self <= sym::V512
    }
}

pub struct Interner(IndexSet<Box<str>, FxBuildHasher>);

impl Default for Interner {
    fn default() -> Self {
        let mut names = IndexSet::with_capacity_and_hasher(2048, FxBuildHasher);
        names.extend(KNOWN.iter().map(|&text| text.into()));
        Self(names)
    }
}

impl Interner {
    pub fn intern(&mut self, text: &str) -> Symbol {
        self.get(text).unwrap_or_else(|| Symbol(self.0.insert_full(text.into()).0 as u32))
    }

    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.0.get_index_of(text).map(|index| Symbol(index as u32))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|text| &**text)
    }
}

impl Index<Symbol> for Interner {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.0[symbol.0 as usize]
    }
}

/// A name as one word: `geo::area` and `geo__area` are the same, and C knows it by the second.
pub fn flat_name(name: &str) -> String {
    name.replace("::", "__")
}
