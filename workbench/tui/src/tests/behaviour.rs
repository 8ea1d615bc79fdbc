//! What keys and clicks do. The figures are worked out from those in `project`.

use std::time::Duration;

use super::Session;
use super::project::{Project, now};
use crate::app::Errand;
use crate::{Input, Setup};

fn measured() -> (Project, Session) {
    let project = Project::measured();
    let session = Session::start(project.setup(), (100, 28));
    (project, session)
}

#[test]
fn the_overview_has_verdicts_and_trends_from_saved_runs() {
    let (_project, mut session) = measured();
    session.resize((100, 50));
    session.shows(&["✗", "shop", "✗ memgate", "✗ leakgate"]).shows(&["✓", "tests", "✓ sanitize"]);
    session.shows(&["memgate", "2.0 MiB over the budget of 6.0 MiB"]);
    // From 9,000 to 10,000.
    session.shows(&["instructions", "10,000", "+11.11%"]);
}

#[test]
fn the_next_gap_goes_through_every_file_and_round() {
    let (_project, mut session) = measured();
    session.press("2").shows(&["3 files", "79.2%", "5", "75.0%", "80.0%"]);
    for gap in ["src/cart.c:19", "main.c:6", "main.c:7", "src/cart.c:19"] {
        session.press("n").shows(&[gap]);
    }
    session.press("N N").shows(&["6", "1", "◐ 1/2", "if (argc < 2)"]).shows(&["1 of 2 branches"]);
}

#[test]
fn files_sort_by_key_or_by_a_click_and_folders_fold() {
    let (_project, mut session) = measured();
    let is_main_first = |session: &Session| session.find("main.c").y < session.find("src/").y;
    // main.c misses 2 of its 7 lines, and src/ 3 of 17.
    assert!(!is_main_first(session.press("2")));
    assert!(is_main_first(session.press("s")));
    assert!(!is_main_first(session.click("Lines")));
    session.press("g Left").lacks("cart.c").press("/cart Enter").shows(&["cart.c", "78.6%"]);
}

#[test]
fn a_frame_is_as_wide_as_its_share_and_zooms_to_the_whole_width() {
    let (_project, mut session) = measured();
    // Of 98 cells, `load` has 80% and `find` 55%.
    assert_eq!(session.press("3").find("▏print_receipt").x, 1 + 78);
    assert_eq!(session.find("▏strdup").x, 1 + 54);
    // `find` has 5,500 of the 8,000 of `load`.
    assert_eq!(session.press("Up z").lacks("print_receipt").find("▏strdup").x, 1 + 67);
    session.press("Esc").shows(&["▏load", "▏print_receipt"]);
    session
        .click("print_receipt")
        .shows(&["total 2,000 (20.0%)"])
        .click("print_receipt")
        .lacks("load");
}

#[test]
fn a_search_sums_its_matches_and_reaches_frames_too_narrow_to_see() {
    let (_project, mut session) = measured();
    session.press("3 /strcmp Enter").shows(&["44.9% in matches"]).shows(&["total 4,000"]);
    session.press("n").shows(&["total 490"]).lacks("▏free");
    session.press("/free Enter").shows(&["▏free"]).shows(&["total 10 "]);
    session.press("/nothing").shows(&["no match"]);
}

#[test]
fn bottom_up_splits_a_function_among_its_callers() {
    let (_project, mut session) = measured();
    session.press("3 v v Right").shows(&["44.9%", "4,490", "strcmp"]);
    session.shows(&["40.0%", "4,000", "find"]).shows(&["4.9%", "490", "printf"]);
    session.press("y").lacks("strcmp").shows(&["55.0%", "5,500", "find"]);
}

#[test]
fn the_source_has_costs_and_marks_hidden_copies_and_leaks() {
    let (_project, mut session) = measured();
    session.resize((160, 28));
    session.press("3 Enter").shows(&["13", "55.0%", "find(cart, name)"]);
    session.shows(&["14", "15.0%", "✗ direct-leak: 720 bytes", "◆ deep copy of `name`"]);
    session.press("/refund Enter e");
    assert!(
        matches!(&session.app.errand, Some(Errand::Edit(file, 19)) if file.ends_with("src/cart.c"))
    );
}

