//! Compiles this crate's own source into the one object file that NURL programs link.

use std::env;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(embedded)");
    let variable = |name| env::var_os(name).unwrap_or_else(|| panic!("cargo sets {name}"));
    let status = Command::new(variable("RUSTC"))
        .args(["src/lib.rs", "--edition=2024", "--cfg=embedded", "--crate-name=nurl_runtime"])
        // Fat LTO of a static library folds the used parts of `core` into the object. It runs
        // only if the archive is asked for too.
        .args(["--crate-type=staticlib", "--emit=obj,link", "-Clto=fat", "-Ccodegen-units=1"])
        .args(["-Copt-level=3", "-Cpanic=abort", "-Crelocation-model=pic"])
        // Profilers and sanitizers walk the stack through the runtime's frames.
        .args(["-Cforce-frame-pointers=yes", "-Cforce-unwind-tables=yes"])
        .arg("--target")
        .arg(variable("TARGET"))
        .arg("--out-dir")
        .arg(variable("OUT_DIR"))
        .status()
        .expect("rustc starts");
    assert!(status.success(), "the runtime does not compile");

    // The debug info that comes with `core` would be copied into every program.
    let status = Command::new(env::var_os("OBJCOPY").unwrap_or_else(|| "objcopy".into()))
        .args(["--strip-debug", "nurl_runtime.o"])
        .current_dir(variable("OUT_DIR"))
        .status()
        .expect("objcopy, from binutils, is installed");
    assert!(status.success(), "objcopy cannot strip the runtime");

    // `host::function` finds each export by its name.
    let listed = Command::new(env::var_os("NM").unwrap_or_else(|| "nm".into()))
        .args(["--extern-only", "--defined-only", "--portability", "nurl_runtime.o"])
        .current_dir(variable("OUT_DIR"))
        .output()
        .expect("nm, from binutils, is installed");
    assert!(listed.status.success(), "nm cannot read the runtime");
    let listed = String::from_utf8_lossy(&listed.stdout);
    let functions = listed.lines().filter_map(|line| Some(line.split_once(" T ")?.0));
    let is_ours = |name: &&str| name.trim_start_matches('_').starts_with("nurl_");
    let names = functions.filter(is_ours).collect::<Vec<_>>().join(" ");
    let path = std::path::Path::new(&variable("OUT_DIR")).join("exported.rs");
    std::fs::write(path, format!("exported!({names})")).expect("OUT_DIR is writable");
}
