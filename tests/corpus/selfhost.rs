//! The compiler of `compiler/selfhost`: its bootstrap, and its parity with the corpus's expectations.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libtest_mimic::{Failed, Trial};

use crate::expectation::{Expectation, Mark};
use crate::judge::{Case, same};
use crate::support::{NURL, Project, Ran};

const TOP: &str = env!("CARGO_MANIFEST_DIR");
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/selfhost");
/// The programs inside the subset. Refusing one of them is a failure.
const INSIDE: &str = include_str!("../../compiler/selfhost/parity.txt");
const UNSUPPORTED: i32 = 4;

static BOOTSTRAP: LazyLock<Ran> = LazyLock::new(|| {
    let script = Path::new(TOP).join("compiler/selfhost/bootstrap.sh");
    Ran::of(Project::new().command(script).arg(FOLDER).env("NURL", NURL))
});

static RUNTIME: LazyLock<String> =
    LazyLock::new(|| Project::new().nurl(&["runtime-path"]).exits(0).stdout.trim_end().into());

/// `programs` are the corpus's, each with its name.
pub fn trials(programs: Vec<(String, PathBuf)>) -> Vec<Trial> {
    let inside: BTreeSet<_> = INSIDE.lines().filter(|line| !line.starts_with('#')).collect();
    let (mut trials, mut running, mut refused) = (Vec::new(), 0, 0);
    for (name, path) in programs {
        let source = fs::read_to_string(&path).unwrap();
        let (is_inside, is_refusal) =
            (inside.contains(&*name), Expectation::is_of_refusal(&source));
        if is_inside {
            *if is_refusal { &mut refused } else { &mut running } += 1;
        } else if is_refusal || source.contains("// flags: ") {
            continue;
        }
        let title = format!("selfhost/{}/{name}", if is_inside { "parity" } else { "outside" });
        trials.push(Trial::test(title, move || Ok(judge(&path, &source, is_inside)?)));
    }
    let listed = inside.len();
    trials.push(Trial::test("selfhost/parity_has_its_declared_total", move || {
        let total = format!("# {listed} programs: {running} run, and {refused} are refused.");
        assert_eq!(running + refused, listed, "parity.txt lists a program that does not exist");
        assert_eq!(INSIDE.lines().next(), Some(&*total));
        assert!(running >= 100);
        Ok(())
    }));
    let others: [(&str, fn()); 4] = [
        ("reaches_a_fixed_point", reaches_a_fixed_point),
        ("a_failed_stage_fails_the_bootstrap", a_failed_stage_fails_the_bootstrap),
        ("refuses_by_name", refuses_by_name),
        ("takes_files_as_they_are_saved", takes_files_as_they_are_saved),
    ];
    trials.extend(others.map(|(name, test)| {
        Trial::test(format!("selfhost/{name}"), move || {
            test();
            Ok::<_, Failed>(())
        })
    }));
    trials
}

fn compile(project: &Project, program: &Path) -> Ran {
    assert_eq!(BOOTSTRAP.status, Some(0), "the bootstrap failed:\n{}", BOOTSTRAP.stderr);
    Ran::of(project.command(format!("{FOLDER}/stage3/selfhost")).arg(TOP).arg(program))
}

/// A program outside the subset may be refused by name. If it is not, it has to be right too.
fn judge(program: &Path, source: &str, is_inside: bool) -> Result<(), String> {
    let expected = &Expectation::read(source);
    let case = Case { project: Project::new(), program, expected };
    let compiled = compile(&case.project, program);
    if !is_inside && compiled.status == Some(UNSUPPORTED) {
        return same("a refusal by name", compiled.stderr.contains("outside the subset: "), true);
    }
    let errors = expected.marks.iter().filter(|(_, code)| code.starts_with('E'));
    let marks = compiled.stderr.lines().map(|line| mark(line, program)).collect::<BTreeSet<_>>();
    same(&format!("the diagnostics in\n{}", compiled.stderr), marks, errors.cloned().collect())?;
    same("the compiler's status", compiled.status, Some(expected.is_refused.into()))?;
    if expected.is_refused {
        return Ok(());
    }
    // AddressSanitizer looks only at the functions that ask for it.
    let code = compiled.stdout.replace(" nounwind uwtable {\n", " sanitize_address uwtable {\n");
    case.project.write("program.ll", code).write("stdin", &expected.stdin);
    let mut clang = case.project.command("clang-19");
    clang.args(["-fsanitize=address", "-fuse-ld=lld", "-w", "program.ll", &RUNTIME, "-lm"]);
    Ran::of(&mut clang).exits(0);
    let mut command = case.project.command("timeout");
    command.args(["60", "./a.out"]);
    let output = case.run(command);
    case.compare(&output, &String::from_utf8_lossy(&output.stderr))
}

/// Of `FILE:LINE:COLUMN: error: MESSAGE [CODE]`. One in another file has line 0, which none can mark.
fn mark(diagnostic: &str, program: &Path) -> Mark {
    let place = diagnostic.strip_prefix(&format!("{}:", program.display()));
    let line = place.and_then(|place| place.split(':').next()?.parse().ok()).unwrap_or(0);
    (line, diagnostic.rsplit('[').next().unwrap().trim_end_matches(']').into())
}

