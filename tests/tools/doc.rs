//! `nurl doc` and `nurl doctest`, and the manual's own examples.

use crate::support::{NURL, Project, Ran};

const SHAPES: &str = "\
// Shapes <script>in a plane</script>, where `a < b`.

/// A place.
pub : Point {
    /// From the left.
    i x
    i y
}

/// The area of a rectangle.
///     ( area 2 3 )  // => 6
///     ( area 2 )  // => 2
pub @ area i w i h = 1 → i { * w h }

// Follows a pointer.
pub unsafe

@ peek * u at s mark = `*` → ?i { @ ?i { F } }

@ hidden → v {}
";

#[test]
fn a_module_becomes_markdown_of_its_public_items() {
    let project = Project::new();
    project.write("src/shapes.nu", format!("\u{feff}{}", SHAPES.replace('\n', "\r\n")));
    let expected = "\
# src/shapes

Shapes &lt;script>in a plane&lt;/script>, where `a < b`.

## `Point`

```nurl
: Point { i x i y }
```

A place.

### `i x`

From the left.

## `area`

```nurl
@ area i w i h = 1 → i
```

The area of a rectangle.

```nurl
( area 2 3 )  // => 6
( area 2 )  // => 2
```

## `peek`

```nurl
@ peek *u at s mark = `*` → ?i
```

Follows a pointer.

Only `unsafe` code may call it.
";
    assert_eq!(project.nurl(&["doc", "src"]).exits(0).stdout, expected);
    project
        .nurl(&["doc", "--brief"])
        .says("\n- `` peek *u at s mark = `*` → ?i `` (unsafe): Follows a pointer.\n");
    project.nurl(&["doctest"]).exits(0).says("ok    src/shapes.nu::area\n");
    project
        .write("src/broken.nu", "@ f → {")
        .nurl(&["doc", "src"])
        .exits(1)
        .says("src/broken.nu:1:7: error");
    project
        .nurl(&["doc", "stdlib/std/testing"])
        .exits(0)
        .says("@ assert_eq [A B] A left B right → v\n");
    project.nurl(&["doc", "stdlib/std/nothing"]).exits(2).says("the standard library has no");
}

#[test]
fn an_example_is_held_to_each_of_its_results_at_its_own_line() {
    let project = Project::new();
    let module = "\
/// ```
/// $ `other.nu`
/// : i n ( twice ONE )
/// ( twice
///     n )  // => 4
/// ( nurl_println `a // b` )  // => a // b
/// ( nurl_str_int n )  // => `2`
/// ```
@ twice i n → i { * n 2 }

/// Wrong.
/// ( thrice 2 ) // => 7
@ thrice i n → i { * n 3 }

///     ? F {
///         1  // => 1
///     } {}
@ main → i { 1 }
";
    project.write("lib/times.nu", module).write("lib/other.nu", ": i ONE 1");
    let ran = project
        .nurl(&["doctest", "lib"])
        .exits(1)
        .says("ok    lib/times.nu::twice\n")
        .says("1 passed, 2 failed");
    ran.says("lib/times.nu:12: expected 7, but got 6").says("lib/times.nu:16: this line never ran");
    project
        .write("lib/times.nu", "\n///     ( twice nothing )  // => 2\n@ twice i n → i { * n 2 }");
    project.nurl(&["doctest", "lib"]).exits(1).says("lib/times.nu:2:17: error");
    project.nurl(&["doctest", "lib/other.nu"]).exits(2).says("there is no example");
}

#[test]
fn each_mark_of_a_markdown_block_can_fail() {
    let project = Project::new();
    for (code, right, wrong) in [
        ("( nurl_println_int 1 )", "// out: 1", "// out: 2"),
        (": P { i x }\n: P p @ P { 4 }\np", "// => P { 4 }", "// => P { 5 }"),
        ("@ main → i { 3 }", "// status: 3", ""),
        ("( nurl_panic `no` )", "// panic: no", "// panic: yes"),
        ("@ f → i { missing }", "// error: E0204", "// error: E0301"),
        ("@ f → i { 1 }", "", "// error: E0204"),
    ] {
        for (mark, status) in [(right, 0), (wrong, 1)] {
            project.write(
                "page.md",
                format!(
                    "# A\n\n````text\n```nurl\nno\n```\n````\n\n```nurl\n{code}  {mark}\n```\n"
                ),
            );
            project.nurl(&["doctest", "page.md"]).exits(status).says("page.md::line 10");
        }
    }
}

#[test]
fn every_block_of_the_manual_runs() {
    let (project, root) = (Project::new(), env!("CARGO_MANIFEST_DIR"));
    let pages = project.sh(&format!("cd '{root}' && find README.md docs -name '*.md'"));
    let blocks = project
        .sh(&format!("cd '{root}' && cat {} | grep -c '^ *```nurl'", pages.replace('\n', " ")));
    let ran = Ran::of(
        project.command(NURL).current_dir(root).args(["doctest", "--quiet"]).args(pages.lines()),
    )
    .exits(0);
    let passed: u32 = ran.stdout.split_whitespace().next().unwrap().parse().unwrap();
    assert!(passed >= blocks.trim().parse().unwrap(), "{ran:?}");
}
