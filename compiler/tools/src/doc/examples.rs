//! Turns examples into programs. Each keeps its lines and columns, so that every message points into the user's file.

use std::path::{Path, PathBuf};

use nurl_driver::{BuildError, BuildOptions, TestFunction};

use super::Source;
use crate::files;
use crate::outline::{Block, Comment, Line};
use crate::project::Programs;
use crate::testing::{Expected, Suite, Test, test_functions};

const TESTING: &str = "stdlib/std/testing.nu";
const RESULT_OPENER: &str = "( _is ";

/// Writes the programs into `folder`. A file's runs of statements share one build, and so do all the library's.
pub fn suites(
    sources: &[Source],
    folder: &Path,
    options: &BuildOptions,
) -> Result<Vec<Suite>, BuildError> {
    let folder = folder
        .canonicalize()
        .map_err(|cause| BuildError::Unwritable { path: folder.into(), cause })?;
    let mut writer = Writer { folder, files: 0, functions: 0 };
    let (mut suites, mut library, mut programs) =
        (Vec::new(), Suite::default(), Programs::new(options));
    for source in sources {
        let examples = examples_of(source, options)?;
        let imports = match source.is_library
            || files::has_extension(&source.path, "md")
            || examples.is_empty()
        {
            true => Vec::new(),
            false => [source.path.clone()]
                .into_iter()
                .chain(programs.main_of(&source.path))
                .map(|it| absolute(&it))
                .collect(),
        };
        let mut statements = Vec::new();
        for example in examples {
            match test_functions(code(&example.lines)) {
                Some((tests, has_main)) => {
                    suites.push(writer.program(source, &example, &imports, tests, has_main)?)
                }
                None if example.can_share_a_build() => statements.push(example),
                None => {
                    let mut alone = Suite { flags: example.flags.clone(), ..Suite::default() };
                    writer.statements(&mut alone, source, &[example], &imports)?;
                    suites.push(alone);
                }
            }
        }
        if source.is_library {
            writer.statements(&mut library, source, &statements, &imports)?;
        } else {
            suites.push(Suite::default());
            suites
                .last_mut()
                .map_or(Ok(()), |own| writer.statements(own, source, &statements, &imports))?;
        }
    }
    if !library.tests.is_empty() {
        // The library's examples use one another's modules freely.
        let modules = nurl_stdlib::FILES.iter().map(|(module, _)| format!("stdlib/{module}"));
        let parts = library.stand_ins.iter().map(|part| absolute(&part.0));
        library.source = writer.write(modules.chain(parts).map(|path| import(&path)).collect())?;
        suites.push(library);
    }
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

struct Example {
    name: String,
    /// Without comments. Each that has a result is wrapped in `_is`.
    lines: Vec<Line>,
    expected: Expected,
    flags: Vec<String>,
}

fn examples_of(source: &Source, options: &BuildOptions) -> Result<Vec<Example>, BuildError> {
    let mut found = Vec::new();
    if files::has_extension(&source.path, "md") {
        let blocks = Comment::examples_in_markdown(&files::read(&source.path)?);
        found.extend(blocks.into_iter().map(|lines| (None, lines)));
    } else {
        let outline = source.outline(options)?;
        let comments = outline.all_items().map(|item| (Some(item.name.clone()), &item.comment));
        for (name, comment) in [(None, &outline.summary)].into_iter().chain(comments) {
            found.extend(comment.blocks().into_iter().filter_map(|block| match block {
                Block::Example(lines) => Some((name.clone(), lines)),
                _ => None,
            }));
        }
    }
    found.retain(|example| !example.1.is_empty());
    let mut taken = std::collections::HashSet::new();
    let example = |(name, lines): (Option<String>, Vec<Line>)| {
        let line = lines[0].number;
        let name = match name {
            Some(name) if taken.insert(name.clone()) => name,
            Some(name) => format!("{name} at line {line}"),
            None => format!("line {line}"),
        };
        Example::read(name, lines).map_err(|(line, cause)| {
            BuildError::Rejected(format!("{}:{line}: error: {cause}\n", source.name))
        })
    };
    found.into_iter().map(example).collect()
}

impl Example {
    /// Takes in what the comments expect. An error has its line.
    fn read(name: String, lines: Vec<Line>) -> Result<Self, (u32, &'static str)> {
        let mut example = Example { name, lines, expected: Expected::default(), flags: Vec::new() };
        let (mut in_string, mut open_before) = (false, vec![0]);
        for at in 0..example.lines.len() {
            let line = &mut example.lines[at];
            let (comment, opened) = split_comment(&mut line.text, &mut in_string);
            let (number, open) = (line.number, open_before[at] + opened);
            open_before.push(open);
            let expected = &mut example.expected;
            if let Some(result) = comment.strip_prefix("=>") {
                // It may end an expression of several lines, or stand on the line below one.
                let last = (0..=at).rfind(|&at| !example.lines[at].text.trim().is_empty());
                let last = last.ok_or((number, "this result follows no expression"))?;
                let first = (0..=last).rfind(|&at| open_before[at] <= open).unwrap_or(last);
                if example.lines[first].text.trim_start().starts_with([':', ';', '$'])
                    || example.lines[first].text.trim_start().starts_with("= ")
                {
                    return Err((
                        number,
                        "a result follows an expression, which has a line to itself",
                    ));
                }
                expected.results.push((example.lines[first].number, result.trim().to_owned()));
                example.lines[first].prefix(RESULT_OPENER);
                example.lines[last].text += " )";
                continue;
            }
            match comment.split_once(": ") {
                Some(("out", text)) => {
                    *expected.output.get_or_insert_default() += &(text.replace(" | ", "\n") + "\n")
                }
                Some(("status", status)) => {
                    expected.status =
                        status.parse().map_err(|_| (number, "a status is a number"))?
                }
                Some(("panic", message)) => expected.panic = Some(message.into()),
                Some(("error", codes)) => {
                    expected.errors.extend(codes.split(' ').map(|code| (number, code.into())))
                }
                Some(("flags", flags)) => example.flags.extend(flags.split(' ').map(str::to_owned)),
                _ => {}
            }
        }
        Ok(example)
    }

    /// How many of its first lines are declarations, with a function or a type among them.
    fn declarations(&self) -> Option<usize> {
        (1..self.lines.len()).rfind(|&count| {
            self.lines[count - 1].text.trim_end().ends_with('}')
                && test_functions(code(&self.lines[..count])).is_some()
        })
    }

    fn can_share_a_build(&self) -> bool {
        self.flags.is_empty() && self.expected.errors.is_empty() && self.declarations().is_none()
    }
}

fn code(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
}

/// Cuts off the line's comment and gives its text, with the count of brackets that the code leaves open.
fn split_comment(line: &mut String, in_string: &mut bool) -> (String, i32) {
    let mut opened = 0;
    for (at, byte) in line.bytes().enumerate() {
        match byte {
            b'`' => *in_string = !*in_string,
            _ if *in_string => {}
            b'(' | b'{' => opened += 1,
            b')' | b'}' => opened -= 1,
            b'/' if line[at..].starts_with("//") => {
                return (line.split_off(at)[2..].trim().to_owned(), opened);
            }
            _ => {}
        }
    }
    (String::new(), opened)
}

impl Line {
    /// Puts text before the code, in its margin as far as there is room.
    fn prefix(&mut self, text: &str) {
        let code = self.text.trim_start();
        self.margin = (self.margin + self.text.len() - code.len()).saturating_sub(text.len());
        self.text = format!("{text}{code}");
    }
}

struct Writer {
    folder: PathBuf,
    files: usize,
    functions: usize,
}

impl Writer {
    fn write(&mut self, text: String) -> Result<PathBuf, BuildError> {
        self.files += 1;
        let path = self.folder.join(format!("examples-{}.nu", self.files));
        std::fs::write(&path, text)
            .map_err(|cause| BuildError::Unwritable { path: path.clone(), cause })?;
        Ok(path)
    }

    /// An example that is all declarations.
    fn program(
        &mut self,
        source: &Source,
        example: &Example,
        imports: &[String],
        tests: Vec<String>,
        has_main: bool,
    ) -> Result<Suite, BuildError> {
        let mut page = Page::default();
        example.lines.iter().for_each(|line| page.put(line, source));
        let testing = (!example.expected.results.is_empty()).then_some(TESTING);
        let own = source.is_library.then_some(&*source.name);
        let path =
            self.write(page.finish(imports.iter().map(String::as_str).chain(testing).chain(own)))?;
        let mut suite =
            Suite { source: path.clone(), flags: example.flags.clone(), ..Suite::default() };
        if has_main || tests.is_empty() {
            let expected = Expected { only_compiles: !has_main, ..example.expected.clone() };
            suite.tests.push(Test { expected: Some(expected), ..test_of(example, source, None) });
        }
        for name in tests.into_iter().filter(|_| !has_main) {
            let test = test_of(example, source, Some(suite.functions.len()));
            suite.tests.push(Test { name: format!("{}, {name}", test.name), ..test });
            suite.functions.push(TestFunction { file: path.clone(), name });
        }
        suite.stand_ins.push((path, source.name.clone()));
        Ok(suite)
    }

    /// Makes a function of each example, all in one file.
    fn statements(
        &mut self,
        suite: &mut Suite,
        source: &Source,
        examples: &[Example],
        imports: &[String],
    ) -> Result<(), BuildError> {
        if examples.is_empty() {
            return Ok(());
        }
        let (mut page, mut names) = (Page::default(), Vec::new());
        for example in examples {
            self.functions += 1;
            names.push(format!("_example_{}", self.functions));
            let is_import = |line: &&Line| {
                line.text.trim().is_empty() || line.text.trim_start().starts_with('$')
            };
            let imports = || example.lines.iter().take_while(is_import).count();
            let (head, body) =
                example.lines.split_at(example.declarations().unwrap_or_else(imports));
            head.iter().for_each(|line| page.put(line, source));
            let before = head.last().map_or(example.lines[0].number - 1, |line| line.number);
            page.append(before, &format!(" unsafe @ {} → v {{ ", names[names.len() - 1]));
            body.iter().for_each(|line| page.put(line, source));
            page.append(example.lines[example.lines.len() - 1].number + 1, "}");
        }
        suite.source =
            self.write(page.finish(imports.iter().map(String::as_str).chain([TESTING])))?;
        for (example, name) in examples.iter().zip(names) {
            suite.tests.push(test_of(example, source, Some(suite.functions.len())));
            suite.functions.push(TestFunction { file: suite.source.clone(), name });
        }
        suite.stand_ins.push((suite.source.clone(), source.name.clone()));
        Ok(())
    }
}

fn test_of(example: &Example, source: &Source, function: Option<usize>) -> Test {
    let (name, line, expected) =
        (example.name.clone(), example.lines[0].number, Some(example.expected.clone()));
    Test { file: source.name.clone(), name, line, function, expected }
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

    /// An import is still found beside the user's file, or in the current folder.
    fn put(&mut self, line: &Line, source: &Source) {
        let written =
            line.text.trim_start().strip_prefix('$').and_then(|rest| rest.split('`').nth(1));
        let beside = written
            .filter(|path| !path.starts_with("stdlib/"))
            .map(|path| (path, source.path.with_file_name(path)));
        let text = match beside
            .filter(|(_, path)| path.is_file() || path.with_added_extension("nu").is_file())
        {
            Some((written, path)) => line.text.replacen(written, &absolute(&path), 1),
            None => line.text.clone(),
        };
        self.append(line.number, &format!("{}{text}", " ".repeat(line.margin)));
    }

    fn finish<'a>(self, imports: impl Iterator<Item = &'a str>) -> String {
        self.0.into_iter().map(|line| line + "\n").chain(imports.map(import)).collect()
    }
}

/// As the text of a string literal.
fn absolute(path: &Path) -> String {
    std::path::absolute(path)
        .unwrap_or_else(|_| path.into())
        .to_string_lossy()
        .replace('\\', "\\\\")
}

fn import(path: &str) -> String {
    format!("$ `{path}`\n")
}
