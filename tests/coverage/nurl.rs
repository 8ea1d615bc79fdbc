//! Honest coverage of NURL programs. A comment `// ran N` gives the count that its line must have,
//! and `// ran N, took A B` its branches too; a line without `took` must have none.

use serde_json::{Value, json};

use crate::agreement::Counts;
use crate::support::{NURL, Project};
use crate::{branches, file, items, lines, measured, paths};

#[track_caller]
fn assert_as_commented(project: &Project, coverage: &Value, path: &str) {
    let counted = lines(coverage, path);
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(project.read(path).lines()) {
        let Some((_, comment)) = line.split_once("// ran ") else { continue };
        let (count, taken) = comment.split_once(", took ").unwrap_or((comment, ""));
        let taken: Vec<u64> =
            taken.split_whitespace().map(|count| count.parse().unwrap()).collect();
        expected.push((number, count.parse().ok(), taken));
        let mut taken = branches(coverage, path, number);
        taken.sort_unstable();
        found.push((number, counted.get(&number).copied(), taken));
    }
    assert!(!expected.is_empty());
    assert_eq!(found, expected, "{path}");
}

fn calls<'a>(coverage: &'a Value, path: &str) -> Vec<(&'a str, u64)> {
    let call = |function: &'a Value| {
        (function["name"].as_str().unwrap(), crate::number(&function["count"]))
    };
    items(&file(coverage, path)["function_counts"]).map(call).collect()
}

const FLOW: &str = "\
$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`

@ uncalled i n → i {
    ^ + n 1                                     // ran 0
}

@ never_instantiated [A] A x b twice → A {
    ? twice {                                   // ran 0
        ( nurl_print `twice` )                  // ran 0
    } {}
    ^ x                                         // ran 0
}

@ pick [A] b first A x A y → A {
    ^ ? first x y                               // ran 2, took 1 1
}

