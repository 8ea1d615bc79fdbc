//! The HTML pages in a real browser. Expected lines come from marks in the source, and shares from its loop counts.

mod chromium;
#[path = "../support/mod.rs"]
mod support;

use chromium::Browser;
use serde_json::json;
use support::{Project, line_of};

const SHOP: &str = include_str!("shop.c");
const MARKUP_FILE: &str = "<img src=x onerror=alert(3)>'&#: é.c";
const MARKUP_SYMBOL: &str = "<img src=x onerror=alert(2)>";
const LOOP_LINE: usize = 3003;
const CHOSEN: &str = "#source .chosen";

fn line(mark: &str) -> usize {
    line_of(SHOP, &format!("// {mark}"))
}

/// `weigh` is at the end of a file too long to be stored whole, and `spin` in a file named like markup.
fn shop(flags: &str) -> Project {
    let body = "(int rounds) {\n    for (volatile int i = 0; i < rounds; i++) {}\n}\n";
    let project = Project::new();
    project.write("src/shop.c", SHOP);
    project.write("src/lib/weigh.c", format!("{}void weigh{body}", "\n".repeat(LOOP_LINE - 2)));
    let declaration = SHOP.lines().find(|line| line.contains("__asm__")).unwrap();
    project.write(&format!("src/lib/{MARKUP_FILE}"), format!("{declaration}\nvoid spin{body}"));
    project.sh(&format!("clang-19 -gdwarf-4 {flags} src/shop.c src/lib/*.c -o shop"));
    project
}

#[track_caller]
fn assert_at(browser: &mut Browser, file: &str, line: usize) {
    browser.sees("#source .source-tools code", file);
    browser.until(&format!("all('{CHOSEN}')[0]?.dataset.line === '{line}'"));
    let in_sight = format!(
        "const row = all('{CHOSEN}')[0], box = row.getBoundingClientRect();
         row.contains(document.elementFromPoint(box.x + 20, box.y + 10))"
    );
    assert_eq!(browser.eval(&in_sight), true, "line {line} is out of sight");
}

fn percent(text: &str) -> f64 {
    let number = text.split('%').next().unwrap().rsplit(' ').next().unwrap();
    number.parse().unwrap_or_else(|_| panic!("{text}"))
}

#[test]
fn a_reader_clicks_through_the_report() {
    let project = shop("--coverage");
    project.wb(&["report", "./shop", "--out", "out", "--env", "X=1"]).exits(1);
    let (page, browser) = (project.path("out/index.html"), &mut Browser::start());
    browser.open(&page, "");

    overview(browser);
    coverage(browser);
    flame_graph(browser);
    call_tables(browser);
    memory_and_theme(browser);

    // An address is all that a colleague needs.
    browser.open(&page, &format!("#count:src/shop.c:{}", line("OFTEN")));
    browser.sees("main h2", "Instructions");
    assert_at(browser, "src/shop.c", line("OFTEN"));
    for broken in ["#nowhere", "#count:%zz:1", "#count:src/shop.c:99999", "#:constructor:1"] {
        browser.open(&page, broken);
        browser.sees("main h2", "");
    }

    every_link_leads_to_its_line(browser);
    assert_eq!(browser.eval("document.querySelectorAll('img, [onerror]').length"), 0);
    browser.assert_quiet();

    // The same checks do catch a page that misbehaves.
    browser.eval("document.body.append(Object.assign(new Image(), { src: 'absent.png' })); setTimeout(() => absent())");
    browser.until("document.images[0].complete");
    browser.eval("new Promise((done) => setTimeout(done, 50))");
    assert!(browser.requests.iter().any(|url| url.ends_with("absent.png")));
    assert!(browser.complaints.iter().any(|text| text.contains("absent is not defined")));
}

fn overview(browser: &mut Browser) {
    let labels = ["Leak", "Untested", "Untested", "Hot spot", "Hot spot", "Heap"];
    assert_eq!(browser.texts(".leads strong"), labels);
    browser.sees(".leads li", "refund was never called");
    browser.sees(".leads li", MARKUP_SYMBOL);
    browser.sees(".results li", "-fsanitize");

    browser.click(".leads a", "77 bytes");
    assert_eq!(browser.texts("nav [aria-current]"), ["Leaks"]);
    assert_at(browser, "src/shop.c", line("LEAK"));
    browser.sees("#source .chosen mark", "direct-leak: 77 bytes in 1 block");
    browser.sees("#source .code", "</script><img src=x onerror=alert(1)><!--");

    let caller = line_of(SHOP, "lose(77)");
    browser.click(".stack a", &format!("src/shop.c:{caller}"));
    assert_at(browser, "src/shop.c", caller);
    browser.eval("history.back()");
    assert_at(browser, "src/shop.c", line("LEAK"));
    browser.type_keys("\x1b");
    assert_eq!(browser.texts("#source"), [""; 0]);
}