#[test]
fn any_two_runs_compare() {
    let (_project, mut session) = measured();
    session.press("4").shows(&["head", "10,500", "+5.0%"]);
    session.press("b G Enter Down Down Down Enter v").shows(&["base", "8,000", "@release"]);
    session.shows(&["head", "9,000", "+12.5%"]).shows(&["+1,000", "2,490", "3,490", "strcmp"]);
    session.press("p").shows(&["Peak heap"]).shows(&["4.0 MiB", "no change"]);
}

#[test]
fn a_build_error_is_shown_in_place_and_leads_to_its_line() {
    let (_project, mut session) = measured();
    session.press("2 r").shows(&["3 files"]).shows(&["src/cart.c:13:22: error: unknown name"]);
    session.press("7 Enter").shows(&["13", "find(cart, name);", "✗ error: unknown name 'fnid'"]);
}

#[test]
fn source_that_is_newer_than_its_measurement_says_so() {
    let (project, mut session) = measured();
    project.write("src/print.c", "\u{feff}one\r\ntwo\r\n", now() + Duration::from_secs(1));
    session.press("2 n").lacks("edited since");
    session.press("2 /print Enter Enter").shows(&["edited since"]).shows(&["1", "1", "one"]);
    session.lacks("\\r").lacks("\\u{feff}");
}

#[test]
fn a_run_from_another_checkout_finds_its_source_here() {
    let project = Project::with_run_from_ci();
    let inputs = vec![Input::Run(project.root().join("ci.json"))];
    let mut session = Session::start(Setup { inputs, ..project.setup() }, (100, 28));
    session.press("2 n").shows(&["19", "0 ✗", "void refund"]);
    session.press("6").shows(&["printf(", "cart->items[0].name"]).lacks("/home/runner");
}

#[test]
fn an_export_holds_the_zoomed_stacks_and_replaces_no_file() {
    let (project, mut session) = measured();
    project.write("nurl-wb-profile.folded", "mine", now());
    session.press("3 z E Down Enter").shows(&["Wrote nurl-wb-profile-2.folded"]);
    let read = |name| std::fs::read_to_string(project.root().join(name)).unwrap();
    let mut stacks: Vec<String> =
        read("nurl-wb-profile-2.folded").lines().map(Into::into).collect();
    stacks.sort();
    assert_eq!(stacks, ["_start;main;load;find 1500", "_start;main;load;find;strcmp 4000"]);
    assert_eq!(read("nurl-wb-profile.folded"), "mine");
    session.press("1 E Enter");
    assert!(read("nurl-wb-overview.html").contains("heap-use-after-free"));
}

#[test]
fn tabs_and_the_footer_can_be_clicked() {
    let (_project, mut session) = measured();
    session.click("Memory").shows(&["Resident: peak 8.0 MiB", "2.0 MiB over the budget"]);
    session.click("Allocations").shows(&["45", "50.0%", "load"]);
    session.click("quit");
    assert!(session.app.is_finished());
}

#[test]
fn a_comparison_charges_the_library_s_growth_to_its_caller() {
    let (_project, mut session) = measured();
    session.press("4 v").shows(&["+500", "strcmp"]);
    session.press("y").lacks("strcmp").shows(&["+500", "find"]);
}

#[test]
fn a_profile_says_what_its_figures_lack() {
    let project = Project::empty();
    let count = r#"{"format": 1, "kind": "count", "target": "t", "instructions": 1, "counter": "exact",
        "environment_bytes": 0, "notes": ["Threads wait."], "functions": [], "lines": [],
        "programs": [{"executable": "/app", "total": 1, "processes": 1}],
        "profile": {"unit": "instructions", "frames": [{"function": "f"}], "nodes": [[null, 0, 1, 1]]}}"#;
    project.write("count.json", count, now());
    let inputs = vec![Input::Run(project.root().join("count.json"))];
    let mut session = Session::start(Setup { inputs, ..project.setup() }, (100, 28));
    session.shows(&["▲ Threads wait."]).shows(&["▲ With debug info"]);
}
