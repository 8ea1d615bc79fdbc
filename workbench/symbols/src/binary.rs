//! One ELF file and everything that is known of its addresses.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use nurl_wb_model::Frame;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol};

use crate::dwarf::DebugInfo;
use crate::elf::{Elf, Store};
use crate::real_path::RealPaths;
use crate::symtab::SymbolTable;
use crate::{Error, Symbol, debug_file, unwind};

/// A frame that borrows its text from the [`Binary`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location<'a> {
    /// Demangled.
    pub function: Option<&'a str>,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// Tells apart the blocks of one line; 0 for most.
    pub discriminator: u32,
    /// Whether this function was inlined into the next location's.
    pub inlined: bool,
}

impl Location<'_> {
    pub const UNKNOWN: Self = Self {
        function: None,
        file: None,
        line: None,
        column: None,
        discriminator: 0,
        inlined: false,
    };
}

/// An executable or shared library. Opening is cheap: tables are built as lookups need them, and
/// threads share them.
///
/// Addresses are the file's own, as `objdump` shows them. Look a return address up at one less.
pub struct Binary {
    path: PathBuf,
    cell: Cell,
    unwind_tables: OnceLock<unwind::Tables>,
    real_paths: RealPaths,
}

self_cell::self_cell!(
    struct Cell {
        owner: Store,
        #[not_covariant]
        dependent: Tables,
    }
);

struct Tables<'a> {
    store: &'a Store,
    elf: Elf<'a>,
    debug_file: OnceLock<Option<Elf<'a>>>,
    dwarf: OnceLock<Option<DebugInfo<'a>>>,
    symbols: OnceLock<SymbolTable<'a>>,
}

