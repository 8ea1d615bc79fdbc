//! C and C++ projects as their own build systems leave them.

mod support;

use serde_json::Value;
use support::{Project, knobs};

const COMMIT: &str = "git add .; git -c user.name=t -c user.email=t@example.org commit -qm next";

fn names<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

#[test]
fn a_file_has_one_name_however_the_compiler_reached_it() {
    let project = knobs::project("");
    project
        .sh("mkdir -p build/deep; ln -s . link; cd link/build/deep; gcc -g ../../knobs.c -o knobs");
    let report =
        ["report", "build/deep/knobs", "--env", "LEAK=5", "--sarif", "sarif", "--json", "-"];
    let ran =
        project.wb(&report).exits(1).says(&format!("lose at knobs.c:{}", knobs::line("LEAK")));
    let (report, real) = (ran.json(), project.path("knobs.c").canonicalize().unwrap());
    assert_eq!(report["count"]["lines"][0]["file"], real.to_str().unwrap());
    assert_eq!(
        report["mem"]["peak_sites"][0]["stack"].as_array().unwrap().last().unwrap()["file"],
        real.to_str().unwrap()
    );
    assert!(project.read("sarif").contains(r#""knobs.c""#));
}

#[test]
fn a_block_from_xmalloc_is_its_callers() {
    let project = Project::new();
    project.write(
        "a.c",
        "#include <stdlib.h>\nvoid *xmalloc(int n) { return malloc(n); }\nvoid *volatile kept;\nint main(void) {\n\
         kept = xmalloc(30);\nkept = xmalloc(20);\nkept = 0;\n}\n",
    );
    project.sh("gcc -g a.c -o a");
    let mem = project.wb(&["mem", "./a", "--json", "-"]).exits(0).json();
    let lines = mem["peak_sites"].as_array().unwrap().iter().map(|site| &site["frame"]["line"]);
    assert_eq!(Vec::from_iter(lines), [5, 6]);
    project.wb(&["leakgate", "./a"]).exits(1).says(">     5 | kept = xmalloc(30)");
}

#[test]
fn a_libtool_wrapper_stands_for_its_program_and_other_scripts_get_advice() {
    let project = knobs::project("");
    // The helper leaks, as sed does.
    let script = "\nLEAK=9 ./helper\nexec .libs/lt-knobs\n";
    project.write(
        "wrapped",
        format!("#! /bin/sh\n\n# knobs - temporary wrapper script for .libs/knobs{script}"),
    );
    project.sh("chmod +x wrapped; mkdir .libs; cp knobs helper; cp knobs .libs/lt-knobs");
    let checked = project.wb(&["leakgate", "./wrapped", "--json", "-"]).exits(0).json();
    let checked = names(&checked["checked"], "executable");
    assert!(matches!(checked[..], [only] if only.ends_with(".libs/lt-knobs")), "{checked:?}");
    project.wb(&["leakgate", "./wrapped", "--only", "helper"]).exits(1);

    project.write("lose.c", "#include <stdlib.h>\n__attribute__((constructor)) void lose(void) { for (int i = 0; i < 9; i++) (void)!malloc(9); }\n");
    project.sh("gcc -shared -fPIC lose.c -o lose.so");
    let leaky_tool = "LD_PRELOAD=$LD_PRELOAD:./lose.so /bin/true; ./knobs";
    project.wb(&["leakgate", "sh", "--", "-c", leaky_tool]).exits(1).says("pick them with --only");
}

#[test]
fn what_is_no_program_is_named_for_what_it_is() {
    let project = knobs::project("");
    project.sh("gcc -shared -fPIC knobs.c -o libknobs.so");
    for (target, advice) in [
        ("./libknobs.so", "it is a library or an object file"),
        ("knobs.c", "build it with debug info"),
        ("make -s check", "`make -- -s check`"),
    ] {
        project.wb(&["report", target]).exits(2).says(advice);
    }
}

#[test]
fn the_programs_that_try_the_compiler_are_not_untested_code() {
    let project = Project::new();
    for probe in [
        "build/conftest",
        "build/CMakeFiles/3.25.1/CompilerIdC/id",
        "build/meson-private/sanitycheckc",
        "build/unused",
    ] {
        project.write(&format!("{probe}.c"), "int main(void) { return 0; }\n");
        project.sh(&format!("gcc --coverage -c {probe}.c -o {probe}.o"));
    }
    project
        .write("app.c", "int main(void) { return 0; }\n")
        .sh("gcc --coverage app.c -o build/app; build/app");
    for command in
        [&["coverage", "report", "build"][..], &["coverage", "build/app", "--objects", "build"]]
    {
        let coverage = project.wb(&[command, &["--json", "-"]].concat()).exits(0).json();
        assert_eq!(names(&coverage["files"], "path"), ["app.c", "build/unused.c"]);
    }
}

#[test]
fn a_count_says_what_the_build_did_to_it() {
    const NOTES: [&str; 2] = ["include the work of `--coverage`", "With debug info you get lines"];
    for (flags, expected) in
        [("", [false, false]), ("--coverage", [true, false]), ("-g0", [false, true])]
    {
        let ran = knobs::project(flags)
            .wb(&["report", "./knobs", "--skip", "sanitize,leakgate,mem"])
            .exits(0);
        assert_eq!(NOTES.map(|note| ran.stdout.contains(note)), expected, "{}", ran.stdout);
        assert!(!ran.stdout.contains("_sub_D_"), "{}", ran.stdout);
    }
}

#[test]
fn a_program_that_fails_is_one_problem_and_is_quoted() {
    let project = Project::new();
    project.write(
        "a.c",
        "#include <stdio.h>\nint main(void) { fputs(\"no config.ini\\n\", stderr); return 3; }\n",
    );
    for flags in ["--coverage", "-static"] {
        project.sh(&format!("gcc {flags} a.c -o a"));
        let ran =
            project.wb(&["report", "./a"]).exits(1).says("| no config.ini").says("--expect-exit");
        let problems: Vec<&str> =
            ran.stdout.lines().filter(|line| line.starts_with("problem")).collect();
        assert!(
            matches!(problems[..], [only] if only.ends_with("The program exited with status 3")),
            "{problems:?}"
        );
        assert!(project.read("nurl-wb-report/index.html").contains("<pre>no config.ini"));
    }
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let project = Project::new();
    // Not even root may make a file there.
    project
        .wb(&["report", "touch", "--out", "/sys/report", "--", "ran"])
        .exits(2)
        .says("cannot write /sys/report/");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_comparison_blames_growth_in_the_c_library_on_its_caller() {
    let project = Project::new();
    project.write(
        "a.c",
        "#include <stdio.h>\nchar text[32];\nvoid label(int n) {\n  snprintf(text, 32, FORMAT, n, n);\n}\n\
         int main(void) { for (int n = 0; n < 1000; n++) label(n); }\n",
    );
    project.sh(r#"gcc -g -DFORMAT='"%d"' a.c -o b; gcc -g -DFORMAT='"%d %x"' a.c -o a"#);
    let gated = project.wb(&["perf", "compare", "./b", "./a", "--fail-over", "1", "--junit", "-"]);
    gated.exits(1).says("with the libraries that it calls").says("label at a.c:4");

    let compared = project.wb(&["perf", "compare", "./b", "./a", "--json", "-"]).exits(0).json();
    assert_eq!(names(&compared["own_functions"], "name"), ["label"]);
    let own = |side: &str| compared["own_functions"][0][side].as_i64().unwrap();
    let unexplained = compared["change"].as_i64().unwrap() - (own("head_self") - own("base_self"));
    assert!(unexplained.abs() < 100, "{unexplained}");
}

#[test]
fn a_revision_is_built_with_its_submodules() {
    let project = Project::new();
    project.write("vendor/rounds.h", "#define ROUNDS 1000\n");
    project.write("app.c", "#include \"vendor/rounds.h\"\nvoid step(void) {}\nint main(void) { for (int n = 0; n < ROUNDS; n++) step(); }\n");
    project.sh(&format!("cd vendor; git init -q; {COMMIT}; cd ..; git init -q; {COMMIT}"));
    project.write("vendor/rounds.h", "#define ROUNDS 1500\n").sh(&format!("cd vendor; {COMMIT}"));
    let compare = [
        "perf",
        "compare",
        "app",
        "--base-rev",
        "HEAD",
        "--build",
        "gcc app.c -o app",
        "--json",
        "-",
    ];
    let compared = project.wb(&compare).exits(0).json();
    let step = compared["functions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|change| change["name"] == "step")
        .unwrap();
    assert_eq!([&step["base_calls"], &step["head_calls"]], [1000, 1500]);
}
