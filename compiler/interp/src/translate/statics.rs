//! Constants, and the addresses of texts, statics and functions.

use nurl_mir::*;

use super::Unit;
use crate::LoadError;
use crate::foreign::{Callable, Signature};
use crate::memory::heap::{State, allocate_static};
use crate::scalars::float_word;

impl Unit<'_> {
    /// Of any scalar but a local, and the address of the thread's words.
    pub fn constant(&mut self, operand: Operand) -> Option<u64> {
        Some(match operand {
            Operand::Int(value, ty) => ty.wrap(value) as u64,
            Operand::Float(value, ty) => float_word(value, ty),
            Operand::Zero(_) => 0,
            Operand::Text(text) => *self.texts.entry(text).or_insert_with(|| {
                let bytes = self.program.names[text].as_bytes();
                allocate_static(bytes, bytes.len() + 1, State::Constant)
            }),
            Operand::Function(id) => self.function_address(id),
            Operand::Static(id) if self.module.statics[id].origin != StaticOrigin::ThreadWords => {
                self.static_address(id)
            }
            Operand::Static(_) | Operand::Local(_) => return None,
        })
    }

    fn bytes_of(&mut self, operand: Operand) -> [u8; 8] {
        self.constant(operand).unwrap_or(0).to_le_bytes()
    }

    fn static_address(&mut self, id: StaticId) -> u64 {
        if self.given.statics[id] == 0 {
            self.given.statics[id] = match &self.module.statics[id].contents {
                &Contents::Variable(value, ty) => {
                    let size = self.types.size(ty) as usize;
                    allocate_static(&self.bytes_of(value)[..size.min(8)], size, State::Global)
                }
                &Contents::ZeroedWords(count) => {
                    allocate_static(&[], 8 * count as usize, State::Global)
                }
                Contents::Table(entries) => {
                    let bytes: Vec<_> =
                        entries.iter().flat_map(|&entry| self.bytes_of(entry)).collect();
                    allocate_static(&bytes, 0, State::Constant)
                }
                Contents::Bytes(bytes) => allocate_static(bytes, 0, State::Constant),
            };
        }
        self.given.statics[id]
    }

    pub fn function_address(&mut self, id: FnId) -> u64 {
        let function = &self.module.functions[id];
        if function.is_foreign() {
            return self.foreign_address(id).unwrap_or(0);
        }
        if let Some(&(_, address)) = self.callables.get(&id) {
            return address;
        }
        let params: Vec<_> = function.params.iter().map(|&param| function.ty(param)).collect();
        let signature = Signature::new(self.types, &params, function.ty(function.result));
        match Callable::new(function.name.clone(), signature) {
            Ok(callable) => self.callables.entry(id).or_insert(callable).1,
            Err(cause) => {
                self.failure = Some(LoadError::AddressSpace(cause));
                0
            }
        }
    }

    /// Or why there is none.
    pub fn foreign_address(&mut self, id: FnId) -> Result<u64, String> {
        let Function { symbol, linkage, .. } = &self.module.functions[id];
        if let Some(&own) = self.exported.get(&**symbol) {
            return Ok(self.function_address(own));
        }
        if let Some(&given) = self.given.functions.get(&**symbol) {
            return Ok(given);
        }
        let library = match linkage {
            Linkage::Foreign { library, .. } => library.as_deref(),
            _ => None,
        };
        self.foreign.entry(id).or_insert_with(|| self.symbols.find(symbol, library)).clone()
    }
}
