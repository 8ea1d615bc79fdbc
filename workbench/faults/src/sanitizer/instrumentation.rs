//! Which sanitizers a binary was built with.

use nurl_wb_symbols::Binary;
use object::{Object, ObjectSymbol};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Instrumentation {
    pub address: bool,
    /// False beside clang's other runtimes, which hold UBSan's whether or not it is used.
    pub undefined: bool,
    /// On its own, or as part of AddressSanitizer.
    pub leak: bool,
    pub thread: bool,
    pub memory: bool,
    /// It names functions to ignore, which its runtime can match only by symbolizing for itself.
    pub own_suppressions: bool,
}

impl Instrumentation {
    /// clang links a runtime into the executable; gcc leaves its symbols to a shared library.
    pub fn of(binary: &Binary) -> Self {
        let mut found = Self::default();
        binary.with_elf(|file| {
            let (mut asan_linked_in, mut has_checked_code) = (false, false);
            let mut ubsan_linked_in = false;
            for symbol in file.dynamic_symbols().chain(file.symbols()) {
                let name = symbol.name_bytes().unwrap_or_default();
                match name.split(|&byte| byte == b'@').next().unwrap_or(name) {
                    b"__asan_init" if symbol.is_undefined() && !symbol.is_weak() => {
                        found.address = true
                    }
                    // Libraries refer to a runtime weakly, to learn whether there is one.
                    _ if symbol.is_undefined() && symbol.is_weak() => {}
                    b"__asan_init" => asan_linked_in = true,
                    b"__lsan_init" => found.leak = true,
                    b"__tsan_init" => found.thread = true,
                    b"__msan_init" => found.memory = true,
                    name if name.starts_with(b"asan.module_ctor") => has_checked_code = true,
                    name if name.starts_with(b"__ubsan_handle_") => {
                        found.undefined |= symbol.is_undefined();
                        ubsan_linked_in |= !symbol.is_undefined();
                    }
                    name if name.ends_with(b"san_default_suppressions") => {
                        found.own_suppressions |= !symbol.is_weak();
                    }
                    _ => {}
                }
            }
            // Linking with the flag, but not compiling with it, gives only the leak check.
            found.address |= asan_linked_in && (has_checked_code || file.symbol_table().is_none());
            let needs = |library: &[u8]| {
                let strings = file.section_by_name(".dynstr");
                let strings = strings.and_then(|s| object::ObjectSection::data(&s).ok());
                memchr::memmem::find(strings.unwrap_or_default(), library).is_some()
            };
            found.leak |=
                found.address || asan_linked_in || needs(b"\0libasan.so") || needs(b"\0liblsan.so");
            found.undefined |= ubsan_linked_in && !found.is_any();
        });
        found
    }

    pub fn is_any(self) -> bool {
        self.names().next().is_some()
    }

    /// As `-fsanitize=` spells them.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        let Self { address, undefined, leak, thread, memory, .. } = self;
        [
            (address, "address"),
            (undefined, "undefined"),
            (leak, "leak"),
            (thread, "thread"),
            (memory, "memory"),
        ]
        .into_iter()
        .filter_map(|(present, name)| present.then_some(name))
    }
}
