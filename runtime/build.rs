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
}