fn coverage(browser: &mut Browser) {
    const NAMES: &str = ".files tbody code";
    browser.click("nav a", "Coverage");
    assert_eq!(browser.texts(NAMES), ["src/", "shop.c", "lib/", MARKUP_FILE, "weigh.c"]);
    assert_at(browser, "src/shop.c", line("UNCALLED"));
    for mark in ["PARTIAL", "SKIPPED", "UNCALLED"] {
        browser.type_keys("n");
        assert_at(browser, "src/shop.c", line(mark));
    }
    browser.click("#source button", "Previous gap");
    browser.sees("#source output", &format!("Line {} never ran", line("SKIPPED")));

    browser.click(".files th", "File");
    assert_eq!(browser.texts(NAMES), ["src/", "lib/", MARKUP_FILE, "weigh.c", "shop.c"]);
    browser.click(".files a", MARKUP_FILE);
    browser.click("#source [data-line]", "volatile");
    browser.sees("#source output", "Line 3 ran 50,001 times");
    browser.click(".files td", "lib/");
    assert_eq!(browser.texts(NAMES), ["src/", "lib/", "shop.c"]);
    browser.type_keys("/WEIGH");
    assert_eq!(browser.texts(NAMES), ["src/", "lib/", "weigh.c"]);
}

fn flame_graph(browser: &mut Browser) {
    const FRAME: &str = ".frames g g";
    browser.click("nav a", "Instructions");
    browser.sees(FRAME, MARKUP_SYMBOL);
    browser.click(FRAME, "seldom (");
    assert!(!browser.texts(FRAME).iter().any(|title| title.starts_with("often")));
    browser.click(".flame a", "Go to source");
    assert_at(browser, "src/shop.c", line("SELDOM"));
    let costs = ["SELDOM", "OFTEN"].map(|mark| format!("[data-line='{}'] .cost", line(mark)));
    let [seldom, often] = costs.map(|cost| percent(&browser.texts(&cost)[0]));
    assert!((often / seldom - 3.0).abs() < 0.05, "{often} and {seldom}");

    browser.click(".flame button", "Reset");
    browser.double_click(FRAME, MARKUP_SYMBOL);
    assert_at(browser, MARKUP_FILE, 3);
    browser.click(".flame button", "Reset");
    browser.type_keys("\x1b/weigh");
    let matched = percent(&browser.texts(".flame output")[0]);
    assert!((matched - seldom - often).abs() < 0.2, "{matched}");
}

fn call_tables(browser: &mut Browser) {
    const NAMES: &str = ".profile tbody code";
    // The search for `weigh` still stands.
    browser.click("[role=tab]", "Top down");
    assert!(
        browser
            .texts(NAMES)
            .ends_with(&["main", "often", "weigh", "seldom", "weigh"].map(String::from))
    );
    browser.click("label", "Your code only");
    assert_eq!(browser.texts(NAMES), ["main", "often", "weigh", "seldom", "weigh"]);
    browser.click(".profile th", "With callees");
    browser.click(".profile th", "With callees");
    assert_eq!(browser.texts(NAMES), ["main", "seldom", "weigh", "often", "weigh"]);

    browser.click("[role=tab]", "Bottom up");
    browser.click(".profile .opener", "");
    assert_eq!(browser.texts(NAMES), ["weigh", "often", "seldom"]);
    browser.click("[role=tab]", "Lines");
    browser.click(".profile a", &format!("weigh.c:{LOOP_LINE}"));
    assert_at(browser, "src/lib/weigh.c", LOOP_LINE);
}

