//! Turns examples into programs. Each keeps its lines and columns, so that every message points into the user's file.

use std::path::{Path, PathBuf};

use nurl_driver::{BuildError, BuildOptions, Generated, TestFunction};

use super::Source;
use super::examples::{Example, code, examples_of};
use crate::outline::Line;
use crate::project::Programs;
use crate::testing::{Expected, Suite, Test, test_functions};

const TESTING: &str = "stdlib/std/testing.nu";
/// Where the library's examples lie. The library's own folder would lend them its rights.
const LIBRARY_EXAMPLES: &str = "/nurl/examples";

/// A file's runs of statements share one build, and so do all the library's.
pub fn suites(sources: &[Source], options: &BuildOptions) -> Result<Vec<Suite>, BuildError> {
    let (mut suites, mut library) = (Vec::new(), Suite::default());
    let (mut programs, mut count) = (Programs::new(options), 0);
    for source in sources {
        let examples = examples_of(source, options)?;
        let mut imports = Vec::new();
        if !(source.is_library || source.is_markdown() || examples.is_empty()) {
            imports.extend([source.path.clone()].into_iter().chain(programs.main_of(&source.path)));
        }
        let mut writer = Writer { source, imports, count: &mut count };
        let mut statements = Vec::new();
        for example in examples {
            match test_functions(code(&example.lines)) {
                Some((tests, has_main)) => suites.push(writer.program(&example, tests, has_main)),
                None if example.can_share_a_build() => statements.push(example),
                None => {
                    let mut alone = Suite { flags: example.flags.clone(), ..Suite::default() };
                    writer.statements(&mut alone, &[example]);
                    suites.push(alone);
                }
            }
        }
        let mut own = Suite::default();
        writer.statements(if source.is_library { &mut library } else { &mut own }, &statements);
        suites.push(own);
    }
    // The library's examples use one another's modules freely.
    let modules = nurl_stdlib::FILES.iter().map(|(module, _)| import(&format!("stdlib/{module}")));
    library.source = path_in(LIBRARY_EXAMPLES.as_ref(), count + 1);
    library.generated.push(Generated {
        path: library.source.clone(),
        name: "the library's examples".into(),
        text: modules.collect(),
        imports: library.generated.iter().map(|part| part.path.clone()).collect(),
    });
    suites.push(library);
    suites.retain(|suite| !suite.tests.is_empty());
    if suites.is_empty() {
        let forms =
            "code that is indented or fenced in a `///` comment, or a `nurl` block in Markdown";
        return Err(BuildError::Usage(format!(
            "there is no example in these files: an example is {forms}"
        )));
    }
    Ok(suites)
}

/// No source of the user's has such a name.
fn path_in(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("examples-{number}.doctest"))
}

/// Makes the programs of one source.
struct Writer<'a> {
    source: &'a Source,
    /// What each example sees without asking.
    imports: Vec<PathBuf>,
    /// Of the files of all sources.
    count: &'a mut usize,
}

impl Writer<'_> {
    /// Makes the page the file that the suite's build starts from.
    fn add<'m>(&mut self, suite: &mut Suite, page: Page, modules: impl Iterator<Item = &'m str>) {
        *self.count += 1;
        let own = std::path::absolute(&self.source.path).unwrap_or_default();
        let folder = own.parent().filter(|_| !self.source.is_library);
        suite.source = path_in(folder.unwrap_or(LIBRARY_EXAMPLES.as_ref()), *self.count);
        suite.generated.push(Generated {
            path: suite.source.clone(),
            name: self.source.name.clone(),
            text: page.0.into_iter().map(|line| line + "\n").chain(modules.map(import)).collect(),
            imports: self.imports.clone(),
        });
    }

    /// An example that is all declarations.
    fn program(&mut self, example: &Example, tests: Vec<String>, has_main: bool) -> Suite {
        let (mut page, source) = (Page::default(), self.source);
        example.lines.iter().for_each(|line| page.put(line));
        let testing = (!example.expected.results.is_empty()).then_some(TESTING);
        let own = source.is_library.then_some(&*source.name);
        let mut suite = Suite { flags: example.flags.clone(), ..Suite::default() };
        self.add(&mut suite, page, testing.into_iter().chain(own));
        if has_main || tests.is_empty() {
            let expected = Expected { only_compiles: !has_main, ..example.expected.clone() };
            suite.tests.push(Test { expected: Some(expected), ..self.test(example, None) });
        }
        for name in tests.into_iter().filter(|_| !has_main) {
            let test = self.test(example, Some(suite.functions.len()));
            suite.tests.push(Test { name: format!("{}, {name}", test.name), ..test });
            suite.functions.push(TestFunction { file: suite.source.clone(), name });
        }
        suite
    }

    /// Makes a function of each example, all in one file.
    fn statements(&mut self, suite: &mut Suite, examples: &[Example]) {
        if examples.is_empty() {
            return;
        }
        let (mut page, first) = (Page::default(), suite.functions.len());
        let names = || (first..).map(|number| format!("_example_{number}"));
        for (example, name) in examples.iter().zip(names()) {
            let is_import = |line: &&Line| {
                line.text.trim().is_empty() || line.text.trim_start().starts_with('$')
            };
            let imports = || example.lines.iter().take_while(is_import).count();
            let (head, body) =
                example.lines.split_at(example.declarations().unwrap_or_else(imports));
            head.iter().for_each(|line| page.put(line));
            let before = head.last().map_or(example.lines[0].number - 1, |line| line.number);
            page.append(before, &format!(" unsafe @ {name} → v {{ "));
            body.iter().for_each(|line| page.put(line));
            page.append(example.lines[example.lines.len() - 1].number + 1, "}");
        }
        self.add(suite, page, [TESTING].into_iter());
        for (example, name) in examples.iter().zip(names()) {
            suite.tests.push(self.test(example, Some(suite.functions.len())));
            suite.functions.push(TestFunction { file: suite.source.clone(), name });
        }
    }

    fn test(&self, example: &Example, function: Option<usize>) -> Test {
        let (name, line, expected) =
            (example.name.clone(), example.lines[0].number, Some(example.expected.clone()));
        Test { file: self.source.name.clone(), name, line, function, expected }
    }
}

/// A file that is blank but for the lines that are put in it.
#[derive(Default)]
struct Page(Vec<String>);

impl Page {
    fn append(&mut self, number: u32, text: &str) {
        let index = number.saturating_sub(1) as usize;
        self.0.resize(self.0.len().max(index + 1), String::new());
        self.0[index] += text;
    }

    fn put(&mut self, line: &Line) {
        self.append(line.number, &format!("{}{}", " ".repeat(line.margin), line.text));
    }
}

fn import(module: &str) -> String {
    format!("$ `{module}`\n")
}
