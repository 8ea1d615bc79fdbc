//! An accepted program, cut into parts and printed.

use std::path::{Path, PathBuf};

use nurl_codegen::{Subject, c, llvm};
use nurl_mir::{Cut, Module, Part, Partition};
use nurl_sema::Program;
use nurl_syntax::{Code, Diagnostic, SourceFile};

use crate::publish::{Publication, refuse_as_output};
use crate::{BuildError, BuildOptions, OptLevel, Split, render};

/// A program that the compiler has accepted.
pub struct Compiled<'a> {
    pub program: &'a Program<'a>,
    pub module: &'a Module,
    pub(crate) options: &'a BuildOptions,
    /// Rendered.
    pub warnings: String,
}

impl Compiled<'_> {
    fn own_files(&self) -> impl Iterator<Item = &SourceFile> {
        self.program.sources.iter().map(|(_, file)| file).filter(|file| !file.is_library)
    }

    /// The program's own files.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.own_files().map(|file| file.path.clone()).collect()
    }

    pub fn require_main(&self) -> Result<(), BuildError> {
        let program = self.program;
        if program.main().is_some() {
            return Ok(());
        }
        let error =
            Diagnostic::error(Code::BadMain, program.root_span(), "this program has no `main`")
                .help("add `@ main → i { … }`, or only check the file, with `nurl check`");
        Err(BuildError::Rejected(render(vec![error], &program.sources, self.options)))
    }

    /// Writes the `.gcno` file beside `data`, and removes that.
    pub fn publish_coverage_notes(&self, data: &Path) -> Result<(), BuildError> {
        let mut publication = Publication::default();
        publication
            .add_coverage_notes(data, self.module.coverage_notes.as_deref().unwrap_or_default())?;
        publication.commit()
    }

    pub fn refuse_as_output(&self, out: &Path) -> Result<(), BuildError> {
        refuse_as_output(out, &self.sources())
    }

    pub fn partition(&self) -> Partition {
        let own_bytes: usize = self.own_files().map(|file| file.text().len()).sum();
        self.cut(match self.options.split {
            _ if own_bytes < self.options.split_min_bytes => Cut::Parts(1),
            Split::OneModule => Cut::Parts(1),
            Split::Parts(parts) => Cut::Parts(parts),
            Split::Auto => Cut::BySize,
        })
    }

    /// The program in one part.
    pub(crate) fn whole(&self) -> Partition {
        self.cut(Cut::Parts(1))
    }

    fn cut(&self, cut: Cut) -> Partition {
        let mut partition =
            self.module.partition(self.program, cut, self.options.opt_level != OptLevel::O0);
        if self.options.keep_all {
            // An optimiser removes what is private to its module and not called.
            let homes = partition.parts.iter().flat_map(|part| &part.functions);
            homes.for_each(|&id| partition.is_shared[id] = true);
        }
        partition
    }

    fn subject<'a>(&'a self, partition: &'a Partition, part: &'a Part) -> Subject<'a> {
        let sanitizers = self.options.sanitizers;
        let options = nurl_codegen::Options {
            debug_info: self.options.debug_info,
            optimised: self.options.opt_level != OptLevel::O0,
            sanitize_address: sanitizers.address,
            sanitize_thread: sanitizers.thread,
            frame_pointers: !sanitizers.names().is_empty(),
        };
        Subject { program: self.program, module: self.module, partition, part, options }
    }

    pub fn llvm(&self, partition: &Partition, part: &Part) -> String {
        llvm::print(self.subject(partition, part))
    }

    pub fn c(&self, partition: &Partition, part: &Part) -> String {
        c::print(self.subject(partition, part))
    }

    /// The whole program as one file, for people to read: it always has its lines and its variables' names.
    pub fn whole_c(&self) -> String {
        let whole = self.whole();
        let mut subject = self.subject(&whole, &whole.parts[0]);
        subject.options.debug_info = true;
        c::print(subject)
    }

    /// The whole program as one module.
    pub fn whole_llvm(&self) -> String {
        let whole = self.whole();
        self.llvm(&whole, &whole.parts[0])
    }

    /// Of a shared library.
    pub fn c_header(&self) -> Option<String> {
        self.module.library.as_ref().map(|library| c::header(self.program, library))
    }

    pub fn mir(&self) -> String {
        nurl_mir::print(self.module, self.program)
    }
}
