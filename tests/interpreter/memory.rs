//! The interpreter's checks of memory.

use crate::support::line_of;
use crate::{interpret, project};

const MISUSE: &str = include_str!("programs/misuse.nu");

#[test]
fn each_misuse_is_reported_at_its_line() {
    let project = project(MISUSE);
    let marks = (1..)
        .zip(MISUSE.lines())
        .filter_map(|(number, line)| Some((number, line.split_once("  // ")?.1.split_once(": ")?)));
    assert_eq!(marks.clone().count(), 22);
    for (line, (function, report)) in marks {
        let ran = interpret(&project, &["--entry", function]);
        let wanted = format!("nurl: app.nu:{line}: {report}");
        assert!(ran.stderr.starts_with(&wanted), "no {wanted:?} in {ran:?}");
        assert_eq!(ran.status, None, "{function} should abort");
    }
}

#[test]
fn a_report_has_the_stack_and_the_history_of_the_block() {
    let ran = interpret(&project(MISUSE), &["--entry", "after_free"]);
    let [made, freed, used] =
        ["// made here", "// released here", "// after_free"].map(|text| line_of(MISUSE, text));
    let rest: Vec<_> = ran.stderr.lines().skip(1).collect();
    assert_eq!(
        rest,
        [
            format!("  #0 after_free at app.nu:{used}"),
            format!("the block was allocated by after_free at app.nu:{made}"),
            format!("the block was freed by after_free at app.nu:{freed}"),
        ]
    );
}

#[test]
fn what_was_printed_before_a_report_is_kept() {
    assert_eq!(interpret(&project(MISUSE), &["--entry", "copied_unwritten"]).stdout, "0\n");
}

#[test]
fn padding_and_what_c_does_are_no_misuse() {
    let project = project(MISUSE);
    for function in ["padding", "written_by_c", "written_by_c_indirectly", "resized_by_c"] {
        let ran = interpret(&project, &["--entry", &format!("fine_{function}")]).exits(0);
        assert_eq!((&*ran.stdout, &*ran.stderr), ("42\n", ""), "{function}");
    }
}

#[test]
fn memory_that_is_freed_is_used_again() {
    let project = project(
        "$ `stdlib/core/string.nu`
        unsafe @ main → v {
            ~ size [i | 40 5000 1000000] {
                : ~ i total 0
                ~ < total 400000000 {
                    : s block ( nurl_alloc size )
                    ( nurl_memset block 1 size )
                    ( nurl_free block )
                    = total + total + size 1000
                }
            }
            ( nurl_print ( nurl_read_file `/proc/self/status` ) )
        }",
    );
    let status = interpret(&project, &[]).exits(0).stdout;
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
    assert!(peak.unwrap().parse::<u64>().unwrap() < 150 << 10, "{status}");
}