impl Binary {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::new(path, |store| Elf::open(path, store))
    }

    /// The separate debug file of a build, from the folders that hold them by id.
    pub fn by_build_id(id: &str) -> Option<Self> {
        let open = |path: PathBuf| Self::open(&path).ok();
        debug_file::paths_for(id).filter_map(open).find(|b| b.build_id().as_deref() == Some(id))
    }

    pub(crate) fn from_bytes(path: &Path, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::new(path, |store| Elf::parse(path, store.bytes(bytes.into())))
    }

    fn new(
        path: &Path,
        read: impl for<'a> FnOnce(&'a Store) -> Result<Elf<'a>, Error>,
    ) -> Result<Self, Error> {
        let cell = Cell::try_new(Store::default(), |store| {
            read(store).map(|elf| Tables {
                store,
                elf,
                debug_file: OnceLock::new(),
                dwarf: OnceLock::new(),
                symbols: OnceLock::new(),
            })
        })?;
        Ok(Self {
            path: path.to_owned(),
            cell,
            unwind_tables: OnceLock::new(),
            real_paths: RealPaths::default(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// In lower-case hex.
    pub fn build_id(&self) -> Option<String> {
        self.cell.with_dependent(|_, tables| tables.elf.build_id().map(debug_file::hex))
    }

    /// Whether there is DWARF, in the file or in a separate one.
    pub fn has_debug_info(&self) -> bool {
        self.cell.with_dependent(|_, tables| tables.dwarf_file().is_some())
    }

    /// The frames at an address, innermost first. Never empty: an unknown address has
    /// one frame, `??`.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        let mut locations = self.locations(address);
        if locations.is_empty() {
            locations.push(Location::default());
        }
        let frame = |location: Location| Frame {
            function: location.function.unwrap_or(Frame::UNKNOWN_FUNCTION).into(),
            file: location.file.map(|file| self.real_path(file)),
            line: location.line,
            column: location.column,
            inlined: location.inlined,
            module: Some(self.path.display().to_string()),
            offset: Some(address),
        };
        locations.into_iter().map(frame).collect()
    }

    /// A location's file without `..` or symbolic links, where it is on this machine.
    pub fn real_path(&self, recorded: &str) -> String {
        self.real_paths.of(recorded)
    }

    /// As [`Self::frames`] without copying text, so with files as recorded; empty for an unknown address.
    pub fn locations(&self, address: u64) -> Vec<Location<'_>> {
        self.cell.with_dependent(|_, tables| tables.locate(address))
    }

    /// The function symbol that holds an address; none for one between symbols.
    pub fn symbol(&self, address: u64) -> Option<&Symbol<'_>> {
        self.cell.with_dependent(|_, tables| tables.symbols().find(address))
    }

    /// Every function symbol, by address, with one name for each start.
    pub fn symbols(&self) -> &[Symbol<'_>] {
        self.cell.with_dependent(|_, tables| tables.symbols().all())
    }

    /// The address of a function, by any of its mangled names.
    pub fn address_of(&self, mangled: &str) -> Option<u64> {
        self.cell.with_dependent(|_, tables| {
            (tables.files().flat_map(|elf| elf.file.dynamic_symbols().chain(elf.file.symbols())))
                .find(|symbol| !symbol.is_undefined() && symbol.name() == Ok(mangled))
                .map(|symbol| symbol.address())
        })
    }

    /// The symbols that it takes from shared libraries.
    pub fn imports(&self) -> Vec<&str> {
        self.cell.with_dependent(|_, tables| {
            let undefined = tables.elf.file.dynamic_symbols().filter(|s| s.is_undefined());
            undefined
                .filter_map(|symbol| symbol.name().ok())
                .filter(|name| !name.is_empty())
                .collect()
        })
    }

    /// The bytes that are loaded at an address, to the end of their segment.
    pub fn bytes_at(&self, address: u64) -> Option<&[u8]> {
        self.cell.with_dependent(|_, tables| {
            tables.elf.file.segments().find_map(|segment| {
                let within = usize::try_from(address.checked_sub(segment.address())?).ok()?;
                segment.data().ok()?.get(within..).filter(|bytes| !bytes.is_empty())
            })
        })
    }

    /// Whether this is the code that signal handlers return to. The frame outside it was
    /// interrupted, so its address is not a return address.
    pub fn is_signal_return(&self, address: u64) -> bool {
        self.bytes_at(address).is_some_and(|code| code.starts_with(unwind::SIGNAL_RETURN))
    }

    /// Reads the ELF structure itself.
    pub fn with_elf<T>(&self, read: impl FnOnce(&object::File) -> T) -> T {
        self.cell.with_dependent(|_, tables| read(&tables.elf.file))
    }

    pub(crate) fn unwind_tables(&self) -> &unwind::Tables {
        self.unwind_tables.get_or_init(|| unwind::read_tables(self))
    }

    /// A section's addresses and decompressed contents.
    pub(crate) fn section(&self, name: &str) -> Option<(Range<u64>, Vec<u8>)> {
        self.with_elf(|file| {
            let section = file.section_by_name(name)?;
            let range = section.address()..section.address().checked_add(section.size())?;
            Some((range, section.uncompressed_data().ok()?.into_owned()))
        })
    }
}

impl<'a> Tables<'a> {
    fn debug_file(&self) -> Option<&Elf<'a>> {
        let find = || match self.elf.has_section(".debug_info") {
            true => None,
            false => debug_file::separate(&self.elf, self.store),
        };
        self.debug_file.get_or_init(find).as_ref()
    }

    fn files(&self) -> impl Iterator<Item = &Elf<'a>> {
        [&self.elf].into_iter().chain(self.debug_file())
    }

    fn dwarf_file(&self) -> Option<&Elf<'a>> {
        self.files().find(|elf| elf.has_section(".debug_info"))
    }

    fn symbols(&self) -> &SymbolTable<'a> {
        self.symbols.get_or_init(|| SymbolTable::read(self.files()))
    }

    fn locate(&self, address: u64) -> Vec<Location<'a>> {
        let load = || Some(DebugInfo::load(&self.elf, self.dwarf_file()?, self.store));
        let mut locations = Vec::with_capacity(8);
        let dwarf = self.dwarf.get_or_init(load).as_ref();
        if !dwarf.is_some_and(|dwarf| dwarf.locate(address, &mut locations))
            && let Some(function) = self.symbols().name_at(address, self.store)
        {
            let outermost = locations.pop().unwrap_or_default();
            locations.push(Location { function: Some(function), ..outermost });
        }
        locations
    }
}