@ main → i {
    : ( Vec String ) words ( vec_new [String] ) // ran 1
    : [i odds [i | 1 3 5]                       // ran 1
    : ~ i n 0                                   // ran 1
    ~ < n 3 {                                   // ran 4, took 1 3
        : String word ( string_from `word` )    // ran 3
        ? == / 10 . odds n 2 {                  // ran 3, took 1 2
            ( vec_push [String] words word )    // ran 1
        } {}
        = n + n 1                               // ran 3
    }
    : f half ( pick [f] T 0.5 1.5 )             // ran 1
    ^ ( pick [i] F 1 # i half )                 // ran 1
}
";

#[test]
fn unused_code_counts_and_the_compilers_own_branches_do_not() {
    let project = Project::new();
    project.write("main.nu", FLOW);
    for _ in 0..2 {
        let coverage = measured(&project, &["main.nu", "--work", "work"]);
        assert_eq!(paths(&coverage), ["main.nu"]);
        assert_as_commented(&project, &coverage, "main.nu");
        assert_eq!(coverage["branches"], json!({"total": 6, "covered": 6}));
        assert_eq!(
            calls(&coverage, "main.nu"),
            [("main", 1), ("never_instantiated", 0), ("pick", 2), ("uncalled", 0)]
        );
    }
}

#[test]
fn split_and_optimised_builds_count_the_same() {
    let project = Project::new();
    project.write("main.nu", FLOW);
    let counts = ["NURL_SPLIT=0 \"$NURL\" -O0", "NURL_SPLIT=3 NURL_SPLIT_MIN=0 \"$NURL\" -O2"].map(
        |build| {
            project
                .sh(&format!("NURL='{NURL}'; rm -f main.gcda; {build} --coverage main.nu; ./main"));
            assert_as_commented(&project, &measured(&project, &["report", "."]), "main.nu");
            Counts::of_workbench(&project, "main.gcda")
        },
    );
    assert_eq!(counts[0], counts[1]);
    // llvm-cov has no text for the library's files, which come after the program's own.
    project.sh(r#""$WB" coverage gcov main.gcda --include main.nu > ours; grep -q '4:   23:' ours
        llvm-cov-19 gcov -t main.gcda | head -n "$(wc -l < ours)" | diff - ours"#);
}

#[test]
fn lines_after_a_panic_or_an_exit_read_0() {
    for (ending, status) in
        [("( panic `stop` )", 1), ("( nurl_exit 0 )", 0), (": i q / 1 - n 2", 1)]
    {
        let project = Project::new();
        project.write(
            "main.nu",
            format!(
                "$ `stdlib/std/panic.nu`
                 @ risky i n → v {{
                     ? == n 1 {{                    // ran 3, took 1 2
                         ( panic `recovered` )      // ran 1
                         ( nurl_print `after` )     // ran 0
                     }} {{}}
                     ? == n 2 {{                    // ran 2, took 1 1
                         {ending}                   // ran 1
                         ( nurl_print `after` )     // ran 0
                     }} {{}}
                     ( nurl_print `returning` )     // ran 1
                 }}
                 @ main → i {{
                     ( risky 0 )                    // ran 1
                     ( recover \\ → v {{
                         ( risky 1 )                // ran 1
                         ( nurl_print `after` )     // ran 0
                     }} )
                     ( risky 2 )                    // ran 1
                     ( nurl_print `after` )         // ran 0
                     ^ 0                            // ran 0
                 }}\n"
            ),
        );
        let coverage = project.wb(&["coverage", "main.nu", "--json", "-"]).exits(status).json();
        assert_as_commented(&project, &coverage, "main.nu");
        assert_eq!(coverage["warnings"], json!([]));
    }
}

#[test]
fn tests_merge_and_included_files_that_none_imports_count() {
    let project = Project::new();
    project.write(
        "src/sign.nu",
        "@ sign i n → i {
             ? < n 0 {          // ran 2, took 1 1
                 ^ -1           // ran 1
             } {}
             ^ 1                // ran 1
         }
         @ same [A] A x → A {
             ^ x                // ran 1
         }\n",
    );
    project.write("src/forgotten.nu", "@ sign → i {\n    ^ 2 // ran 0\n}\n");
    project.write("src/tool.nu", "@ main → i {\n    ^ 3 // ran 0\n}\n");
    project.write("tests/helper.nu", "// No @ main here.\n@ zero → i { ^ 0 }\n");
    project.write("tests/negative.nu", "$ `../src/sign.nu`\n@ main → i { ^ + 1 ( sign -5 ) }\n");
    project.write(
        "tests/positive.nu",
        "$ `../src/sign.nu`\n$ `helper.nu`\n@ main → i { ^ * ( zero ) ( same [i] ( sign 5 ) ) }\n",
    );

    let arguments = ["--tests", "tests", "--include", "src/**", "--html", "page.html"];
    let coverage = measured(&project, &arguments);
    assert_eq!(paths(&coverage), ["src/forgotten.nu", "src/sign.nu", "src/tool.nu"]);
    paths(&coverage).iter().for_each(|path| assert_as_commented(&project, &coverage, path));
    assert_eq!(calls(&coverage, "src/sign.nu"), [("same", 1), ("sign", 2)]);
    assert_eq!(coverage["tests"], json!(["tests/negative.nu", "tests/positive.nu"]));
    let reach = |line: u64| {
        Vec::from_iter(
            items(&file(&coverage, "src/sign.nu")["line_tests"])
                .filter(|row| row[0] == line)
                .map(|row| row[1].clone()),
        )
    };
    assert_eq!([2, 3, 5].map(reach), [vec![0, 1], vec![0], vec![1]]);
    assert!(project.read("page.html").contains("tests/positive.nu"));

    project.write("tests/failing.nu", "@ main → i { ( nurl_print `went wrong` ) ^ 7 }\n");
    project
        .wb(&["coverage", "--tests", "tests"])
        .exits(1)
        .says("tests/failing.nu")
        .says("went wrong")
        .says("src/sign.nu");
    project.write("tests/failing.nu", "@ main → i { ^ missing }\n");
    project
        .wb(&["coverage", "--tests", "tests"])
        .exits(2)
        .says("cannot build tests/failing.nu")
        .says("src/sign.nu");
}

#[test]
fn each_implementation_of_a_method_is_a_function() {
    let project = Project::new();
    project.write(
        "pets.nu",
        ": Dog { i age }
         : Cat { i age }
         % Speak [T] { @ noise T self → i }
         % Speak Dog { @ noise Dog self → i { ^ . self age } }
         % Speak Cat { @ noise Cat self → i { ^ 9 } }\n",
    );
    project.write("empty.nu", "@ main → i { ^ 0 }\n");
    project.write("dog.nu", "$ `pets.nu`\n@ main → i { ^ ( noise @ Dog { 0 } ) }\n");
    let coverage = measured(&project, &["empty.nu", "dog.nu", "--include", "pets.nu"]);
    assert_eq!(calls(&coverage, "pets.nu"), [("noise:4", 1), ("noise:5", 0)]);
}

#[test]
fn the_library_is_left_out_when_it_is_read_from_a_folder_too() {
    let project = Project::new();
    project.write("main.nu", "$ `stdlib/core/vec.nu`\n@ main → v { ( vec_iota 0 3 ) }\n");
    let library = env!("CARGO_MANIFEST_DIR");
    project.sh(&format!("NURL_STDLIB='{library}' \"$WB\" coverage main.nu --json counts.json"));
    assert_eq!(paths(&project.json("counts.json")), ["main.nu"]);
}