fn reaches_a_fixed_point() {
    assert_eq!(BOOTSTRAP.status, Some(0), "{}", BOOTSTRAP.stderr);
    let read = |name: &str| fs::read_to_string(Path::new(FOLDER).join(name)).unwrap();
    let source = Path::new(TOP).join("compiler/selfhost/main.nu");
    // Stage 3 is optimised, and the bootstrap does not run it.
    let again = compile(&Project::new(), &source).exits(0).stdout;
    assert!(again == read("stage2/selfhost.ll") && again == read("stage3/selfhost.ll"));
    let checked = format!("cd '{FOLDER}' && grep stage record.txt | sha256sum --check");
    assert_eq!(Project::new().sh(&checked).lines().count(), 5);
}

/// The stages are stand-ins here: shell scripts, in which `nurl` and clang do as each case says.
fn a_failed_stage_fails_the_bootstrap() {
    let script = Path::new(TOP).join("compiler/selfhost/bootstrap.sh");
    let cases = [
        ("echo same", "echo same", 0, "Fixed point"),
        ("echo one", "echo other", 1, "no fixed point"),
        ("exit 4", "echo same", 1, "Stage 2 failed with status 4"),
        ("echo same", "echo same; exit 1", 1, "Stage 3 failed with status 1"),
        ("head -c 99M /dev/zero | tail -c 99M", "echo same", 1, "Stage 2 failed"),
    ];
    for (first, second, status, message) in cases {
        let project = Project::new();
        let builder = |stage: &str| {
            format!(
                "#!/bin/sh\ncase $1 in -O*) ;; *) echo \"$0\"; exit ;; esac\n\
                 printf '#!/bin/sh\\n%s\\n' '{stage}' >selfhost; chmod +x selfhost\n"
            )
        };
        project.write("nurl", builder(first)).write("clang", builder(second));
        project.write("out/record.txt", "stale").sh("chmod +x nurl clang");
        let mut command = project.command(&script);
        command.arg("out").env("NURL", "./nurl").env("CLANG", project.path("clang"));
        Ran::of(&mut command).exits(status).says(message);
        assert_eq!(project.path("out/record.txt").exists(), status == 0);
    }
}

/// The reference accepts each of these, and this compiler would give it another meaning.
fn refuses_by_name() {
    const START: &str = "$ `stdlib/core/string.nu`\n: D { String t }\n% Drop D { @ drop D d → v {} }\n\
        : H { String t D d }\n@ d → D { @ D { ( string_new ) } }\n@ same D x → D { x }\n";
    let deep = format!("@ main → i {{ {}1 }}", "+ 1 ".repeat(2000));
    let cases = [
        ("@ main → v { ( same ( d ) ) }", "borrowing from a temporary that has a destructor"),
        ("@ main → v { : ~ x ( d ) = x ( same x ) }", "a part of itself"),
        (
            "@ main → v { : x ( d ) : g \\ → v { ( same x ) } }",
            "captures a value with a destructor",
        ),
        (
            "@ main → v { : h @ H { ( string_new ) ( d ) } : t . h t = . h t ( string_new ) ( string_len t ) }",
            "outlives the replacement of what it borrows",
        ),
        (
            "@ eat H h → v { ( string_free . h t ) }\n@ main → v { ( eat @ H { ( string_new ) ( d ) } ) }",
            "consuming a part of a parameter",
        ),
        (
            "@ ping String t → v { ? F { ( pong t ) } { ( string_free t ) } }\n\
             @ pong String t → v { ( ping t ) }\n@ main → v { ( ping ( string_new ) ) }",
            "mutual recursion that keeps a plain parameter",
        ),
        (
            "@ main → v { : x ( string_new ) : ~ y ( string_new ) ~ F { = y x } ( string_len x ) }",
            "outlives the replacement of what it borrows",
        ),
        (&deep, "nesting more than 1000 deep"),
    ];
    let project = Project::new();
    for (rest, refusal) in cases {
        project.write("case.nu", format!("{START}{rest}\n")).nurl(&["check", "case.nu"]).exits(0);
        compile(&project, Path::new("case.nu")).exits(UNSUPPORTED).says(refusal);
    }
}

fn takes_files_as_they_are_saved() {
    let project = Project::new();
    let source = "// é\n@ main → v {\n    ( nurl_println `a\nb` )\n}\n";
    let compiled = |text: &str| compile(&project, &project.write("é x.nu", text).path("é x.nu"));
    let clean = compiled(source).exits(0).stdout;
    assert!(
        compiled(&format!("\u{feff}{}", source.replace('\n', "\r\n"))).exits(0).stdout == clean
    );
    compiled("@ main → v { `é` nothing }").exits(1).says("é x.nu:1:14: error:");
    compile(&project, Path::new("absent.nu")).exits(2).says("cannot read absent.nu");
}
