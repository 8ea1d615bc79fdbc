//! C types, each with assertions that it is laid out as MIR says.

use nurl_sema::{Layout, Ty, TyKind};
use nurl_syntax::with_stack;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Unit, names};
use crate::naming::{field_name, type_name};

/// How C passes a value that is aligned to more than this depends on the compiler and its flags, so padding stands
/// in for greater alignments, and a wider vector is a struct.
const MAX_ALIGN: u64 = 16;

#[derive(Default)]
pub(super) struct Types {
    text: String,
    tags: FxHashMap<Ty, String>,
    /// How many types have each name.
    namesakes: FxHashMap<String, u32>,
    defined: FxHashSet<Ty>,
    /// Only pointed to so far. A debugger wants their members too.
    targets: Vec<Ty>,
    /// The names that `AT` takes.
    in_memory: FxHashSet<String>,
}

/// The prelude's name for a type that C has built in.
fn built_in(kind: &TyKind) -> Option<&'static str> {
    let width = |bits: u8| bits.ilog2() as usize - 3;
    Some(match *kind {
        TyKind::Bool => "_Bool",
        TyKind::Int { bits, signed: true } => ["i8", "i16", "i32", "i64"][width(bits)],
        TyKind::Int { bits, signed: false } => ["u8", "u16", "u32", "u64"][width(bits)],
        TyKind::Float { bits: 32 } => "f32",
        TyKind::Float { .. } => "f64",
        TyKind::Text | TyKind::Pointer(_) => "address",
        TyKind::Vector { bits: 128 } => "v128",
        _ => return None,
    })
}

