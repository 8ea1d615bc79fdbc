//! `nurl-wb perf`, through the binary.

mod support;

use serde_json::Value;
use support::Project;

/// `steady` runs 2n + 1 instructions, and `suspect` as many for its own n.
const LOOPS: &str = r#"
#include <stdio.h>
#define LOOP(name) void name(long); \
    __asm__(".text; .type " #name ", @function;" #name ": dec %rdi; jnz " #name "; ret; .size " #name ", . - " #name);
LOOP(steady) LOOP(suspect)
int main(void) {
    steady(4000000);
    suspect(1000000 + EXTRA);
    puts("done");
}
"#;

const HELPER: &str = "\
static volatile long sink;
static ATTRIBUTE long helper(long n) {
    return n * sink + 1;
}
__attribute__((noinline)) void work(void) {
    for (long n = 0; n < 12000; n++) sink = helper(n);
}
__attribute__((noinline)) void ONLY(void) { for (int n = 0; n < 9000; n++) sink++; }
int main(void) { work(); ONLY(); return 0; }
";

const NURL: &str = "\
@ step i n → i { ? == 0 % n 2 / n 2 + 1 * 3 n }
@ steps i start → i {
    : ~ i n start
    : ~ i count 0
    ~ > n 1 { = n ( step n ) = count + count 1 }
    ^ count
}
@ fib i n → i { ? < n 2 n + ( fib - n 1 ) ( fib - n 2 ) }
@ main → i {
    : ~ i total ( fib 15 )
    : ~ i start 1
    ~ < start 300 { = total + total ( steps start ) = start + start 1 }
    ( nurl_println_int total )
    ^ 0
}
";

fn loops() -> Project {
    let project = Project::new();
    project
        .write("loops.c", LOOPS)
        .sh("gcc -O1 -DEXTRA=0 loops.c -o base; gcc -O1 -DEXTRA=51000 loops.c -o head");
    project
}

fn helpers() -> Project {
    let project = Project::new();
    project.write("helper.c", HELPER).sh(
        "gcc -O1 -g '-DATTRIBUTE=inline __attribute__((always_inline))' -DONLY=before helper.c -o inlined
         gcc -O1 -g '-DATTRIBUTE=__attribute__((noinline))' -DONLY=after helper.c -o called",
    );
    project
}

fn function<'a>(document: &'a Value, name: &str) -> &'a Value {
    let found = document["functions"].as_array().unwrap().iter().find(|cost| cost["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {}", document["functions"]))
}

/// The figure that starts the first line which holds `text`.
fn figure(listing: &str, text: &str) -> u64 {
    let line = listing
        .lines()
        .find(|line| line.contains(text))
        .unwrap_or_else(|| panic!("no {text} in\n{listing}"));
    line.split_whitespace().next().unwrap().replace(',', "").parse().unwrap()
}

#[test]
fn a_planted_regression_fails_with_the_guilty_function_first() {
    let project = loops();
    let args = [
        "perf",
        "compare",
        "./base",
        "./head",
        "--json",
        "-",
        "--sarif",
        "out.sarif",
        "--markdown",
        "out.md",
    ];
    let compared = project.wb(&[&args[..], &["--fail-over", "0.5"]].concat()).exits(1).json();
    assert_eq!(
        (&compared["kind"], &compared["head"]["kind"]),
        (&"compare".into(), &"count".into())
    );
    assert_eq!(
        (&compared["verdict"], &compared["outputs_differ"]),
        (&"fail".into(), &false.into())
    );
    assert!((1.0..1.02).contains(&compared["change_percent"].as_f64().unwrap()));
    assert_eq!(compared["functions"][0]["name"], "suspect");
    assert_eq!(compared["functions"][0]["base_self"], 2_000_001);
    assert_eq!(compared["functions"][0]["head_self"], 2_102_001);
    assert!(compared["base"]["peak_rss_bytes"].as_u64().unwrap() > 100_000);
    assert_eq!(compared["base"]["binary_bytes"], project.path("base").metadata().unwrap().len());
    assert!(project.read("out.sarif").contains("`suspect` runs 102,000 more instructions"));
    assert!(project.read("out.md").contains("| suspect | 2,000,001 | 2,102,001 | +102,000 |"));
    project.wb(&[&args[..], &["--fail-over", "1.5"]].concat()).exits(0);
}

/// The names are equally long, since libc's start-up searches the path for its last slash.
#[test]
fn an_unchanged_program_passes_with_no_margin_wherever_it_lies() {
    let project = loops();
    project.sh("mkdir a-much-longer-folder; cp base a-much-longer-folder/copy");
    let args = [
        "perf",
        "compare",
        "./base",
        "a-much-longer-folder/copy",
        "--fail-over",
        "0",
        "--json",
        "-",
    ];
    assert_eq!(project.wb(&args).exits(0).json()["change"], 0);
}

