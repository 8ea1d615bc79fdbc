//! The variables of earlier entries, and the code that passes them to the next one and back.

use std::collections::HashSet;
use std::fmt::Write;

use nurl_sema::{Program, Ty, TyKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    /// The session drops it at its end.
    Owned,
    Borrowed,
    /// It has been moved, or what it borrowed has. Its bits are kept for what the check still allows.
    Gone,
}

#[derive(Clone)]
pub struct Binding {
    pub name: String,
    /// As NURL spells it.
    pub ty: String,
    pub layout: String,
    pub is_mutable: bool,
    pub hold: Hold,
    pub address: u64,
    /// A later binding has its name.
    pub is_shadowed: bool,
}

/// How an entry gets a binding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// It stays at its address, where a closure may refer to it.
    InPlace,
    Moved,
    Lent,
}

impl Passing {
    pub fn mode(self) -> &'static str {
        match self {
            Self::InPlace => "inout",
            Self::Moved => "sink",
            Self::Lent => "",
        }
    }
}

impl Binding {
    /// Whether an entry or an edited file could give its type another layout.
    pub fn may_change(&self) -> bool {
        !matches!(&*self.ty, "i" | "u" | "f" | "b" | "s")
    }

    pub fn passing(&self, stays_usable: bool) -> Passing {
        match self.hold {
            Hold::Owned if self.is_mutable && stays_usable => Passing::InPlace,
            Hold::Owned => Passing::Moved,
            Hold::Borrowed | Hold::Gone => Passing::Lent,
        }
    }
}

/// The start of a function that has the bindings as its variables.
pub fn opening(name: &str, passed: &[(&Binding, Passing)]) -> String {
    let (mut params, mut body) = (String::new(), String::new());
    for &(Binding { name, ty, is_mutable, hold, .. }, passing) in passed {
        // A plain parameter would be taken over by code that keeps it. What is bound to an `inout` one is copied.
        let is_alias = *hold == Hold::Borrowed;
        let _ = write!(params, " {} {ty} {name}", if is_alias { "inout" } else { passing.mode() });
        if is_alias || *is_mutable && passing != Passing::InPlace {
            let _ = write!(body, " : {} {ty} {name} {name}", if *is_mutable { "~" } else { "" });
        }
    }
    format!("@ {name}{params} → v {{{body}")
}

/// The function that the program starts in. It calls `_harness_entry` with the bindings.
pub fn caller(passed: &[(&Binding, Passing)]) -> String {
    let (mut text, mut args) = (String::from("unsafe @ _harness → v {\n"), String::new());
    for (number, &(Binding { ty, address, .. }, passing)) in passed.iter().enumerate() {
        let place = format!(". # *{ty} {address} 0");
        if passing == Passing::Moved {
            let _ = writeln!(text, ": {ty} _{number} {place} ( mem_take _{number} )");
            let _ = write!(args, " _{number}");
        } else {
            let _ = write!(args, " {place}");
        }
    }
    text + &format!("( _harness_entry{args} )\n}}")
}

/// The function `_harness_keep_N`, which puts an address that lasts in word `number` at `places`.
pub fn keeper(number: usize, ty: &str, passing: Passing) -> String {
    let cell = format!(": *{ty} cell # *{ty} ( nurl_alloc + 1 Z {ty} )");
    let body = match passing {
        Passing::InPlace => format!(": *{ty} cell ( mem_addr value )"),
        Passing::Moved => format!("{cell} = . cell 0 value"),
        Passing::Lent => format!(
            "{cell} : ~ {ty} bits value ( nurl_memcpy cell ( mem_addr bits ) Z {ty} ) ( mem_forget bits )"
        ),
    };
    let (mode, store) = (passing.mode(), format!("( nurl_poke # s places {number} # i cell )"));
    format!("unsafe @ _harness_keep_{number} i places {mode} {ty} value → v {{ {body} {store} }}")
}

/// Tells a type from one of the same name that has been declared differently.
pub fn layout(program: &Program, ty: Ty) -> String {
    let (mut text, mut pending, mut seen) = (String::new(), vec![ty], HashSet::from([ty]));
    while let Some(ty) = pending.pop() {
        let types = &program.types;
        let mut parts = types.type_arguments(ty).to_vec();
        match types[ty] {
            TyKind::Pointer(target) => parts.push(target),
            TyKind::Closure { result, ref params } => {
                parts.extend(params.iter().map(|it| it.1).chain([result]))
            }
            _ if program.is_library_type(ty) => {}
            _ => parts.extend(types.fields(ty).iter().map(|field| field.ty)),
        }
        let _ = write!(text, "{}:", program.spell(ty));
        for variant in types.variants(ty) {
            let boxed = variant.payloads.iter().map(|&payload| program.is_boxed(payload));
            let _ = write!(text, "{}{:?}", &program.names[variant.name], Vec::from_iter(boxed));
            parts.extend(&variant.payloads);
        }
        text.extend(
            types.fields(ty).iter().map(|field| format!(" {}", &program.names[field.name])),
        );
        text.extend(parts.iter().map(|&part| format!(" {};", program.spell(part))));
        pending.extend(parts.into_iter().filter(|&part| seen.insert(part)));
    }
    text
}
