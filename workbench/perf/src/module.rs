//! Names the addresses of one file that a program has mapped.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use nurl_wb_model::Frame;
use nurl_wb_symbols::{Binaries, Binary, Location};

use crate::functions::{Functions, has_lines};

pub struct Module {
    path: String,
    binary: Option<Arc<Binary>>,
    has_lines: bool,
    functions: OnceCell<Functions>,
}

impl Module {
    /// A file, or a name in brackets.
    pub fn open(path: &Path, binaries: &Binaries) -> Self {
        let binary = binaries.get(path);
        let has_lines =
            binary.as_ref().is_some_and(|binary| binary.with_elf(|elf| has_lines(elf, path)));
        let path = path.to_string_lossy().into_owned();
        Module { path, binary, has_lines, functions: OnceCell::new() }
    }

    /// Innermost first, and never empty.
    pub fn locations(&self, address: u64) -> Vec<Location<'_>> {
        let binary = self.binary.as_ref().filter(|_| self.has_lines);
        let locations = binary.map(|binary| binary.locations(address));
        locations.filter(|known| !known.is_empty()).unwrap_or_else(|| vec![Location::default()])
    }

    /// The function of a location, at no line.
    pub fn frame(&self, location: Location, address: u64) -> Frame {
        Frame {
            function: match (location.function, location.file) {
                // A NURL program's C entry point would otherwise be counted with the `main` that it calls.
                (Some("main"), Some(file)) if file.ends_with("<generated>") => "nu.gen.main".into(),
                (Some(name), _) => name.into(),
                (None, _) => self.function_name(address),
            },
            file: self
                .binary
                .as_ref()
                .zip(location.file)
                .map(|(binary, file)| binary.real_path(file)),
            inlined: location.inlined,
            module: Some(self.path.clone()),
            ..Frame::default()
        }
    }

    fn function_name(&self, address: u64) -> String {
        if self.path.starts_with('[') {
            return self.path.clone();
        }
        let file_name = self.path.rsplit('/').next().unwrap_or_default();
        let Some(binary) = &self.binary else { return format!("{file_name}+{address:#x}") };
        if let Some(symbol) = binary.symbol(address) {
            return symbol.name().into_owned();
        }
        let functions = self.functions.get_or_init(|| binary.with_elf(Functions::read));
        if functions.is_plt(address) {
            "[plt]".into()
        } else {
            format!("{file_name}+{:#x}", functions.around(address).start)
        }
    }
}