impl Unit<'_> {
    /// A value of no bytes has no place in the C at all.
    pub fn is_empty(&self, ty: Ty) -> bool {
        self.program.types.size(ty) == 0
    }

    /// All addresses have one type.
    pub fn c_type(&mut self, ty: Ty) -> String {
        match built_in(&self.program.types[ty]) {
            Some(name) => name.into(),
            None if self.is_empty(ty) => "void".into(),
            None => {
                if self.types.defined.insert(ty) {
                    with_stack(|| self.define_struct(ty));
                }
                format!("struct {}", self.tag(ty))
            }
        }
    }

    /// For a variable or a field, where a debugger should know what an address points at.
    pub fn shown_type(&mut self, ty: Ty) -> String {
        match self.program.types[ty] {
            TyKind::Text if self.options.debug_info => "char *".into(),
            TyKind::Pointer(target) => self.shown_pointer_to(target),
            _ => self.c_type(ty),
        }
    }

    pub fn shown_pointer_to(&mut self, target: Ty) -> String {
        if !self.options.debug_info || self.is_empty(target) {
            "address".into()
        } else if built_in(&self.program.types[target]).is_some() {
            format!("{} *", self.shown_type(target))
        } else {
            self.types.targets.push(target);
            format!("struct {} *", self.tag(target))
        }
    }

    fn tag(&mut self, ty: Ty) -> String {
        if let Some(known) = self.types.tags.get(&ty) {
            return known.clone();
        }
        let name = type_name(self.program, ty);
        let count = self.types.namesakes.entry(name.clone()).or_default();
        *count += 1;
        let tag = if *count == 1 { names::identifier(&name) } else { names::variant(&name, count) };
        put!(self.types.text, "struct {tag};");
        self.types.tags.entry(ty).or_insert(tag).clone()
    }

    /// The value at an address.
    pub fn at(&mut self, ty: Ty, pointer: &str) -> String {
        let c_type = self.c_type(ty);
        let name = c_type.trim_start_matches("struct ");
        if self.types.in_memory.insert(name.into()) {
            put!(self.types.text, "IN_MEMORY({name}, {c_type});");
        }
        format!("AT({name}, {pointer})")
    }

    /// The name of a vector of `bytes` in lanes of one integer type, which `AT` takes too.
    pub fn lanes_type(&mut self, lane: &str, bytes: u64) -> String {
        let name = format!("{lane}$in{bytes}");
        if self.types.in_memory.insert(name.clone()) {
            put!(self.types.text, "typedef {lane} {name} __attribute__((vector_size({bytes})));");
            put!(self.types.text, "IN_MEMORY({name}, {name});");
        }
        name
    }

    pub fn field(&self, parent: Ty, index: usize) -> String {
        match field_name(self.program, parent, index) {
            "" => format!("_{index}"),
            name => names::identifier(name),
        }
    }

    fn define_struct(&mut self, ty: Ty) {
        let (tag, layout) = (self.tag(ty), self.program.types.layout(ty));
        let (members, offsets) = match self.program.types[ty] {
            TyKind::Vector { .. } => {
                let align = layout.align.min(MAX_ALIGN);
                (format!(" _Alignas({align}) u8 bytes[{}];", layout.size), Vec::new())
            }
            TyKind::Enum(_) => self.enum_members(ty),
            _ => self.struct_members(ty),
        };
        put!(self.types.text, "struct {tag} {{{members} }};");
        let align = layout.align.min(MAX_ALIGN);
        put!(self.types.text, "HAS_LAYOUT({tag}, {}, {align});", layout.size);
        for (field, offset) in offsets {
            put!(self.types.text, "HAS_OFFSET({tag}, {field}, {offset});");
        }
    }

    fn struct_members(&mut self, ty: Ty) -> (String, Vec<(String, u64)>) {
        let types = &self.program.types;
        let (layout, mut members, mut offsets, mut end) =
            (types.layout(ty), String::new(), Vec::new(), 0);
        let padding = |from: u64, to: u64, align: u64| match align > MAX_ALIGN && from < to {
            true => format!(" u8 $padding{from}[{}];", to - from),
            false => String::new(),
        };
        for (index, (field, &offset)) in types.fields(ty).iter().zip(&layout.offsets).enumerate() {
            // An option or a result keeps a byte for a payload of `v`.
            if types.is_fallible(ty) && field.ty == Ty::VOID {
                members += " u8 : 8;";
                end = offset + 1;
            } else if !self.is_empty(field.ty) {
                let name = self.field(ty, index);
                members += &padding(end, offset, types.layout(field.ty).align);
                members += &format!(" {} {name};", self.shown_type(field.ty));
                offsets.push((name, offset));
                end = offset + types.size(field.ty);
            }
        }
        members += &padding(end, layout.size, layout.align);
        // C's debug info has no type arguments, so a handle names its own in members of no size.
        let is_handle = matches!(&offsets[..], [(only, _)] if only == "ctl") && layout.size == 8;
        if self.options.debug_info && is_handle && layout.align == 8 {
            for (index, &argument) in types.type_arguments(ty).iter().enumerate() {
                members += &format!(" {} $T{index}[0];", self.shown_pointer_to(argument));
            }
        }
        (members, offsets)
    }

    /// The code uses the tag and the slots. The variants that overlap those are for debuggers.
    fn enum_members(&mut self, ty: Ty) -> (String, Vec<(String, u64)>) {
        let (program, tag) = (self.program, self.tag(ty));
        let (variants, slots) = (program.types.variants(ty), program.types.slot_count(ty));
        let (mut tag_type, mut views) = (String::from("i64"), String::new());
        let mut offsets = vec![("tag".into(), 0)];
        if self.options.debug_info && !variants.is_empty() {
            let cases: Vec<_> = (variants.iter())
                .map(|variant| names::variant(&program.names[variant.name], format!("of{tag}")))
                .collect();
            tag_type = format!("enum {tag}$2Etag");
            let cases = cases.join(", ");
            put!(self.types.text, "{tag_type} {{ {cases} }} __attribute__((mode(DI)));");
            for variant in variants {
                if variant.payloads.iter().any(|&payload| !self.is_empty(payload)) {
                    let members = self.payload_members(&variant.payloads);
                    let name = names::identifier(&program.names[variant.name]);
                    let name = if name == "tag" { names::variant(&name, "") } else { name };
                    views += &format!(" struct {{{members} }} {name};");
                }
            }
        }
        let mut members = format!(" {tag_type} tag;");
        if slots > 0 {
            members += &format!(" union {{ u64 $slots[{slots}];{views} }};");
            offsets.push(("$slots".into(), Layout::slot_offset(0)));
        }
        (members, offsets)
    }

    /// The unnamed bit-fields fill each slot up.
    fn payload_members(&mut self, payloads: &[Ty]) -> String {
        let member = |(slot, &payload): (usize, &Ty)| match () {
            _ if self.program.is_boxed(payload) => {
                format!(" {} _{slot};", self.shown_pointer_to(payload))
            }
            _ if self.is_empty(payload) => " u64 : 64;".into(),
            _ => format!(" {} _{slot}; u64 : 0;", self.shown_type(payload)),
        };
        payloads.iter().enumerate().map(member).collect()
    }

    pub fn finish_types(&mut self) -> String {
        while let Some(target) = self.types.targets.pop() {
            self.c_type(target);
        }
        std::mem::take(&mut self.types.text)
    }
}
