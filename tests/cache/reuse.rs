//! What a build takes from the cache, and what the cache keeps.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::support::Ran;
use crate::{Cached, FROM_THE_CACHE, printing};

#[test]
fn an_unchanged_build_repeats_its_warnings_and_its_refusals() {
    let project = Cached::new();
    project.write("app.nu", "$ `data`\n@ main → v { : i unused 1 }\n").write("data", "");
    let build = |out| Ran::of(&mut project.building(&["-O0", "--lint", "-v", "app.nu", out]));
    build("app").exits(0).says("warning").says("front end").says("-emit-obj");
    let again = build("elsewhere").exits(0).says("warning").says(FROM_THE_CACHE);
    assert!(!again.stderr.contains("front end") && !again.stderr.contains("-emit-obj"));
    assert!(project.bytes("app") == project.bytes("elsewhere"));
    build("data").exits(2).says("it is a source of this program");
}

#[test]
fn a_coverage_build_from_the_cache_starts_its_counts_afresh_beside_its_own_output() {
    let project = Cached::new();
    project.write("app.nu", printing(1));
    for (out, was_cached) in [("one", false), ("new/folder/two", true), ("one", true)] {
        let built = project.build(&["--coverage", "app.nu", out]);
        assert_eq!(built.stderr.contains(FROM_THE_CACHE), was_cached);
        assert!(!project.path(&format!("{out}.gcda")).exists());
        project.output_of(out);
        project.sh(&format!("test -s {out}.gcda; rm {out}.gcno"));
    }
}

#[test]
fn programs_share_the_library_code_and_come_out_as_without_the_cache() {
    let project = Cached::new();
    let program = |more: &str| {
        let start =
            "$ `stdlib/core/string.nu`\n@ main → v {\n: ~ String text ( string_from `a,b` )";
        format!(
            "{start}\n{more}\n( string_push_int text 7 ) ( nurl_println ( string_data text ) ) }}\n"
        )
    };
    project.write("one/more.nu", program("= text ( string_replace text `,` `;` )"));
    project.write("two/less.nu", format!("\n\n{}", program("")));
    for flags in [&["-O2"][..], &["-O2", "--debug"]] {
        let less = [&["two/less.nu"], flags].concat();
        project.build(&[&["one/more.nu"], flags].concat());
        project.build(&less).says("2 parts").says("compiled 1\n");
        assert_eq!(
            [project.output_of("one/more"), project.output_of("two/less")],
            ["a;b7", "a,b7"]
        );
        let cached = project.bytes("two/less");
        assert!(
            !Ran::of(project.building(&less).env("NURL_CACHE", "0"))
                .exits(0)
                .stderr
                .contains("compiled 1\n")
        );
        assert!(cached == project.bytes("two/less"));
    }
}

#[test]
fn the_least_recently_used_entries_make_room() {
    let project = Cached::new();
    let build = |name: &str| {
        let mut command = project.building(&["-O0", &format!("{name}.nu")]);
        Ran::of(command.env("NURL_OBJ_CACHE_MB", "1")).exits(0).stderr.contains(FROM_THE_CACHE)
    };
    // Each build leaves an object and an executable with that text: there is room for three, not four.
    for name in ["a", "b", "c", "d"] {
        let text = name.repeat(130_000);
        project
            .write(&format!("{name}.nu"), format!("@ main → v {{ ( nurl_println `{text}` ) }}\n"));
    }
    assert_eq!(
        ["a", "b", "c", "a", "d", "a", "d"].map(build),
        [false, false, false, true, false, true, true]
    );
    assert!(!build("b"));
    let bytes: u64 = project.cached_files().iter().map(|file| file.metadata().unwrap().len()).sum();
    assert!((600_000..=1 << 20).contains(&bytes), "{bytes}");
}

#[test]
fn nurl_cache_shows_and_clears_only_its_own_files() {
    let project = Cached::new();
    let entries = |kind: &str| {
        let shown = Ran::of(&mut project.nurl(&["cache"])).exits(0).says("1024.0 MiB").stdout;
        let line = shown.lines().find_map(|line| line.strip_prefix(kind)).unwrap();
        line.split_whitespace().next().unwrap().parse::<usize>().unwrap()
    };
    Ran::of(&mut project.nurl(&["cache", "clear"])).exits(0);
    project.write("app.nu", printing(1)).write("cache/store-1/parts/notes.txt", "mine");
    project.build(&["-O0", "--split=2", "app.nu"]);
    assert_eq!([entries("whole builds"), entries("parts")], [1, 2]);
    Ran::of(&mut project.nurl(&["cache", "clear"])).exits(0).says("Freed");
    assert_eq!((entries("total"), &*project.read("cache/store-1/parts/notes.txt")), (0, "mine"));
    project.build(&["-O0", "--split=2", "app.nu"]).says("compiled 2");
}

#[test]
fn paths_that_are_not_utf8_are_cached_like_any() {
    let project = Cached::new();
    let folder = project.root().join(OsStr::from_bytes(b"\xff\n"));
    std::fs::create_dir(&folder).unwrap();
    let build = |value: u32| {
        std::fs::write(folder.join("app.nu"), printing(value)).unwrap();
        let mut command = project.building(&["-O0", "app.nu"]);
        let ran = Ran::of(command.current_dir(&folder).env("TMPDIR", &folder)).exits(0);
        ran.stderr.contains(FROM_THE_CACHE)
    };
    assert_eq!([1, 1, 2].map(build), [false, true, false]);
}

#[test]
fn an_unchanged_example_is_not_built_again() {
    let project = Cached::new();
    let doctest = |value: u32| {
        project.write("page.md", format!("```nurl\n+ 1 {value}  // => 2\n```\n"));
        (Ran::of(&mut project.nurl(&["doctest"])).status, project.cached_files().len())
    };
    let first = doctest(1);
    assert_eq!((first.0, doctest(1)), (Some(0), first));
    assert_eq!(doctest(2).0, Some(1));
}