#[test]
fn saved_runs_are_compared_only_within_one_counter() {
    let project = loops();
    project
        .wb(&["perf", "count", "./base", "--save", "before"])
        .exits(0)
        .says("counter: exact")
        .says("done");
    project.wb(&["perf", "count", "./head", "--json", "after.json"]).exits(0);
    assert_eq!(
        project.wb(&["perf", "compare", "@before", "after.json", "--json", "-"]).exits(0).json()["change"],
        102_000
    );
    project.wb(&["perf", "compare", "@before", "./base", "--fail-over", "0"]).exits(0);
    project.wb(&["perf", "compare", "@before"]).exits(2).says("needs a second run");
    project
        .wb(&["perf", "compare", "@before", "after.json", "--json", "after.json"])
        .exits(2)
        .says("also an input");

    let mut other = project.json("after.json");
    other["counter"] = "pmu".into();
    project.write("other.json", other.to_string());
    project
        .wb(&["perf", "compare", "@before", "other.json"])
        .exits(2)
        .says("base was counted by exact and head by pmu");
}

#[test]
fn a_comparison_says_why_and_draws_what_came_and_went() {
    let project = helpers();
    project
        .wb(&[
            "perf",
            "compare",
            "./inlined",
            "./called",
            "--flamegraph",
            "diff.svg",
            "--html",
            "page.html",
        ])
        .exits(0)
        .says("`helper` is inlined in base and called 12,000 times in head");
    for file in ["diff.svg", "page.html"] {
        let drawn = project.read(file);
        assert!(
            ["<title>before [gone]", "<title>after [new]", "<title>main [+"]
                .iter()
                .all(|title| drawn.contains(title)),
            "{file}"
        );
    }
}

