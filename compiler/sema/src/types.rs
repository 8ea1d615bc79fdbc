//! Interned types.

use std::cell::OnceCell;
use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use nurl_syntax::{Symbol, sym};
use rustc_hash::FxHashMap;

use crate::Program;
use crate::declarations::{EnumId, StructId, TraitId};
use crate::layout::Layout;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(u32);
entity_impl!(Ty, "ty");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    Void,
    /// Of an expression that does not finish.
    Never,
    /// Of a field whose written type was refused.
    Error,
    Bool,
    Int {
        bits: u8,
        signed: bool,
    },
    Float {
        bits: u8,
    },
    /// `s`.
    Text,
    Vector {
        bits: u16,
    },
    Pointer(Ty),
    Option(Ty),
    Result(Ty, Ty),
    Slice(Ty),
    /// Each parameter says whether it is `inout`.
    Closure {
        result: Ty,
        params: Vec<(bool, Ty)>,
    },
    Dyn(TraitId),
    Struct(StructId, Vec<Ty>),
    Enum(EnumId),
    /// Made by the compiler, as for a closure's environment.
    Record(Vec<Ty>),
}

macro_rules! fixed_types {
    ($($name:ident $spelling:literal $kind:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Fixed { $($name),* }
        impl Ty { $(pub const $name: Ty = Ty(Fixed::$name as u32);)* }
        const FIXED: &[(&str, TyKind)] = &[$(($spelling, $kind)),*];
    };
}

fixed_types! {
    VOID "v" TyKind::Void;
    NEVER "v" TyKind::Never;
    ERROR "?" TyKind::Error;
    BOOL "b" TyKind::Bool;
    I8 "i8" TyKind::Int { bits: 8, signed: true };
    I16 "i16" TyKind::Int { bits: 16, signed: true };
    I32 "i32" TyKind::Int { bits: 32, signed: true };
    INT "i" TyKind::Int { bits: 64, signed: true };
    BYTE "u" TyKind::Int { bits: 8, signed: false };
    U16 "u16" TyKind::Int { bits: 16, signed: false };
    U32 "u32" TyKind::Int { bits: 32, signed: false };
    U64 "u64" TyKind::Int { bits: 64, signed: false };
    F32 "f32" TyKind::Float { bits: 32 };
    FLOAT "f" TyKind::Float { bits: 64 };
    TEXT "s" TyKind::Text;
    V128 "v128" TyKind::Vector { bits: 128 };
    V256 "v256" TyKind::Vector { bits: 256 };
    V512 "v512" TyKind::Vector { bits: 512 };
    ADDRESS "*u" TyKind::Pointer(Ty::BYTE);
}

impl Ty {
    pub(crate) fn of_keyword(keyword: Symbol) -> Option<Ty> {
        Some(match keyword {
            sym::I | sym::I64 => Ty::INT,
            sym::U | sym::U8 => Ty::BYTE,
            sym::F | sym::F64 => Ty::FLOAT,
            sym::B => Ty::BOOL,
            sym::S => Ty::TEXT,
            sym::V => Ty::VOID,
            sym::I8 => Ty::I8,
            sym::I16 => Ty::I16,
            sym::I32 => Ty::I32,
            sym::U16 => Ty::U16,
            sym::U32 => Ty::U32,
            sym::F32 => Ty::F32,
            sym::U64 => Ty::U64,
            sym::V128 => Ty::V128,
            sym::V256 => Ty::V256,
            sym::V512 => Ty::V512,
            _ => return None,
        })
    }

    /// An integer type's width, and whether it is signed.
    pub fn integer(self) -> Option<(u8, bool)> {
        match FIXED.get(self.0 as usize) {
            Some(&(_, TyKind::Int { bits, signed })) => Some((bits, signed)),
            _ => None,
        }
    }

    pub fn is_integer(self) -> bool {
        self.integer().is_some()
    }

    pub fn is_signed(self) -> bool {
        matches!(self.integer(), Some((_, true)))
    }

    pub fn is_float(self) -> bool {
        self == Ty::FLOAT || self == Ty::F32
    }

    pub fn has_no_value(self) -> bool {
        self == Ty::VOID || self == Ty::NEVER
    }

    /// `value` cut to this integer type's width, and extended again by its signedness.
    pub fn wrap(self, value: i64) -> i64 {
        match self.integer() {
            Some((bits, true)) => value << (64 - bits) >> (64 - bits),
            Some((bits, false)) => ((value as u64) << (64 - bits) >> (64 - bits)) as i64,
            None if self == Ty::BOOL => value & 1,
            None => value,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: Symbol,
    pub ty: Ty,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Symbol,
    pub payloads: Vec<Ty>,
}

pub(crate) struct TyData {
    kind: TyKind,
    /// How many words it takes to write, which bounds generic recursion.
    pub weight: u32,
    pub fields: Vec<Field>,
    pub variants: Vec<Variant>,
    pub layout: OnceCell<Layout>,
}

pub struct Types {
    pub(crate) data: PrimaryMap<Ty, TyData>,
    interned: FxHashMap<TyKind, Ty>,
    /// Structs and enums whose members are still to be resolved.
    pub(crate) incomplete: Vec<Ty>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Self {
            data: PrimaryMap::new(),
            interned: FxHashMap::default(),
            incomplete: Vec::new(),
        };
        for (_, kind) in FIXED {
            types.intern(kind.clone());
        }
        types
    }
}

impl Index<Ty> for Types {
    type Output = TyKind;

    fn index(&self, ty: Ty) -> &TyKind {
        &self.data[ty].kind
    }
}

impl Types {
    pub fn intern(&mut self, kind: TyKind) -> Ty {
        if let Some(&ty) = self.interned.get(&kind) {
            return ty;
        }
        let (parts, fields) = match kind {
            TyKind::Pointer(target) => (vec![target], vec![]),
            TyKind::Option(payload) => (vec![payload], vec![Ty::BOOL, payload]),
            TyKind::Result(ok, error) => (vec![ok, error], vec![Ty::BOOL, ok, error]),
            TyKind::Slice(element) => (vec![element], vec![self.pointer_to(element), Ty::INT]),
            TyKind::Closure { result, ref params } => {
                (params.iter().map(|param| param.1).chain([result]).collect(), vec![Ty::ADDRESS; 2])
            }
            TyKind::Dyn(_) => (vec![], vec![Ty::ADDRESS; 2]),
            TyKind::Struct(_, ref arguments) => (arguments.clone(), vec![]),
            TyKind::Enum(_) => (vec![], vec![Ty::INT]),
            TyKind::Record(ref fields) => (vec![], fields.clone()),
            _ => (vec![], vec![]),
        };
        let ty = self.data.push(TyData {
            kind: kind.clone(),
            weight: parts
                .iter()
                .fold(1, |weight, &part| self.data[part].weight.saturating_add(weight)),
            fields: fields.into_iter().map(|ty| Field { name: sym::EMPTY, ty }).collect(),
            variants: Vec::new(),
            layout: OnceCell::new(),
        });
        if matches!(kind, TyKind::Struct(..) | TyKind::Enum(_)) {
            self.incomplete.push(ty);
        }
        self.interned.insert(kind, ty);
        ty
    }

    pub fn pointer_to(&mut self, target: Ty) -> Ty {
        self.intern(TyKind::Pointer(target))
    }

    /// A struct's fields, or the built-in parts of another aggregate. An enum has its tag.
    pub fn fields(&self, ty: Ty) -> &[Field] {
        &self.data[ty].fields
    }

    pub fn variants(&self, ty: Ty) -> &[Variant] {
        &self.data[ty].variants
    }

    /// `s` or `*X`.
    pub fn is_address(&self, ty: Ty) -> bool {
        matches!(self[ty], TyKind::Text | TyKind::Pointer(_))
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        ty == Ty::BOOL || ty.is_integer() || ty.is_float() || self.is_address(ty)
    }

    pub fn is_closure(&self, ty: Ty) -> bool {
        matches!(self[ty], TyKind::Closure { .. })
    }

    /// An option or a result: field 0 says which of the others is live.
    pub fn is_fallible(&self, ty: Ty) -> bool {
        matches!(self[ty], TyKind::Option(_) | TyKind::Result(..))
    }

    pub fn type_arguments(&self, ty: Ty) -> &[Ty] {
        match &self[ty] {
            TyKind::Struct(_, arguments) => arguments,
            _ => &[],
        }
    }
}

impl Program<'_> {
    /// The type as NURL spells it.
    pub fn spell(&self, ty: Ty) -> String {
        let list = |types: &[Ty]| {
            types.iter().map(|&ty| format!(" {}", self.spell(ty))).collect::<String>()
        };
        match &self.types[ty] {
            &TyKind::Pointer(target) => format!("*{}", self.spell(target)),
            &TyKind::Option(payload) => format!("?{}", self.spell(payload)),
            &TyKind::Result(ok, error) => format!("!{} {}", self.spell(ok), self.spell(error)),
            &TyKind::Slice(element) => format!("[{}", self.spell(element)),
            TyKind::Closure { result, params } => {
                let params = params.iter().map(|&(inout, ty)| {
                    format!(" {}{}", if inout { "inout " } else { "" }, self.spell(ty))
                });
                format!("( @ {}{} )", self.spell(*result), params.collect::<String>())
            }
            &TyKind::Dyn(id) => format!("%{}", &self.names[self.items.traits[id].ast.name.symbol]),
            TyKind::Struct(id, arguments) => {
                let declared = &self.items.structs[*id];
                let name = self.qualified(declared.file, declared.ast.name.symbol);
                if arguments.is_empty() { name } else { format!("( {name}{} )", list(arguments)) }
            }
            &TyKind::Enum(id) => {
                self.qualified(self.items.enums[id].file, self.items.enums[id].ast.name.symbol)
            }
            TyKind::Record(fields) => format!("{{{} }}", list(fields)),
            _ => FIXED[ty.0 as usize].0.to_owned(),
        }
    }

    /// A declared name, behind its file's alias if it has one.
    pub(crate) fn qualified(&self, file: nurl_syntax::FileId, name: Symbol) -> String {
        match self.files[file].alias {
            Some(alias) => format!("{}::{}", &self.names[alias.symbol], &self.names[name]),
            None => self.names[name].to_owned(),
        }
    }
}
