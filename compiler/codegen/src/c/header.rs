//! The header of a shared library, for C and C++.

use nurl_mir::{Crossing, Export, Library};
use nurl_sema::{Program, Ty, TyKind};
use nurl_syntax::with_stack;

use super::names;
use crate::naming::field_name;

/// Every header's first line, by which a build knows that it may replace the file.
const HEADER_BANNER: &str = "/* Written by nurl --shared. The next build replaces this file. */";

/// What C++ reserves besides, and the macros of C's own headers that are spelt like variables.
const ALSO_RESERVED: &str = "and catch class compl concept delete explicit export friend mutable namespace new \
    noexcept not operator or private protected public requires template this throw try typeid typename using virtual \
    xor bitand bitor decltype assert complex errno stderr stdin stdout EOF NULL";

pub fn header(program: &Program, library: &Library) -> String {
    let mut header = Header { program, library, types: String::new(), declared: Vec::new() };
    let functions: String = library.exports.iter().map(|export| header.function(export)).collect();
    let (mut handles, mut droppers) = (String::new(), String::new());
    for (ty, name) in &library.handles {
        put!(handles, "typedef struct {name} {name}; // {}", program.spell(*ty));
        put!(droppers, "void {}({name} *handle);", Library::dropper(name));
    }
    if !droppers.is_empty() {
        droppers.insert_str(0, "\n// Each releases a handle. Null is ignored.\n");
    }
    let (guard, types) = (library.name.to_uppercase(), header.types);
    let (last_panic, free_text) = (library.last_panic(), library.free_text());
    format!(
        "{HEADER_BANNER}
#ifndef NURL_{guard}_H
#define NURL_{guard}_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {{
#endif

{handles}{types}{functions}
// The message if this thread's last call panicked, and so returned zero; otherwise null.
// It lasts until the thread's next call.
const char *{last_panic}(void);

// Releases text that a function returned. Null is ignored.
void {free_text}(char *text);
{droppers}
#ifdef __cplusplus
}}
#endif

#endif
"
    )
}

struct Header<'a> {
    program: &'a Program<'a>,
    library: &'a Library,
    types: String,
    declared: Vec<(Crossing, String)>,
}

fn allowed(name: &str) -> String {
    let is_reserved = names::is_keyword(name) || ALSO_RESERVED.split(' ').any(|word| word == name);
    if is_reserved { format!("{name}_") } else { name.into() }
}

fn declaration(c_type: &str, name: &str) -> String {
    format!("{c_type}{}{}", if c_type.ends_with('*') { "" } else { " " }, allowed(name))
}

impl Header<'_> {
    fn function(&mut self, export: &Export) -> String {
        let mut text = String::new();
        let mut params = Vec::new();
        for (name, crossing) in &export.params {
            if let Crossing::Handle { changes_hands: true, .. } = crossing {
                put!(text, "// Takes `{}` over.", allowed(name));
            }
            let c_type = match crossing {
                Crossing::Text(_) => "const char *".into(),
                _ => self.crossing(crossing),
            };
            params.push(declaration(&c_type, name));
        }
        for leaf in export.result.leaves() {
            match *leaf {
                Crossing::Text(_) => {
                    put!(text, "// Release the text with {}.", self.library.free_text())
                }
                Crossing::Handle { ty, .. } => {
                    put!(text, "// Release the handle with {}.", Library::dropper(self.handle(ty)))
                }
                _ => {}
            }
        }
        let params = if params.is_empty() { "void".into() } else { params.join(", ") };
        let label = match allowed(&export.symbol) == export.symbol {
            true => String::new(),
            false => format!(" __asm__(\"{}\")", export.symbol),
        };
        let result = self.crossing(&export.result);
        format!("\n{text}{}({params}){label};\n", declaration(&result, &export.symbol))
    }

    fn handle(&self, ty: Ty) -> &str {
        self.library.handles.iter().find(|handle| handle.0 == ty).map_or("void", |handle| &handle.1)
    }

    fn crossing(&mut self, crossing: &Crossing) -> String {
        match *crossing {
            Crossing::Value(ty) => self.value(ty),
            Crossing::Inout(ty) => format!("{} *", self.value(ty)),
            Crossing::Text(_) => "char *".into(),
            Crossing::Handle { ty, .. } => format!("{} *", self.handle(ty)),
            Crossing::Fallible(ty, ref payloads) => {
                let members = [Crossing::Value(Ty::BOOL)].into_iter().chain(payloads.clone());
                self.record(crossing, ty, members.collect())
            }
        }
    }

    fn value(&mut self, ty: Ty) -> String {
        let types = &self.program.types;
        match types[ty] {
            _ if ty.has_no_value() => "void".into(),
            TyKind::Bool => "bool".into(),
            TyKind::Int { bits, signed } => format!("{}int{bits}_t", if signed { "" } else { "u" }),
            TyKind::Float { bits } => if bits == 32 { "float" } else { "double" }.into(),
            TyKind::Text => "const char *".into(),
            TyKind::Pointer(target) if types.is_scalar(target) => {
                declaration(&self.value(target), "*")
            }
            TyKind::Pointer(_) => "void *".into(),
            TyKind::Enum(_) => self.declare(&Crossing::Value(ty), ty, |header, name| {
                let cases = types.variants(ty).iter();
                let cases: Vec<_> = cases
                    .map(|case| format!("{name}_{}", &header.program.names[case.name]))
                    .collect();
                format!("typedef int64_t {name};\nenum {{ {} }};\n", cases.join(", "))
            }),
            _ => {
                let members = types.fields(ty).iter().map(|field| Crossing::Value(field.ty));
                self.record(&Crossing::Value(ty), ty, members.collect())
            }
        }
    }

    fn record(&mut self, crossing: &Crossing, ty: Ty, members: Vec<Crossing>) -> String {
        self.declare(crossing, ty, |header, name| {
            let mut text = format!("typedef struct {name} {{\n");
            for (index, member) in members.iter().enumerate() {
                let c_type = match header.program.types[ty] {
                    TyKind::Slice(element) if index == 0 => {
                        declaration(&header.value(element), "*")
                    }
                    _ => with_stack(|| header.crossing(member)),
                };
                if c_type != "void" {
                    put!(
                        text,
                        "    {};",
                        declaration(&c_type, field_name(header.program, ty, index))
                    );
                }
            }
            format!("{text}}} {name};\n")
        })
    }

    /// The name of a type that `define` gives the text of, the first time.
    fn declare(
        &mut self,
        crossing: &Crossing,
        ty: Ty,
        define: impl FnOnce(&mut Self, &str) -> String,
    ) -> String {
        if let Some(known) = self.declared.iter().find(|known| known.0 == *crossing) {
            return known.1.clone();
        }
        let mut name = self.library.type_name(self.program, ty);
        while self.declared.iter().any(|known| known.1 == name)
            || self.library.handles.iter().any(|handle| handle.1 == name)
        {
            name.push('_');
        }
        self.declared.push((crossing.clone(), name.clone()));
        let definition = define(self, &name);
        self.types += &format!("\n{definition}");
        name
    }
}