#[test]
fn a_side_that_fails_is_refused_and_other_output_is_pointed_out() {
    let project = Project::new();
    project
        .wb(&["perf", "compare", "true", "false", "--json", "out.json"])
        .exits(1)
        .says("false exited with status 1");
    assert!(!project.path("out.json").exists());
    project.wb(&["perf", "compare", "true"]).exits(2).says("only a NURL program can be split");
    project.write("lines", "1\n2\n");
    assert!(project.sh(r#"cat lines | "$WB" perf compare cat tac"#).contains("outputs differ"));
    assert!(!project.sh(r#"cat lines | "$WB" perf compare cat head"#).contains("outputs differ"));
}

#[test]
fn a_git_revision_is_built_without_touching_the_working_tree() {
    let project = Project::new();
    project.write("src/loops.c", LOOPS).write("src/extra.h", "#define EXTRA 0\n");
    project.sh(
        "git init -q; git add .; git -c user.name=t -c user.email=t@example.org commit -qm first",
    );
    project.write("src/extra.h", "#include \"new.h\"\n").write("src/new.h", "#define EXTRA 500\n");
    let state =
        || project.sh("git --no-optional-locks status --short --ignored; ls -R; cksum .git/index");
    let before = state();
    let command = r#"cd src; "$WB" perf compare app --base-rev HEAD --build 'gcc -g -include extra.h loops.c -o app' --json -"#;
    let compared: Value = serde_json::from_str(&project.sh(command)).unwrap();
    assert_eq!(compared["change"], 1000);
    assert!(compared["head"]["build_seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(
        function(&compared["head"], "main")["file"],
        project.path("src/loops.c").to_str().unwrap()
    );
    assert_eq!(state(), before);
    project.wb(&["perf", "compare", "app", "--base-rev", "HEAD"]).exits(2).says("--build COMMAND");
    project
        .wb(&["perf", "compare", "app", "--base-rev", "nowhere", "--build", "true"])
        .exits(2)
        .says("nowhere");
}

#[test]
fn a_small_nurl_program_is_split_and_charted() {
    let project = Project::new();
    project.write("main.nu", NURL);
    let compared = project
        .wb(&[
            "perf",
            "compare",
            "main.nu",
            "--sweep",
            "2,3",
            "--chart",
            "parts.svg",
            "--json",
            "-",
        ])
        .exits(0)
        .json();
    assert_eq!(
        (&compared["base"]["parts"], &compared["outputs_differ"]),
        (&1.into(), &false.into())
    );
    let parts: Vec<u64> = compared["sweep"]
        .as_array()
        .unwrap()
        .iter()
        .map(|point| point["parts"].as_u64().unwrap())
        .collect();
    assert!(parts.starts_with(&[1, 2, 3]) && compared["head"]["parts"].as_u64() > Some(1));
    assert!(compared["head"]["build_seconds"].as_f64().unwrap() > 0.0);
    assert!(function(&compared["head"], "step")["file"].as_str().unwrap().ends_with("/main.nu"));
    assert!(
        ["instructions", "build time"]
            .iter()
            .all(|series| project.read("parts.svg").contains(series))
    );
}

#[test]
fn a_nurl_program_is_compared_across_flags_and_revisions() {
    let project = Project::new();
    project.write("main.nu", NURL);
    // fib(n) makes 2 fib(n + 1) - 1 calls.
    let flags = project.wb(&[
        "perf",
        "compare",
        "main.nu",
        "--base-flags",
        "-O0",
        "--head-flags",
        "-O2",
        "--json",
        "-",
    ]);
    let flags =
        flags.exits(0).says("`step` is called").says("times in base and inlined in head").json();
    assert_eq!(function(&flags["base"], "main")["calls"], 1);
    assert_eq!(function(&flags["base"], "fib")["calls"], 2 * 987 - 1);
    project.wb(&["perf", "compare", "main.nu", "--head-flags", "--fast"]).exits(2).says("--fast");

    project.sh(
        "git init -q; git add .; git -c user.name=t -c user.email=t@example.org commit -qm first",
    );
    let against_commit = ["perf", "compare", "main.nu", "--base-rev", "HEAD", "--fail-over", "0"];
    project.wb(&against_commit).exits(0).says("runs the same");
    project.write("main.nu", NURL.replace("fib 15", "fib 18"));
    project.wb(&against_commit).exits(1).says("outputs differ");
}

#[test]
fn both_counters_agree_with_callgrind_on_the_program_s_own_code() {
    let project = helpers();
    let reference = project.sh("valgrind -q --tool=callgrind --callgrind-out-file=out ./called; callgrind_annotate --threshold=100 out");
    for counter in ["exact", "valgrind"] {
        let count = project
            .wb(&["perf", "count", "./called", "--counter", counter, "--json", "-"])
            .exits(0)
            .json();
        assert_eq!(count["counter"], counter);
        for name in ["helper", "work", "after"] {
            assert_eq!(
                function(&count, name)["self"],
                figure(&reference, &format!("helper.c:{name} ")),
                "{counter}: {name}"
            );
        }
        assert_eq!(function(&count, "helper")["calls"], 12_000);
        let line =
            count["lines"].as_array().unwrap().iter().find(|cost| cost["line"] == 3).unwrap();
        assert_eq!(line["self"], figure(&reference, "return n * sink + 1;"));
    }
}

#[test]
fn other_tools_read_the_exports() {
    let project = helpers();
    let outputs = [
        "--json",
        "-",
        "--folded",
        "out.folded",
        "--callgrind",
        "out.callgrind",
        "--pprof",
        "out.pb.gz",
        "--flamegraph",
        "out.svg",
    ];
    let count =
        project.wb(&[&["perf", "count", "./inlined"][..], &outputs].concat()).exits(0).json();
    let (total, helper, work) =
        (&count["instructions"], function(&count, "helper"), function(&count, "work"));

    let folded = project.read("out.folded");
    let weights =
        folded.lines().map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap());
    assert_eq!(*total, weights.sum::<u64>());
    assert!(folded.contains(&format!(";main;work;helper {}\n", helper["self"])));
    assert!(project.read("out.svg").contains("<title>helper ("));

    let annotated = project.sh("callgrind_annotate out.callgrind 2>&1");
    assert_eq!(*total, figure(&annotated, "PROGRAM TOTALS"));
    assert_eq!(helper["self"], figure(&annotated, "helper.c:helper "));
    assert_eq!(
        work["total"],
        figure(&project.sh("callgrind_annotate --inclusive=yes out.callgrind"), "helper.c:work ")
    );

    let top = project.sh("go tool pprof -top -symbolize=none out.pb.gz");
    assert!(top.contains(&format!("of {total} total")), "{top}");
    assert_eq!(helper["self"], figure(&top, " helper"));
}

/// Each level calls the next from two lines, which gives the last one 2^15 different stacks.
#[test]
fn a_large_tree_keeps_exact_lines_and_calls() {
    let project = Project::new();
    let level = |n: u32| format!("void f{n}(void) {{\n f{0}();\n f{0}();\n}}\n", n - 1);
    let levels: String = (1..=15).map(level).collect();
    let leaf = "void f0(void) {\n __asm__(\"nop; jmp 1f; 1: nop\");\n}\n";
    project
        .write("wide.c", format!("{leaf}{levels}int main(void) {{ f15(); }}\n"))
        .sh("gcc -g wide.c -o wide");
    let count = project
        .wb(&["perf", "count", "./wide", "--json", "-"])
        .exits(0)
        .says("have no line numbers")
        .json();
    assert_eq!(function(&count, "f0")["calls"], 1 << 15);
    let line = count["lines"].as_array().unwrap().iter().find(|cost| cost["line"] == 2).unwrap();
    assert_eq!(line["self"], 3 << 15);
}

#[test]
fn a_function_s_name_stays_text_in_every_view() {
    let project = Project::new();
    let source = r#"void odd(void) __asm__("\"<script>a;b&\033[2J 12\"");
        void odd(void) { for (volatile int n = 0; n < 50000; n++); }
        int main(void) { odd(); }"#;
    project.write("odd.c", source).sh("gcc odd.c -o odd");
    let views = [
        "--html",
        "page.html",
        "--flamegraph",
        "graph.svg",
        "--folded",
        "stacks",
        "--color",
        "always",
    ];
    for command in [&["perf", "count", "./odd"][..], &["perf", "compare", "true", "./odd"]] {
        let ran = project.wb(&[command, &views].concat()).exits(0).says("<script>a;b&");
        assert!(!ran.stdout.contains("\x1b[2J"));
        for file in ["page.html", "graph.svg"] {
            assert!(
                project.read(file).contains("&lt;script&gt;a")
                    && !project.read(file).contains("<script>a"),
                "{file}"
            );
        }
        let stacks = project.read("stacks");
        let stack = stacks.lines().find(|line| line.contains("<script>")).unwrap();
        assert_eq!(stack.split(";main;").nth(1).unwrap().split([';', ' ']).count(), 2, "{stack}");
    }
}

#[test]
fn a_program_that_cannot_start_is_not_a_count() {
    let project = Project::new();
    project
        .write("script", "#!/no/such/shell\n")
        .sh("head -c 3000 /bin/sh > cut; chmod +x script cut");
    let ran = project.wb(&["perf", "count", "./script"]).exits(2).says("cannot start");
    assert!(!ran.stderr.contains("--counter"));
    project.wb(&["perf", "count", "./cut"]).exits(2).says("cut is not an intact x86-64 executable");
}

#[test]
fn children_are_followed_and_only_picks_among_them() {
    let project = loops();
    for counter in ["exact", "valgrind"] {
        let count = |only: &str| {
            project.wb(&[
                "perf",
                "count",
                "sh",
                "--counter",
                counter,
                "--only",
                only,
                "--json",
                "-",
                "--",
                "-c",
                "./base; ./head; ./base",
            ])
        };
        let picked = count("base").exits(0).json();
        assert_eq!(function(&picked, "suspect")["self"], 2 * 2_000_001, "{counter}");
        assert_eq!(picked["programs"][0]["processes"], 2);
    }
    project.wb(&["perf", "count", "./base", "--only", "absent"]).exits(2).says("matches none");
}

#[test]
fn samples_have_whole_stacks_without_frame_pointers() {
    let project = Project::new();
    project.write(
        "busy.c",
        "#include <pthread.h>
         #include <time.h>
         static volatile long sink;
         __attribute__((noipa)) void burn(long ms) {
             struct timespec now;
             do { for (int n = 0; n < 200000; n++) sink++; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now); }
             while (now.tv_nsec < ms * 1000000);
         }
         __attribute__((noipa)) void *light(void *unused) { burn(100); return 0; }
         __attribute__((noipa)) void heavy(void) { burn(300); sink++; }
         int main(void) { pthread_t thread; pthread_create(&thread, 0, light, 0); heavy(); pthread_join(thread, 0); }",
    );
    project.sh("gcc -O2 -fomit-frame-pointer busy.c -o busy -pthread");
    let recorded = project
        .wb(&[
            "perf",
            "record",
            "sh",
            "--frequency",
            "1000",
            "--only",
            "busy",
            "--json",
            "-",
            "--",
            "-c",
            "./busy; true",
        ])
        .exits(0)
        .json();
    let total = |name| function(&recorded, name)["total"].as_u64().unwrap();
    assert!(
        (200..=450).contains(&total("heavy")) && (60..=160).contains(&total("light")),
        "{}",
        recorded["functions"]
    );
    assert!(total("main") >= total("heavy"));
    assert_eq!(recorded["programs"][0]["threads"], 2);
}

/// Without a PMU, the same command has to say so.
#[test]
fn the_hardware_counter_agrees_with_arithmetic_or_is_reported_missing() {
    let project = loops();
    let ran = project.wb(&["perf", "count", "./base", "--counter", "pmu", "--json", "-"]);
    let has_pmu = std::fs::read_dir("/sys/bus/event_source/devices")
        .unwrap()
        .any(|device| device.unwrap().path().join("events/instructions").exists());
    if has_pmu {
        let instructions = ran.exits(0).json()["instructions"].as_u64().unwrap();
        assert!((10_000_002..10_500_000).contains(&instructions), "{instructions}");
    } else {
        ran.exits(2).says("the pmu counter does not work here");
    }
}
