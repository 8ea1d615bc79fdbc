//! `--shared`, as hosts in C, C++ and Python use it.

#[path = "../support/mod.rs"]
mod support;

use support::Project;

const BACK_ENDS: [&str; 2] = ["--backend=llvm", "--backend=c"];

fn shapes(flags: &[&str]) -> Project {
    let project = Project::new();
    project.write("shapes.nu", include_str!("shapes.nu"));
    project.write("host.c", include_str!("host.c")).write("host.py", include_str!("host.py"));
    let built = project.nurl(&[&["--shared", "shapes.nu"], flags].concat()).exits(0);
    assert_eq!(built.stderr, "");
    project
}

fn host_holds(project: &Project, compiler: &str) {
    let strict = "-Wall -Wextra -Wpedantic -Werror";
    let script = format!("{compiler} {strict} host.c -xnone ./libshapes.so -o host && ./host");
    assert_eq!(project.sh(&script), "all held\n");
}

#[test]
fn a_c_host_gets_every_value_and_nothing_leaks() {
    for back_end in BACK_ENDS {
        for mode in [&["-O0"][..], &["-O2", "--split=3"]] {
            host_holds(&shapes(&[&[back_end], mode].concat()), "gcc -std=c11 -fsanitize=address");
        }
    }
}

#[test]
fn the_header_is_c_plus_plus_too() {
    host_holds(&shapes(&["-O0"]), "g++ -std=c++20 -xc++");
}

/// The room for thread-local variables that a process sets aside at its start is enough for only a few.
#[test]
fn python_loads_many_libraries_through_ctypes() {
    for back_end in BACK_ENDS {
        let script =
            "for n in $(seq 20); do cp libshapes.so copy$n.so; done; python3 host.py ./copy*.so";
        assert_eq!(shapes(&[back_end]).sh(script), "all held\n");
    }
}

#[test]
fn only_the_hosts_functions_are_symbols_of_the_library() {
    let project = Project::new();
    project.write("helper.nu", "@ helps i n → i { + n 1 }\n@ kept → i { 1 }");
    project.write(
        "2 dé.nu",
        "$ `helper.nu`\n@ __private → v {}\n@ same [A] A a → A { a }\n@ one → i { ( helps 0 ) }",
    );
    for back_end in BACK_ENDS {
        project.nurl(&["--shared", back_end, "--keep=kept", "2 dé.nu", "out.so"]).exits(0);
        let symbols =
            project.sh("gcc -fsyntax-only out.h; nm -D --defined-only --just-symbols out.so");
        assert_eq!(symbols, "kept\nlib2_d_free_text\nlib2_d_last_panic\none\n");
    }
}

#[test]
fn a_name_of_the_c_librarys_or_of_an_added_function_is_refused() {
    let project = Project::new();
    for name in ["malloc", "select", "sqrt", "nurl_exit", "taken_last_panic"] {
        project.write("taken.nu", format!("@ {name} i n → i {{ n }}"));
        project
            .nurl(&["--shared", "taken.nu"])
            .exits(1)
            .says(&format!("`{name}` cannot be exported"));
    }
    assert!(!project.path("libtaken.so").exists() && !project.path("libtaken.h").exists());
}

#[test]
fn a_result_that_would_dangle_is_not_exported() {
    let project = Project::new();
    let source = "$ `stdlib/core/string.nu`\n: Named { s name }
        @ named String text → Named { @ Named { ( string_data text ) } }";
    project
        .write("views.nu", source)
        .nurl(&["--shared", "views.nu"])
        .exits(0)
        .says("`named` is not exported");
    assert!(!project.read("libviews.h").contains("named("));
}

#[test]
fn a_header_is_replaced_only_if_a_build_wrote_it() {
    let project = Project::new();
    for name in ["first", "second"] {
        project
            .write("one.nu", format!("@ {name} → i {{ 1 }}"))
            .nurl(&["--shared", "one.nu"])
            .exits(0);
        assert!(project.read("libone.h").contains(&format!("int64_t {name}(void);")));
    }
    project.write("libone.h", "// mine").nurl(&["--shared", "one.nu"]).exits(2).says("libone.h");
    assert_eq!(project.read("libone.h"), "// mine");
}
