//! Constants, strings and statics.

use nurl_mir::{Contents, Operand, StaticId, StaticOrigin};
use nurl_sema::Ty;

use super::Unit;
use super::shapes::Scalar;
use super::text::{Escaped, Piece, Value};

impl<'a> Unit<'a> {
    pub fn integer(&self, value: i64, ty: Ty) -> Value<'a> {
        match self.scalar(ty) {
            Scalar::Bool => Value::Word(if value & 1 == 1 { "true" } else { "false" }),
            Scalar::Int(bits) => Value::Int(value << (64 - bits) >> (64 - bits)),
            _ if value == 0 => Value::Word("null"),
            _ => Value::Address(value),
        }
    }

    /// Of any operand but a local.
    pub fn constant(&mut self, operand: Operand) -> Value<'a> {
        match operand {
            Operand::Int(value, ty) => self.integer(value, ty),
            Operand::Float(value, Ty::F32) => Value::Float(f64::from(value as f32).to_bits()),
            Operand::Float(value, _) => Value::Float(value.to_bits()),
            Operand::Text(text) => {
                let next = self.strings.len() as u32;
                Value::Text(*self.strings.entry(text).or_insert(next))
            }
            Operand::Function(id) => self.function_name(id),
            Operand::Static(id) => self.static_name(id),
            Operand::Zero(_) | Operand::Local(_) => Value::Word("zeroinitializer"),
        }
    }

    pub fn define_strings(&mut self) {
        let mut strings = Vec::from_iter(self.strings.drain());
        strings.sort_by_key(|string| string.1);
        for (text, number) in strings {
            let bytes = self.program.names[text].as_bytes();
            let head = (Value::Text(number), " = private unnamed_addr constant [", bytes.len() + 1);
            (head, " x i8] c\"", Escaped(bytes), "\\00\", align 1\n").put(&mut self.text);
        }
    }

    pub fn static_name(&mut self, id: StaticId) -> Value<'a> {
        self.statics.insert(id);
        Value::Global(&self.module.statics[id].symbol)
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
        let value = match &self.module.statics[id].contents {
            &Contents::Variable(Operand::Int(value, Ty::BOOL), _) => value.to_string(),
            &Contents::Variable(value, _) => self.constant(value).text(),
            Contents::ZeroedWords(_) => "zeroinitializer".into(),
            Contents::Table(entries) => format!(
                "[{}]",
                entries
                    .iter()
                    .map(|&entry| format!("ptr {}", self.constant(entry)))
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            Contents::Bytes(bytes) => ("c\"", Escaped(bytes), "\"").text(),
        };
        let linkage = if self.partition.is_shared_static[id] { "hidden" } else { "internal" };
        let (name, ty, debug) =
            (self.static_name(id), self.static_type(id), self.describe_global(id));
        put!(self.text, "{name} = {linkage} {ty} {value}, align 8{debug}");
    }
}
