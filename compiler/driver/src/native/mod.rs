//! From a back end's text to an executable or a shared library, through the machine's compiler and linker.

mod link;
mod objects;
mod recipe;
mod tools;

use std::path::PathBuf;

use nurl_mir::{Part, Partition};
use nurl_wb_process::Finished;

use self::recipe::Recipe;
pub(crate) use self::recipe::tool_environment;
use self::tools::{Early, Tools};
use crate::cache::{Cache, Kind, Witness};
use crate::error::failed;
use crate::{BuildError, BuildOptions, Compiled, Compiler, Effort};

pub(crate) struct Native<'a> {
    options: &'a BuildOptions,
    cache: &'a Cache,
    recipe: Recipe,
    tools: Tools,
}

/// A compiler that is starting up while the front end runs.
pub(crate) struct HeadStart(Option<Early>);

pub(crate) struct Linked {
    pub contents: Vec<u8>,
    pub parts: usize,
    pub library_units: usize,
}

impl<'a> Native<'a> {
    pub fn prepare(
        compiler: Compiler,
        options: &'a BuildOptions,
        cache: &'a Cache,
        witness: &Witness,
    ) -> Result<(HeadStart, Self), BuildError> {
        let tools = Tools::new()?;
        let recipe = Recipe::find(compiler, options, cache, witness, &tools)?;
        let early = recipe.early_compiler().and_then(|tool| Early::start(tools.inside(tool)));
        Ok((HeadStart(early), Self { options, cache, recipe, tools }))
    }

    fn print(&self, compiled: &Compiled, partition: &Partition, part: &Part) -> String {
        match self.recipe.compiler {
            Compiler::Llvm(_) => compiled.llvm(partition, part),
            Compiler::C { .. } => compiled.c(partition, part),
        }
    }

    pub fn assembly(self, compiled: &Compiled, effort: &mut Effort) -> Result<Vec<u8>, BuildError> {
        let whole = compiled.whole();
        let source = PathBuf::from("whole").with_extension(self.recipe.extension());
        self.tools.write(&source, self.print(compiled, &whole, &whole.parts[0]).as_bytes())?;
        effort.lap("print");
        let command = self.tools.inside(self.recipe.assemble(&source, "whole.s".as_ref()));
        self.judge_compile(&self.tools.run(&command, None)?)?;
        let assembly = self.tools.read("whole.s");
        effort.commands = self.tools.into_commands();
        effort.lap("compile");
        assembly
    }

    pub fn program(
        self,
        HeadStart(early): HeadStart,
        compiled: &Compiled,
        witness: &Witness,
        effort: &mut Effort,
    ) -> Result<Linked, BuildError> {
        let partition = compiled.partition();
        let (mut objects, mut jobs) = (Vec::new(), Vec::new());
        for part in &partition.parts {
            let kind = if part.is_library { Kind::Library } else { Kind::Part };
            let (object, job) = self.look_up(kind, &self.print(compiled, &partition, part))?;
            objects.push(object);
            jobs.extend(job);
        }
        effort.compiled_modules = jobs.len();
        effort.lap("print");
        let start_linker = || Early::start(self.tools.here(self.recipe.early_linker()?));
        let linker = self.compile(jobs, early, start_linker)?;
        effort.lap("compile");
        let contents = self.link(compiled, objects, linker, witness)?;
        effort.commands = self.tools.into_commands();
        effort.lap("link");
        let library_units = partition.parts.iter().filter(|part| part.is_library).count();
        let parts = partition.parts.len() - library_units + library_units.min(1);
        Ok(Linked { contents, parts, library_units })
    }

    fn judge_compile(&self, finished: &Finished) -> Result<(), BuildError> {
        let (said, compiler) =
            (finished.stderr.last_lines(20), self.recipe.compiler.program().display());
        let is_about_our_text = [".ll:", ".c:", ".nu:", "input module is broken"]
            .iter()
            .any(|sign| said.contains(sign));
        match finished.exit.success() {
            true => Ok(()),
            false if is_about_our_text => {
                Err(BuildError::Internal(format!("{compiler} refused the generated code:\n{said}")))
            }
            false => Err(failed(format!("{compiler} {}:\n{said}", finished.exit))),
        }
    }
}
