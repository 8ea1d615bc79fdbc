//! Finds the file that a target names, and tells what kind it is.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf, absolute};

use nurl_wb_process::find_program;
use nurl_wb_symbols::Binary;

use crate::Only;

const SOURCE_EXTENSIONS: [&str; 5] = ["c", "cc", "cpp", "cxx", "rs"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    /// A `.nu` file.
    Nurl(PathBuf),
    /// An ELF file or a `#!` script, by its absolute path.
    Executable(PathBuf),
}

impl Program {
    pub(crate) fn resolve(folder: &Path, name: &Path) -> Result<Self, String> {
        let extension = name.extension().unwrap_or_default();
        let searched = extension != "nu" && !name.as_os_str().as_bytes().contains(&b'/');
        let path =
            searched.then(|| find_program(name)).flatten().unwrap_or_else(|| folder.join(name));
        let metadata = path.metadata().map_err(|error| why_not_found(name, searched, &error))?;
        if metadata.is_dir() {
            return Err(format!("it is a folder{}", folder_advice(&path)));
        }
        if !metadata.is_file() {
            return Err("it is not a file".to_owned());
        }
        if extension == "nu" {
            return Ok(Program::Nurl(path));
        }
        // The C library would hand any other file to the shell.
        let start = start_of(&path).map_err(|error| error.to_string())?;
        if !start.starts_with(b"\x7fELF") && !start.starts_with(b"#!") {
            let is_source = SOURCE_EXTENSIONS.iter().any(|source| extension == *source);
            let advice =
                if is_source { "; build it with debug info, and give the executable" } else { "" };
            return Err(format!("it is not a .nu file, a Linux executable or a #! script{advice}"));
        }
        if has_no_entry_point(&start) {
            return Err("it is a library or an object file; give a program that uses it".to_owned());
        }
        if metadata.permissions().mode() & 0o111 == 0 {
            return Err("it has no execute permission".to_owned());
        }
        absolute(&path).map(Program::Executable).map_err(|error| error.to_string())
    }

    /// Whether it is Cargo, or Rust code with its symbols. It decides only which advice fits.
    pub(crate) fn is_rust(&self) -> bool {
        let Program::Executable(path) = self else { return false };
        let has_runtime = |binary: Binary| binary.address_of("rust_eh_personality").is_some();
        path.ends_with("cargo") || Binary::open(path).is_ok_and(has_runtime)
    }

    /// Until it is installed, a program that libtool links is a script that runs sed, ls and then the real one.
    pub(crate) fn behind_libtool_wrapper(&self) -> Option<Only> {
        let Program::Executable(path) = self else { return None };
        let start = String::from_utf8(start_of(path).ok()?).ok()?;
        let (_, rest) = start.split_once(" - temporary wrapper script for ")?;
        let (folder, name) = rest.lines().next()?.split_once('/')?;
        let [folder, name] = [folder, name].map(globset::escape);
        Only::implied(&format!("{folder}/{{{name},lt-{name}}}"))
    }
}

fn folder_advice(folder: &Path) -> &'static str {
    let mut files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    if folder.join("Cargo.toml").exists() {
        "; build it, and give the executable: target/release/NAME"
    } else if files.any(|file| file.extension().is_some_and(|extension| extension == "nu")) {
        "; give the main .nu file, or for coverage, sanitize and leakgate `--tests FOLDER`"
    } else {
        "; give a program in it, or for the counts that a build holds `coverage report FOLDER`"
    }
}

fn why_not_found(name: &Path, searched: bool, error: &io::Error) -> String {
    let name = name.to_string_lossy();
    let command = name.split_once(' ').filter(|(program, _)| {
        find_program(Path::new(program)).is_some() || Path::new(program).is_file()
    });
    match (error.kind(), command) {
        (ErrorKind::NotFound, Some((program, arguments))) => {
            format!(
                "there is no such file; the arguments go apart, as in `{program} -- {arguments}`"
            )
        }
        (ErrorKind::NotFound, None) if searched => {
            "it is neither on PATH nor in this folder".to_owned()
        }
        _ => error.to_string(),
    }
}

fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(512).read_to_end(&mut start)?;
    Ok(start)
}

/// `e_entry` of a 64-bit ELF header.
fn has_no_entry_point(start: &[u8]) -> bool {
    start.starts_with(b"\x7fELF\x02") && start.get(24..32) == Some(&[0; 8])
}
