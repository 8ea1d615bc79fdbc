//! The frames at the call sites of records, each looked up once.

use std::path::Path;
use std::rc::Rc;

use nurl_wb_model::{Frame, Stack};
use nurl_wb_symbols::{Binaries, Origin, Symbol};
use rustc_hash::FxHashMap;

use crate::layout::{Node, ROOT, TRUNCATED};
use crate::record::Record;

const TRUNCATED_NAME: &str = "[outer frames left out]";

/// The index of a call site in [`CallSites`].
pub type SiteId = usize;

pub struct CallSites<'a> {
    binaries: &'a Binaries,
    ids: FxHashMap<(Option<&'a Path>, u32), SiteId>,
    frames: Vec<Rc<[Frame]>>,
}

impl<'a> CallSites<'a> {
    pub fn new(binaries: &'a Binaries) -> Self {
        let frames = vec![Rc::from([]), Rc::from([Frame::named(TRUNCATED_NAME)])];
        CallSites { binaries, ids: FxHashMap::default(), frames }
    }

    pub fn id(&mut self, record: &'a Record, index: u32) -> SiteId {
        if index <= TRUNCATED {
            return index as SiteId;
        }
        let node = &record.nodes[index as usize];
        let module = record.path(node.module);
        *self.ids.entry((module, node.address)).or_insert_with(|| {
            self.frames.push(look_up(self.binaries, module, node).into());
            self.frames.len() - 1
        })
    }

    /// Innermost first, without noise.
    pub fn frames(&self, id: SiteId) -> Rc<[Frame]> {
        self.frames[id].clone()
    }

    pub fn stack(&mut self, record: &'a Record, mut index: u32) -> Stack {
        let mut stack = Stack::new();
        while index != ROOT {
            let id = self.id(record, index);
            stack.extend_from_slice(&self.frames[id]);
            index = record.nodes[index as usize].parent;
        }
        stack
    }
}

/// Frames that every allocation has, or that are not the program's.
pub fn is_noise(frame: &Frame) -> bool {
    const ALLOCATORS: [&str; 9] = [
        "malloc",
        "calloc",
        "realloc",
        "reallocarray",
        "posix_memalign",
        "aligned_alloc",
        "memalign",
        "valloc",
        "pvalloc",
    ];
    let module_name = frame.module.as_deref().and_then(|module| module.rsplit('/').next());
    Origin::of(frame).is_noise()
        || frame.function.starts_with("operator new")
        || ALLOCATORS.contains(&frame.function.as_str())
        || module_name.is_some_and(|name| name.starts_with("nurl-wb-") && name.ends_with(".so"))
}

fn is_glibc(module: &Path) -> bool {
    module.ends_with("libc.so.6") || module.ends_with("ld-linux-x86-64.so.2")
}

fn look_up(binaries: &Binaries, module: Option<&Path>, node: &Node) -> Vec<Frame> {
    let address = u64::from(node.address);
    let named = |function: &str| {
        let (offset, module) =
            (module.map(|_| address), module.map(|path| path.display().to_string()));
        vec![Frame { module, offset, ..Frame::named(function) }]
    };
    let mut frames = match module.and_then(|module| binaries.get(module)) {
        // Every stack passes through glibc, whose debug info takes longer to unpack than all else.
        Some(binary) if is_glibc(binary.path()) => {
            named(&binary.symbol(address).map_or(Frame::UNKNOWN_FUNCTION.into(), Symbol::name))
        }
        Some(binary) => binary.frames(address),
        None => named(Frame::UNKNOWN_FUNCTION),
    };
    // The unwind tables of a stripped binary still tell its functions apart.
    if let ([frame], Some(name)) = (frames.as_mut_slice(), module.and_then(Path::file_name))
        && frame.function == Frame::UNKNOWN_FUNCTION
        && node.function != 0
    {
        frame.function = format!("{}+{:#x}", name.display(), node.function);
    }
    frames.retain(|frame| !is_noise(frame));
    frames
}
