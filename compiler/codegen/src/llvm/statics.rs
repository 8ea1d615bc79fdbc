//! Constants, strings and statics.

use nurl_mir::{Contents, Operand, StaticId, StaticOrigin};
use nurl_sema::Ty;

use super::shapes::Scalar;
use super::{Mention, Unit, escaped, global};

impl Unit<'_> {
    pub fn integer(&self, value: i64, ty: Ty) -> String {
        match self.scalar(ty) {
            Scalar::Bool => (value & 1 == 1).to_string(),
            Scalar::Int(bits) => (value << (64 - bits) >> (64 - bits)).to_string(),
            _ if value == 0 => "null".into(),
            _ => format!("inttoptr (i64 {value} to ptr)"),
        }
    }

    /// Of any operand but a local.
    pub fn constant(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Int(value, ty) => self.integer(value, ty),
            // LLVM writes a `float` as the `double` of the same value.
            Operand::Float(value, ty) => format!(
                "0x{:016X}",
                if ty == Ty::F32 { f64::from(value as f32) } else { value }.to_bits()
            ),
            Operand::Text(text) => {
                let next = self.strings.len();
                format!("@.text{}", self.strings.entry(text).or_insert(next))
            }
            Operand::Function(id) => self.function_name(id),
            Operand::Static(id) => self.static_name(id),
            Operand::Zero(_) | Operand::Local(_) => "zeroinitializer".into(),
        }
    }

    pub fn define_strings(&mut self) {
        let mut strings: Vec<_> = self
            .strings
            .iter()
            .map(|(&text, &number)| (number, &self.program.names[text]))
            .collect();
        strings.sort();
        for (number, text) in strings {
            put!(
                self.text,
                "@.text{number} = private unnamed_addr constant [{} x i8] c\"{}\\00\", align 1",
                text.len() + 1,
                escaped(text.as_bytes())
            );
        }
    }

    pub fn static_name(&mut self, id: StaticId) -> String {
        if self.statics[id] == Mention::None {
            self.statics[id] = Mention::Named;
        }
        global(&self.module.statics[id].symbol)
    }

    /// `global TYPE` or `constant TYPE`, with what comes before it.
    fn static_type(&self, id: StaticId) -> String {
        let definition = &self.module.statics[id];
        match &definition.contents {
            &Contents::Variable(_, ty) if self.program.types.is_scalar(ty) => {
                format!("global {}", self.scalar(ty).in_memory())
            }
            &Contents::Variable(_, ty) => format!("global [{} x i8]", self.program.types.size(ty)),
            Contents::ZeroedWords(count) if definition.origin == StaticOrigin::ThreadWords => {
                // A library that is loaded late may find no room for `initialexec`.
                let model =
                    if self.module.library.is_some() { "localdynamic" } else { "initialexec" };
                format!("thread_local({model}) global [{count} x i64]")
            }
            Contents::ZeroedWords(count) => format!("global [{count} x i64]"),
            Contents::Table(entries) => format!("constant [{} x ptr]", entries.len()),
            Contents::Bytes(bytes) => format!("constant [{} x i8]", bytes.len()),
        }
    }

    pub fn declare_static(&mut self, id: StaticId) {
        let (name, ty) = (self.static_name(id), self.static_type(id));
        put!(self.text, "{name} = external hidden {ty}, align 8");
    }

    pub fn define_static(&mut self, id: StaticId) {
        self.statics[id] = Mention::Defined;
        let value = match &self.module.statics[id].contents {
            &Contents::Variable(Operand::Int(value, Ty::BOOL), _) => value.to_string(),
            &Contents::Variable(value, _) => self.constant(value),
            Contents::ZeroedWords(_) => "zeroinitializer".into(),
            Contents::Table(entries) => format!(
                "[{}]",
                entries
                    .iter()
                    .map(|&entry| format!("ptr {}", self.constant(entry)))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Contents::Bytes(bytes) => format!("c\"{}\"", escaped(bytes)),
        };
        let linkage = if self.partition.parts.len() > 1 { "hidden" } else { "internal" };
        let (name, ty, debug) =
            (self.static_name(id), self.static_type(id), self.describe_global(id));
        put!(self.text, "{name} = {linkage} {ty} {value}, align 8{debug}");
    }
}
