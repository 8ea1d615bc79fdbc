//! Finds the test functions and test programs in files and folders.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use nurl_driver::{BuildError, BuildOptions, TestFunction};
use nurl_syntax::TokenKind::{Ident, OpenParen};
use nurl_syntax::ast::{self, FunctionBody, TypeKind};
use nurl_syntax::{Interner, Token, lex, parser, sym};

use super::{Suite, Test};
use crate::files;
use crate::project::Programs;

const PREFIX: &str = "test_";

/// Without `paths` it searches the current folder, and takes programs only from folders called `tests`.
pub fn discover(paths: &[PathBuf], options: &BuildOptions) -> Result<Vec<Suite>, BuildError> {
    let here = [PathBuf::from(".")];
    let found = files::sources_in(if paths.is_empty() { &here } else { paths })?;
    let scans: Vec<_> = found.iter().map(|path| Scan::of(path)).collect();
    let mut callers = HashMap::<_, Vec<_>>::new();
    for scan in scans.iter().filter(|scan| scan.has_main) {
        scan.called.iter().for_each(|name| callers.entry(name).or_default().push(scan.path));
    }
    let (mut programs, mut suites) = (Programs::new(options), Vec::<Suite>::new());
    // Of the suites of test functions, by their sources.
    let mut positions = HashMap::new();
    for scan in &scans {
        let (path, file) =
            (scan.path, scan.path.canonicalize().unwrap_or_else(|_| scan.path.into()));
        // A program that calls its `test_` functions itself may set things up for them.
        let runs_own = scan.has_main && scan.tests.iter().any(|test| scan.called.contains(&test.0));
        let mut is_called = |name: &String| {
            callers.get(name).into_iter().flatten().any(|main| programs.imports(main, &file))
        };
        let tests: Vec<_> =
            scan.tests.iter().filter(|test| !runs_own && !is_called(&test.0)).collect();
        let test = |name: &str, line, function| Test {
            file: path.display().to_string(),
            name: name.into(),
            line,
            function,
            expected: None,
        };
        if tests.is_empty() {
            let is_asked_for =
                !paths.is_empty() || runs_own || path.iter().any(|part| part == "tests");
            if is_asked_for && (scan.has_main || scan.is_faulty) {
                suites.push(Suite {
                    source: path.into(),
                    tests: vec![test("", 1, None)],
                    ..Suite::default()
                });
            }
            continue;
        }
        let main = if scan.has_main { None } else { programs.main_of(path) };
        let source = main.unwrap_or_else(|| path.to_owned());
        let position = *positions.entry(source.clone()).or_insert_with(|| {
            suites.push(Suite { source, ..Suite::default() });
            suites.len() - 1
        });
        let suite = &mut suites[position];
        for (name, line) in tests {
            suite.tests.push(test(name, *line, Some(suite.functions.len())));
            suite.functions.push(TestFunction { file: file.clone(), name: name.clone() });
        }
    }
    if suites.is_empty() {
        let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let place = if paths.is_empty() { "this folder".into() } else { names.join(", ") };
        let wanted =
            "a function `test_…` without parameters, or a program with `main` in a folder of tests";
        return Err(BuildError::Usage(format!("there is no test in {place}: a test is {wanted}")));
    }
    Ok(suites)
}

/// The names of a text's test functions, and whether it has `main`. `None` unless it is made of declarations
/// alone, with more than imports and globals among them.
pub fn test_functions(text: String) -> Option<(Vec<String>, bool)> {
    let scan =
        Scan::of_text(Path::new(""), text).filter(|scan| !scan.is_faulty && scan.declares)?;
    Some((scan.tests.into_iter().map(|test| test.0).collect(), scan.has_main))
}

/// Whether the file itself declares `main`.
pub fn defines_main(path: &Path) -> bool {
    Scan::of(path).has_main
}

struct Scan<'a> {
    path: &'a Path,
    /// Each with its line.
    tests: Vec<(String, u32)>,
    /// The `test_` functions that the file's other functions call.
    called: HashSet<String>,
    has_main: bool,
    declares: bool,
    /// It may hold tests that could not be read, so its build has to say why.
    is_faulty: bool,
}

impl<'a> Scan<'a> {
    fn of(path: &'a Path) -> Self {
        let (tests, called) = Default::default();
        let unreadable =
            Scan { path, tests, called, has_main: false, declares: false, is_faulty: true };
        files::read(path).ok().and_then(|text| Self::of_text(path, text)).unwrap_or(unreadable)
    }

    fn of_text(path: &'a Path, text: String) -> Option<Self> {
        let (sources, file) = files::alone(path, text, false).ok()?;
        let (mut names, mut faults) = (Interner::default(), Vec::new());
        let tokens = lex(&sources[file], &mut names, &mut faults);
        let declared = parser::scan_declarations(&sources, &tokens, &mut faults);
        let name = |function: &ast::Function| &names[function.name.symbol];
        let (tests, others): (Vec<_>, Vec<_>) = declared
            .functions
            .iter()
            .partition(|it| name(it).starts_with(PREFIX) && can_be_test(it));
        let index = |offset| tokens.partition_point(|token| token.span.start < offset);
        let calls = others
            .iter()
            .flat_map(|it| tokens[index(it.span.start)..index(it.span.end)].windows(2));
        let called = calls.filter(|pair| (pair[0].kind, pair[1].kind) == (OpenParen, Ident));
        let mut tests: Vec<_> =
            tests.iter().map(|it| (name(it).to_owned(), sources.line(it.span))).collect();
        // A test whose declaration is broken is still listed, and fails to build.
        let is_test_name =
            |token: &&Token| token.kind == Ident && names[token.symbol].starts_with(PREFIX);
        if !faults.is_empty() && tests.is_empty() {
            let first = tokens.iter().find(is_test_name);
            tests.extend(
                first.map(|token| (names[token.symbol].to_owned(), sources.line(token.span))),
            );
        }
        let types = declared.structs.len() + declared.enums.len() + declared.traits.len();
        Some(Scan {
            path,
            tests,
            called: called
                .map(|pair| &pair[1])
                .filter(is_test_name)
                .map(|it| names[it.symbol].into())
                .collect(),
            has_main: others.iter().any(|function| function.name.symbol == sym::MAIN),
            declares: declared.functions.len() + declared.impls.len() + types > 0,
            is_faulty: !faults.is_empty(),
        })
    }
}

/// One that takes arguments, or gives something other than a verdict, is a helper.
fn can_be_test(function: &ast::Function) -> bool {
    let gives_verdict = match &function.result.kind {
        TypeKind::Named(name, _) => {
            matches!(name.symbol, sym::V | sym::B | sym::I | sym::I64 | sym::I32)
        }
        TypeKind::Option(_) | TypeKind::Result(..) => true,
        _ => false,
    };
    gives_verdict
        && function.params.is_empty()
        && function.type_params.is_empty()
        && matches!(function.body, FunctionBody::Block(_))
}
