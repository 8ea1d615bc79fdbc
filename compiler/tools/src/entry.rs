//! `nurl run --entry`: a program that calls one function, and prints its result.

use std::ffi::OsString;
use std::path::Path;

use nurl_driver::{BuildError, BuildOptions, Input};
use nurl_sema::{Function, Program, Ty};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::flat_name;

use crate::arguments::{Callee, Shapes};

/// What to build the file with, and what to run it with.
pub struct Invocation {
    pub harness: String,
    pub words: Vec<OsString>,
}

pub fn invocation(
    file: &Path,
    options: &BuildOptions,
    name: &str,
    args: &[OsString],
) -> Result<Invocation, BuildError> {
    nurl_driver::load(Input::File(file), options, |program| {
        program.check();
        if program.has_errors() {
            let errors =
                nurl_driver::render(program.diagnostics.clone(), &program.sources, options);
            return Err(BuildError::Rejected(errors));
        }
        let (function, mut shapes) = (function_called(program, file, name)?, Shapes::default());
        let refusal = |reason| BuildError::Usage(format!("cannot call `{name}`: {reason}"));
        let callee = shapes.callee(program, function).map_err(refusal)?;
        let words =
            words(&shapes, &callee, program.required_params(function), args).map_err(refusal)?;
        let (bindings, call) = callee.call(&shapes, args.len());
        // A text is printed as it is, so that scripts can use it.
        let print = match function.result {
            Ty::TEXT => "nurl_println",
            ty if program.is_library_type(ty) && program.spell(ty) == "String" => "_harness_print",
            _ => "_harness_show",
        };
        let (makers, changes) = (shapes.makers(), callee.show_changes(args.len()));
        let harness =
            format!("{makers}@ _harness → v {{\n{bindings}( {print} {call} )\n{changes}}}\n");
        Ok(Invocation { harness, words })
    })
}

/// Several files may each have a private function of one name; the root file's comes first.
pub(crate) fn function_called<'a>(
    program: &'a Program,
    file: &Path,
    name: &str,
) -> Result<&'a Function, BuildError> {
    let root = program.sources.file_of(program.root_span());
    let functions = program.roots().iter().map(|&id| &program.functions[id]);
    let named = functions.filter(|function| flat_name(&function.name) == flat_name(name));
    named.min_by_key(|function| program.sources.file_of(function.span) != root).ok_or_else(|| {
        let file = file.display();
        BuildError::Usage(format!("{file} has no function `{name}` without type parameters"))
    })
}

fn words(
    shapes: &Shapes,
    callee: &Callee,
    required: usize,
    args: &[OsString],
) -> Result<Vec<OsString>, String> {
    if !(required..=callee.params.len()).contains(&args.len()) {
        let params =
            callee.params.iter().map(|it| format!(" {} {}", shapes[it.shape].spelling, it.name));
        let (name, params) = (&callee.name, params.collect::<String>());
        return Err(format!(
            "it is `@ {name}{params}`, but is given {}",
            counted(args.len(), "argument")
        ));
    }
    let mut words = Vec::new();
    for (param, argument) in callee.params.iter().zip(args) {
        let value = shapes.read(param.shape, argument);
        let value = value.map_err(|mistake| format!("for `{}`, {mistake}", param.name))?;
        shapes.encode(param.shape, &value, &mut words);
    }
    Ok(words)
}
