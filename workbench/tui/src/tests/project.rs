//! A small shop in C, with three saved reports and a run of its gates.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use nurl_wb_model::gate::{GateResult, GateRun};
use nurl_wb_model::perf::{Breakdown, Comparison, Count, Counter};
use nurl_wb_model::report::{Report, Topic};
use nurl_wb_model::store::{RunInfo, Store};
use nurl_wb_model::{
    Check, DeepCopy, Document, Frame, Measurement, Outcome, Profile, ProfileBuilder, Unit,
};
use nurl_wb_process::Launch;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{News, Setup};

const CONFIG: &str = r#"[target.shop]
program = "./shop"
memgate = { budget = "6MiB" }
leakgate = {}

[target.tests]
program = "./tests"
sanitize = {}
"#;

const MAIN: &str = "#include \"cart.h\"

/* Reads the orders,
   and prints a receipt. */
int main(int argc, char **argv) {
\tif (argc < 2) {
\t\tputs(\"usage: shop ORDERS\");
\t\treturn 2;
\t}
\tCart *cart = load(argv[1]);
\tprint_receipt(cart);
\treturn 0;
}
";

const CART: &str = "#include \"cart.h\"

static Item *find(Cart *cart, const char *name) {
    for (int i = 0; i < cart->count; i++)
        if (strcmp(cart->items[i].name, name) == 0)
            return &cart->items[i];
    return NULL;
}

Cart *load(const char *path) {
    Cart *cart = calloc(1, sizeof *cart);
    for (char *name; (name = next_order(path));) {
        Item *item = find(cart, name);
        add(cart, item, strdup(name)); // 買い物
    }
    return cart;
}

void refund(Cart *cart) {
    cart->total = 0;
}
";

const PRINT: &str = "void print_receipt(Cart *cart) {
    free(cart->items);
    printf(\"%s\\n\", cart->items[0].name);
}
";

pub const BUILD_ERROR: &str = "`make` exited with status 2
  | src/cart.c:13:22: error: unknown name 'fnid'
  |    13 |         Item *item = fnid(cart, name);
  |       |                      ^~~~";

pub struct Project {
    folder: TempDir,
    /// Where the runs say that the source is.
    recorded_in: PathBuf,
}

pub fn now() -> SystemTime {
    humantime::parse_rfc3339("2030-05-04T12:00:00Z").unwrap()
}

impl Project {
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("projé t").tempdir().unwrap();
        Project { recorded_in: folder.path().canonicalize().unwrap(), folder }
    }

    pub fn unmeasured() -> Self {
        let project = Project::empty();
        for (name, text) in [
            ("nurl-wb.toml", CONFIG),
            ("main.c", MAIN),
            ("src/cart.c", CART),
            ("src/print.c", PRINT),
        ] {
            project.write(name, text, now() - Duration::from_secs(30 * 86_400));
        }
        project
    }

    pub fn measured() -> Self {
        let project = Project::unmeasured();
        project.save(&project.report(2_000), "release", "shop", 3 * 1440);
        project.save(&project.report(3_000), "tui", "shop", 120);
        project.save(&project.gates(), "gate", "nurl-wb.toml", 6);
        project.save(&project.report(4_000), "tui", "shop", 5);
        project
    }

    /// With `ci.json`, a report that was made in another checkout.
    pub fn with_run_from_ci() -> Self {
        let project =
            Project { recorded_in: "/home/runner/work/shop/shop".into(), ..Project::unmeasured() };
        project.write(
            "ci.json",
            &serde_json::to_string(&project.report(4_000).tagged()).unwrap(),
            now(),
        );
        project
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().canonicalize().unwrap()
    }

    pub fn write(&self, name: &str, text: &str, time: SystemTime) {
        let path = self.root().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::File::open(path).unwrap().set_modified(time).unwrap();
    }

    /// Every job fails to build.
    pub fn setup(&self) -> Setup {
        let news = serde_json::to_string(&News::Failed(BUILD_ERROR.into())).unwrap();
        let script = r#"printf 'nurl-wb: make\nerror: %s\n' "$1" >&2; printf '%s\n' "$0"; exit 2"#;
        Setup {
            folder: self.root(),
            store: self.store(),
            target: None,
            inputs: Vec::new(),
            color: true,
            watch: None,
            changed_since: None,
            job_command: Box::new(move |_, _| Launch::shell(script).args([&news, BUILD_ERROR])),
            write: |path, bytes| fs::write(path, bytes).map_err(|error| error.to_string()),
        }
    }

    fn store(&self) -> Store {
        Store::at(self.root().join(".nurl-wb"))
    }

    fn save(&self, document: &impl Document, name: &str, subject: &str, minutes_ago: u64) {
        let time = now() - Duration::from_secs(60 * minutes_ago);
        let run = RunInfo {
            name: name.into(),
            subject: subject.into(),
            saved_at: humantime::format_rfc3339_micros(time).to_string(),
            commit: Some(format!("{:x<40}", format!("c{minutes_ago}"))),
            ..RunInfo::default()
        };
        self.store().save(document, &run).unwrap();
    }

    fn path(&self, name: &str) -> String {
        self.recorded_in.join(Path::new(name)).to_str().unwrap().to_owned()
    }

    /// From `main:10 load:13 strcmp`, outermost first.
    fn stack(&self, calls: &str) -> Vec<Frame> {
        let frame = |call: &str| match call.split_once(':') {
            None => Frame { module: Some("/lib/libc.so.6".into()), ..Frame::named(call) },
            Some((name, line)) => {
                let file = match name {
                    "main" => "main.c",
                    "print_receipt" => "src/print.c",
                    _ => "src/cart.c",
                };
                Frame::at(name, self.path(file), line.parse().unwrap())
            }
        };
        calls.split(' ').rev().map(frame).collect()
    }

    fn profile(&self, unit: Unit, stacks: &[(&str, u64)]) -> Profile {
        let mut builder = ProfileBuilder::new(unit);
        stacks
            .iter()
            .for_each(|&(calls, weight)| _ = builder.add_stack(&self.stack(calls), weight));
        builder.finish()
    }

    /// It has 6,000 instructions besides those in `strcmp` below `find`.
    fn count(&self, target: &str, comparing: u64) -> Count {
        let stacks = [
            ("_start main:10 load:13 find:5 strcmp", comparing),
            ("_start main:10 load:13 find:4", 1_500),
            ("_start main:10 load:14 strdup malloc", 1_200),
            ("_start main:10 load:14 strdup", 300),
            ("_start main:10 load:12", 1_000),
            ("_start main:11 print_receipt:3 printf strcmp", 490),
            ("_start main:11 print_receipt:3 printf", 1_500),
            ("_start main:11 print_receipt:2 free", 10),
        ];
        let mut breakdown =
            Breakdown::new(self.profile(Unit::Instructions, &stacks), vec![], vec![], vec![]);
        let message = "deep copy of `name` (String)".into();
        breakdown.copies.push(DeepCopy { file: self.path("src/cart.c"), line: 14, message });
        Count {
            target: target.into(),
            instructions: 6_000 + comparing,
            counter: Counter::Exact,
            repeated_stores: None,
            parts: None,
            build_seconds: None,
            binary_bytes: None,
            peak_rss_bytes: None,
            environment_bytes: 0,
            breakdown,
        }
    }

    fn coverage(&self) -> Value {
        let file = |path,
                    lines: &[(u32, u64)],
                    branches: &[(u32, u32, u64)],
                    functions: &[(&str, u32, u64)]| {
            let branches: Vec<_> = branches
                .iter()
                .map(|&(line, way, count)| json!([line, 0, way, count, false]))
                .collect();
            let function = |&(name, line, count): &(&str, u32, u64)| json!({"name": name, "line": line, "end_line": line + 2, "count": count});
            let functions: Vec<_> = functions.iter().map(function).collect();
            json!({"path": path, "line_counts": lines, "branch_counts": branches, "function_counts": functions})
        };
        let main = [(5, 1), (6, 1), (7, 0), (8, 0), (10, 1), (11, 1), (12, 1)];
        let cart = [
            (3, 90),
            (4, 1_234_567),
            (5, 4_000),
            (6, 60),
            (7, 30),
            (10, 1),
            (11, 1),
            (12, 91),
            (13, 90),
            (14, 90),
            (16, 1),
            (19, 0),
            (20, 0),
            (21, 0),
        ];
        let files = [
            file("main.c", &main, &[(6, 0, 0), (6, 1, 1)], &[("main", 5, 1)]),
            file(
                "src/cart.c",
                &cart,
                &[(5, 0, 60), (5, 1, 3_940)],
                &[("find", 3, 90), ("load", 10, 1), ("refund", 19, 0)],
            ),
            file("src/print.c", &[(1, 1), (2, 1), (3, 1)], &[], &[("print_receipt", 1, 1)]),
        ];
        json!({"kind": "coverage", "root": self.recorded_in, "files": files})
    }

    fn rss() -> Value {
        let timeline: Vec<_> = (0..40u64)
            .map(|step| json!([step as f64 / 20.0, (2 + step.min(30) / 5) << 20]))
            .collect();
        json!({"target": "shop", "peak_rss_bytes": 8 << 20, "seconds": 2.0, "rss_timeline": timeline})
    }

    fn mem(&self) -> Value {
        let (names, cart) =
            ("_start main:10 load:14 strdup malloc", "_start main:10 load:11 calloc");
        let held = self.profile(Unit::Bytes, &[(names, 3 << 20), (cart, 1 << 20)]);
        let site = |calls, depth: usize, weight: u64| json!({"weight": weight, "allocations": 45, "frame": self.stack(calls)[depth], "stack": self.stack(calls)});
        let sites = [site(names, 2, 3 << 20), site(cart, 1, 1 << 20)];
        let heap = json!({
            "kind": "mem", "peak_heap_bytes": 4 << 20, "peak_executable": "shop", "allocations": 90,
            "allocated_bytes": 4 << 20, "short_lived_allocations": 0, "processes": 1,
            "heap_timeline": [[0.0, 1 << 20], [0.5, 2 << 20], [1.0, 3 << 20], [1.5, 4 << 20], [1.8, 1 << 20]],
            "peak_sites": sites, "allocation_sites": sites, "short_lived_sites": [],
            "at_peak": held, "allocated": held, "short_lived": self.profile(Unit::Allocations, &[]),
        });
        joined(Project::rss(), heap)
    }

    fn leaks(&self) -> Value {
        let stack = self.stack("_start main:10 load:14 strdup malloc");
        let leak = json!({"bytes": 720, "blocks": 90, "direct": true, "executable": "shop", "stack": stack});
        json!({"kind": "leakgate", "target": "shop", "verdict": "fail", "leaked_bytes": 720, "leaked_blocks": 90, "leaks": [leak], "checked": []})
    }

    fn sanitized(&self) -> Value {
        let freed =
            json!({"label": "freed here", "stack": self.stack("main:11 print_receipt:2 free")});
        let finding = json!({
            "kind": "heap-use-after-free", "message": "READ of size 8", "count": 1,
            "stack": self.stack("main:11 print_receipt:3"), "related": [freed],
        });
        json!({"kind": "sanitize", "target": "shop", "verdict": "fail", "sanitizers": ["address"], "findings": [finding]})
    }

    fn report(&self, comparing: u64) -> Report {
        let mut report = Report::new("shop");
        let sides = Comparison::new(
            self.count("shop as one module", comparing),
            self.count("shop in 4 parts", comparing + 500),
        );
        let parts = [
            (Topic::Sanitize, parsed(self.sanitized())),
            (Topic::LeakGate, parsed(self.leaks())),
            (Topic::Coverage, parsed(self.coverage())),
            (Topic::Count, self.count("shop", comparing).into()),
            (Topic::Compare, sides.unwrap().into()),
            (Topic::Mem, parsed(self.mem())),
        ];
        parts.into_iter().for_each(|(topic, measurement)| *report.slot(topic) = Some(measurement));
        report
    }

    fn gates(&self) -> GateRun {
        let limits = json!({"kind": "memgate", "verdict": "fail", "budget_bytes": 6 << 20, "stopped": false});
        let judged = |document| {
            let measurement = parsed(document);
            GateResult {
                check: nurl_wb_measure::report::check(&measurement),
                measurement: Some(measurement),
            }
        };
        let tests = Check::new("tests", "sanitize", Outcome::Pass, "no findings");
        GateRun::new(
            None,
            Vec::new(),
            vec![judged(joined(Project::rss(), limits)), judged(self.leaks()), tests.into()],
        )
    }
}

fn parsed(document: Value) -> Measurement {
    serde_json::from_value(document).unwrap()
}

fn joined(mut document: Value, more: Value) -> Value {
    document.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    document
}
