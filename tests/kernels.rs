//! The benchmark programs print what their C twins print.

mod support;

use std::path::Path;

use support::{Project, Ran};

const NURL: &str = env!("CARGO_BIN_EXE_nurl");
const KERNELS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/kernels");

/// Each kernel's name and small size.
fn kernels() -> Vec<(String, String)> {
    let list = std::fs::read_to_string(Path::new(KERNELS).join("kernels.toml")).unwrap();
    let names = list.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'));
    let sizes = list.lines().filter_map(|line| line.strip_prefix("small = "));
    names.zip(sizes).map(|(name, size)| (name.into(), size.into())).collect()
}

fn output(project: &Project, program: &str, args: &[&str]) -> String {
    let mut command = project.command(program);
    Ran::of(command.args(args).env("NURL_CACHE_DIR", project.path("cache"))).exits(0).stdout
}

#[test]
fn each_kernel_prints_what_its_twin_prints() {
    let (project, kernels) = (Project::new(), kernels());
    assert!(kernels.len() >= 15);
    for (name, size) in kernels {
        let (source, twin) = (format!("{KERNELS}/{name}.nu"), format!("{KERNELS}/{name}.c"));
        output(&project, "cc", &["-ffp-contract=off", &twin, "-o", "twin", "-lm"]);
        output(&project, NURL, &["build", &source, "ours"]);
        let [expected, printed] =
            ["twin", "ours"].map(|program| project.sh(&format!("./{program} {size}")));
        assert_eq!(printed, expected, "{name}");
    }
}