fn memory_and_theme(browser: &mut Browser) {
    browser.type_keys("5");
    browser.sees("main h2", "Memory");
    browser.sees(".plot", "resident");
    browser.click("[role=tab]", "Bytes allocated");
    browser.click("summary code", "lose");
    browser.sees(".excerpt .marked", "// LEAK");

    let is_dark = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128";
    for (scheme, dark) in [("dark", true), ("light", false)] {
        let features = json!({ "features": [{ "name": "prefers-color-scheme", "value": scheme }] });
        browser.call("Emulation.setEmulatedMedia", features);
        assert_eq!(browser.eval(is_dark), dark);
    }
    browser.click("#theme", "");
    assert_eq!(browser.eval(is_dark), true);
    browser.type_keys("?");
    browser.sees("#keys", "Next and previous gap");
}

fn every_link_leads_to_its_line(browser: &mut Browser) {
    let missed = browser.eval(
        "const links = new Set([...document.querySelectorAll('main a[href]')].map((a) => a.hash));
         for (const script of document.querySelectorAll('.flame script'))
             for (const link of Object.values(JSON.parse(script.textContent))) links.add(`#${link}`);
         const lines = [...links].filter((link) => link.split(':').length === 3);
         const missed = lines.filter((link) => {
             history.replaceState(null, '', link);
             dispatchEvent(new Event('hashchange'));
             return all('#source .chosen')[0]?.dataset.line !== link.split(':')[2];
         });
         lines.length > 5 ? missed : 'too few links'",
    );
    assert_eq!(missed, json!([]));
}

#[test]
fn a_hidden_copy_is_a_lead_and_is_marked_in_the_source() {
    const SOURCE: &str = include_str!("copies.nu");
    let copied = line_of(SOURCE, "// COPY");
    let project = Project::new();
    project.write("copies.nu", SOURCE);
    let ran = project.wb(&["report", "copies.nu", "--skip", "crash,sanitize,leakgate,compare"]);
    ran.exits(0).says(&format!("Hidden copy  copies.nu:{copied}"));
    let report = project.json("nurl-wb-report/report.json");
    for kind in ["coverage", "count", "mem"] {
        let lines = report[kind]["copies"].as_array().unwrap().iter().map(|copy| &copy["line"]);
        assert_eq!(Vec::from_iter(lines), [copied], "{kind}");
    }

    let browser = &mut Browser::start();
    browser.open(&project.path("nurl-wb-report/index.html"), "");
    browser.click(".leads a", "Hidden copy");
    assert_at(browser, "copies.nu", copied);
    assert_eq!(browser.texts("#source mark"), browser.texts("#source .chosen mark.copy"));
    browser.sees("#source .chosen mark", "deep copy");
    browser.assert_quiet();
}

#[test]
fn comparisons_gates_and_trends_have_their_pages() {
    let project = shop("");
    let gates = "[target.shop]\nprogram = \"./shop\"\nleakgate = {}\nmemgate = { budget = \"1KiB\" }\ninstructions = { budget = 100_000_000 }\n";
    project.write("nurl-wb.toml", gates).sh(
        r#""$WB" perf count ./shop --save base; "$WB" perf compare @base ./shop --html compare.html -- more
           if "$WB" gate; then exit 1; fi; ! "$WB" gate --html gates.html"#,
    );
    let browser = &mut Browser::start();

    // A second argument doubles `often` and nothing else.
    browser.open(&project.path("compare.html"), "");
    browser.sees(".frames g g", "often [+100.0%]");
    browser.sees(".frames g g", "seldom (");
    browser.click("[role=tab]", "Top down");
    let changed = browser.texts(".profile tbody code");
    assert!(
        changed.contains(&"often".into()) && !changed.contains(&"seldom".into()),
        "{changed:?}"
    );
    browser.click(".profile a", "weigh.c");
    assert_at(browser, "src/lib/weigh.c", LOOP_LINE);
    assert!(browser.texts("#source [data-line]").len() <= 200, "the long file is stored whole");

    browser.open(&project.path("gates.html"), "");
    assert_eq!(browser.texts(".leads strong"), ["Leak", "shop: memgate", "Heap"]);
    browser.click(".leads a", "over the budget");
    browser.sees(".plot", "budget");
    browser.click("nav a", "Trends");
    browser.sees("main h3", "shop: leaked 77 B to 77 B");
    every_view_shows_without_scripts(browser, &project);
    browser.assert_quiet();
}

fn every_view_shows_without_scripts(browser: &mut Browser, project: &Project) {
    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": true }));
    browser.open(&project.path("gates.html"), "");
    assert_eq!(browser.texts("main > section").len(), 5);
    browser.sees(".tree td", "seldom");
    browser.call("Emulation.setScriptExecutionDisabled", json!({ "value": false }));
}
