//! Lists the library's files for `src/lib.rs` to embed.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut paths = Vec::new();
    for folder in ["core", "ext", "std"] {
        println!("cargo::rerun-if-changed={folder}");
        for entry in fs::read_dir(folder)? {
            paths.push(format!("{folder}/{}", entry?.file_name().display()));
        }
    }
    paths.retain(|path| path.ends_with(".nu"));
    paths.sort();
    let entries: String = paths.iter().map(|path| format!("embed!({path:?}),\n")).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("files.rs"), format!("&[{entries}]"))
}
