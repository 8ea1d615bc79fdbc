//! Finds out what this machine can measure, by trying each measurement on a small program.

use std::fmt::Display;

use nurl_driver::{Compiler, Toolchain};
use nurl_wb_model::doctor::{Ability, Diagnosis};
use nurl_wb_model::perf::Counter;
use nurl_wb_process::find_program;

use crate::{MeasureError, Mode, RunOptions, Target, faults, memory, perf};

const SMALLEST_PROGRAM: &str = "@ main → i { ^ 0 }\n";
const ALLOW_PERF_EVENTS: &str = "sudo sysctl kernel.perf_event_paranoid=2";

pub fn diagnose() -> Result<Diagnosis, MeasureError> {
    let folder = crate::scratch()?;
    let source = folder.path().join("probe.nu");
    std::fs::write(&source, SMALLEST_PROGRAM).map_err(MeasureError::io("write", &source))?;
    let options = RunOptions { stdin: Some("/dev/null".into()), ..RunOptions::default() };
    let nurl = Target::resolve(&source, options.clone())?;
    let native = Target::resolve("true", options)?;

    let compiler = Compiler::choose(None).map_err(text).and_then(|compiler| {
        let finished = nurl
            .launch(&nurl.build(Mode::Debug).map_err(text)?)
            .map_err(text)?
            .run()
            .map_err(text)?;
        nurl.check_exit(&finished).map_err(text)?;
        Ok(match compiler {
            Compiler::Llvm(clang) => {
                format!("{} (version {})", clang.clang.display(), clang.version)
            }
            Compiler::C { program, .. } => format!("by the C back end, with {}", program.display()),
        })
    });
    let sanitizers = match &compiler {
        Ok(_) => faults::sanitize(&nurl, &Default::default())
            .map(|run| run.sanitizers.join(", "))
            .map_err(text),
        Err(_) => Err("they need a compiler".to_owned()),
    };
    let clang = install([
        "clang-19 lld-19 libclang-rt-19-dev",
        "clang lld compiler-rt",
        "clang lld compiler-rt",
    ]);
    let crashes = faults::run(&native)
        .map_err(text)
        .and_then(|run| run.limitation.map_or(Ok("through ptrace".into()), Err));
    let heap = memory::mem(&native, &Default::default()).map_err(text).and_then(|mem| {
        match mem.unmeasured.first() {
            Some(why) => Err(text(why)),
            None => Ok("through a preloaded library".into()),
        }
    });
    let leaks = memory::leakgate(&native, &Default::default())
        .map(|_| "the detector is live".into())
        .map_err(text);

    let mut abilities = vec![
        ability("NURL builds", compiler, clang.clone()),
        ability("NURL sanitizers", sanitizers, clang.clone()),
        ability("crash stacks", crashes, Some("sudo sysctl kernel.yama.ptrace_scope=1".into())),
        ability("heap profiles", heap, None),
        ability("leak checks", leaks, None),
    ];
    if let (true, Err(no_clang)) = (abilities[0].works, Toolchain::find()) {
        let llvm = ability("LLVM back end", Err(text(no_clang)), clang);
        abilities.insert(1, Ability { optional: true, ..llvm });
    }
    let perf_events = perf::sampling();
    let allow_perf_events = perf_events.is_err().then(|| ALLOW_PERF_EVENTS.to_owned());
    abilities.push(ability(
        "CPU sampling",
        perf_events.map(|()| "through perf events".into()),
        allow_perf_events.clone(),
    ));
    let counters = perf::counters();
    let best = counters.iter().find(|(_, works)| works.is_ok()).map(|&(counter, _)| counter);
    for (counter, works) in counters {
        let (name, fix) = match counter {
            Counter::Exact => ("exact counter", None),
            Counter::Pmu => ("pmu counter", allow_perf_events.clone()),
            Counter::Valgrind => ("valgrind counter", install(["valgrind"; 3])),
        };
        let works =
            works.map(|()| if best == Some(counter) { "the default" } else { "on request" }.into());
        abilities.push(Ability { optional: best.is_some(), ..ability(name, works, fix) });
    }
    let git = find_program("git")
        .map(|git| git.display().to_string())
        .ok_or("--diff, --base-rev and history's commits need it".into());
    abilities.push(Ability { optional: true, ..ability("git", git, install(["git"; 3])) });
    Ok(Diagnosis { abilities })
}

fn ability(name: &'static str, tried: Result<String, String>, fix: Option<String>) -> Ability {
    let works = tried.is_ok();
    let (Ok(detail) | Err(detail)) = tried;
    Ability { name, works, optional: false, detail, fix: fix.filter(|_| !works) }
}

fn text(error: impl Display) -> String {
    error.to_string()
}

/// From the packages' names under apt, dnf and pacman.
fn install(packages: [&str; 3]) -> Option<String> {
    let managers = [("apt-get", "install"), ("dnf", "install"), ("pacman", "-S")];
    let mut commands = managers
        .into_iter()
        .zip(packages)
        .filter(|((manager, _), _)| find_program(manager).is_some());
    commands.next().map(|((manager, verb), packages)| format!("sudo {manager} {verb} {packages}"))
}
