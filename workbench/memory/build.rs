//! Compiles `src/embedded.rs` into the shared library that is preloaded into measured programs.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

const SUPPORTED_TARGET: &str = "x86_64-unknown-linux-gnu";

fn main() -> Result<(), Box<dyn Error>> {
    for source in ["src/embedded.rs", "src/layout.rs", "src/preload"] {
        println!("cargo::rerun-if-changed={source}");
    }
    println!("cargo::rustc-check-cfg=cfg(embedded)");
    let library = PathBuf::from(env::var("OUT_DIR")?).join("preload.so");
    if env::var("TARGET")? != SUPPORTED_TARGET {
        return Ok(std::fs::write(library, [])?);
    }
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args(["src/embedded.rs", "--edition=2024", "--crate-type=cdylib", "--cfg=embedded"]);
    rustc.args(["--crate-name=nurl_wb_preload", "--target", SUPPORTED_TARGET]);
    rustc.args(["-Copt-level=3", "-Clto=fat", "-Ccodegen-units=1", "-Cpanic=abort"]);
    // Our own unwinder walks these frames at exit, and a sanitizer's follows their frame pointers.
    rustc.args(["-Cforce-unwind-tables=yes", "-Cforce-frame-pointers=yes", "-Cstrip=debuginfo"]);
    if let Ok(linker) = env::var("RUSTC_LINKER") {
        rustc.arg(format!("-Clinker={linker}"));
    }
    if !rustc.arg("-o").arg(library).status()?.success() {
        return Err("the preload library did not compile".into());
    }
    Ok(())
}
