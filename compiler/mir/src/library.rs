//! What a shared library offers its host, and how each value crosses between NURL and C.

use nurl_sema::{Program, Ty, TyKind};
use nurl_syntax::{Span, with_stack};

#[derive(Default)]
pub struct Library {
    /// Its source file's, as a C identifier. It starts the names of types and of the functions that are added.
    pub name: String,
    pub exports: Vec<Export>,
    /// The types that the host holds by pointer, each with its name in C.
    pub handles: Vec<(Ty, String)>,
}

pub struct Export {
    pub symbol: String,
    pub span: Span,
    pub params: Vec<(String, Crossing)>,
    pub result: Crossing,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Crossing {
    /// As the same bytes.
    Value(Ty),
    /// As the address of such bytes.
    Inout(Ty),
    /// An `s` or a `String`, as a C string: borrowed on the way in, and the host's on the way out.
    Text(Ty),
    /// As the address of a block that holds it. One that changes hands is no longer its giver's to drop.
    Handle { ty: Ty, changes_hands: bool },
    /// An option or a result on the way out: the tag, then each payload in its own way.
    Fallible(Ty, Vec<Crossing>),
}

impl Library {
    pub fn last_panic(&self) -> String {
        format!("{}_last_panic", self.name)
    }

    pub fn free_text(&self) -> String {
        format!("{}_free_text", self.name)
    }

    pub fn dropper(handle_name: &str) -> String {
        format!("{handle_name}_drop")
    }

    /// `( Vec ?i )` of `stats.nu` is `stats_Vec_option_i`. Two types may get one name.
    pub fn type_name(&self, program: &Program, ty: Ty) -> String {
        let signs = [("?", " option "), ("!", " result "), ("[", " slice "), ("*", " ptr ")];
        let spelt =
            signs.iter().fold(program.spell(ty), |text, (sign, word)| text.replace(sign, word));
        identifier(&format!("{} {spelt}", self.name))
    }
}

/// The words of `text`, joined by `_`.
pub(crate) fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    if joined.starts_with(char::is_alphabetic) { joined } else { format!("lib{joined}") }
}

/// Whether C can declare it, and copy it freely. A slice owns its elements unless it is only lent.
fn is_plain(program: &Program, ty: Ty, is_lent: bool) -> bool {
    let types = &program.types;
    let fields_are_plain =
        || types.fields(ty).iter().all(|field| with_stack(|| is_plain(program, field.ty, false)));
    match types[ty] {
        _ if types.is_scalar(ty) => true,
        TyKind::Slice(element) => is_lent && is_plain(program, element, false),
        _ if program.needs_drop(ty) || types.size(ty) == 0 => false,
        TyKind::Enum(_) => types.slot_count(ty) == 0,
        TyKind::Struct(..) | TyKind::Option(_) | TyKind::Result(..) => fields_are_plain(),
        _ => false,
    }
}

fn is_text(program: &Program, ty: Ty) -> bool {
    ty == Ty::TEXT || program.is_library_type(ty) && program.spell(ty) == "String"
}

/// Nothing would tell the host how long a view inside it lasts.
fn handle(program: &Program, ty: Ty, changes_hands: bool) -> Option<Crossing> {
    (!program.lifecycle(ty).holds_views).then_some(Crossing::Handle { ty, changes_hands })
}

impl Crossing {
    /// `is_given` says that the function does not just borrow it.
    pub(crate) fn inwards(
        program: &Program,
        ty: Ty,
        is_inout: bool,
        is_given: bool,
    ) -> Option<Self> {
        match (is_text(program, ty), is_inout) {
            _ if ty.has_no_value() => None,
            (true, _) => (!is_inout).then_some(Self::Text(ty)),
            (_, true) if is_plain(program, ty, false) => Some(Self::Inout(ty)),
            (_, false) if is_plain(program, ty, !is_given) => Some(Self::Value(ty)),
            _ => handle(program, ty, is_given),
        }
    }

    pub(crate) fn outwards(program: &Program, ty: Ty) -> Option<Self> {
        match () {
            _ if is_text(program, ty) => Some(Self::Text(ty)),
            _ if ty.has_no_value() => Some(Self::Value(Ty::VOID)),
            _ if program.types.is_fallible(ty) => {
                let payloads = program.types.fields(ty)[1..].iter();
                let payloads: Vec<_> = payloads
                    .map(|field| Self::outwards(program, field.ty))
                    .collect::<Option<_>>()?;
                let is_unchanged =
                    |payload: &Self| matches!(payload, Self::Value(ty) if *ty != Ty::VOID);
                Some(match payloads.iter().all(is_unchanged) {
                    true => Self::Value(ty),
                    false => Self::Fallible(ty, payloads),
                })
            }
            _ if is_plain(program, ty, false) => Some(Self::Value(ty)),
            _ => handle(program, ty, true),
        }
    }

    /// Itself, or else its payloads at any depth.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Fallible(_, payloads) => payloads.iter().flat_map(Self::leaves).collect(),
            _ => vec![self],
        }
    }
}
