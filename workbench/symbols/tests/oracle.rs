//! Every address of a program resolves as llvm-symbolizer says, however its debug info is stored.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use nurl_wb_symbols::{Binary, Error, demangle};
use tempfile::TempDir;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/shapes.cc");

/// Runs a script, which finds the source in `$S` and leaves `app`, in a new folder.
fn build(script: &str) -> TempDir {
    let dir = tempfile::Builder::new().prefix("débug info").tempdir().unwrap();
    shell(dir.path(), script);
    dir
}

fn shell(dir: &Path, script: &str) {
    let status =
        Command::new("sh").args(["-ec", script]).env("S", SOURCE).current_dir(dir).status();
    assert!(status.unwrap().success(), "{script}");
}

fn addresses(binary: &Binary) -> Vec<u64> {
    let ours = binary.symbols().iter().filter(|symbol| symbol.name().contains(['(', '<']));
    let addresses: Vec<_> = ours.flat_map(|symbol| symbol.range.clone()).collect();
    assert!(addresses.len() > 500);
    addresses
}

/// For each address: the names of the inlined functions, and every frame's place.
fn ours(path: &Path, addresses: &[u64]) -> Vec<Vec<String>> {
    let binary = Binary::open(path).unwrap();
    let describe = |&address: &u64| {
        let lines = binary.locations(address).into_iter().flat_map(|at| {
            let (line, column) = (at.line.unwrap_or(0), at.column.unwrap_or(0));
            let place = format!("{}:{line}:{column}", at.file.unwrap_or("??"));
            at.function.filter(|_| at.inlined).map(str::to_owned).into_iter().chain([place])
        });
        lines.collect()
    };
    addresses.iter().map(describe).collect()
}

fn llvm(path: &Path, addresses: &[u64]) -> Vec<Vec<String>> {
    let list = path.with_extension("addresses");
    fs::write(&list, addresses.iter().map(|a| format!("{a:#x}\n")).collect::<String>()).unwrap();
    let mut command = Command::new("llvm-symbolizer-19");
    command.args(["--no-demangle", "-e"]).arg(path).stdin(File::open(list).unwrap());
    let text = String::from_utf8(command.output().unwrap().stdout).unwrap();
    let describe = |block: &str| {
        let mut lines: Vec<_> = block.lines().map(|line| demangle(line).into_owned()).collect();
        // LLVM names the outermost frame after the symbol, clone suffix and all.
        lines.remove(lines.len() - 2);
        lines
    };
    text.split_terminator("\n\n").map(describe).collect()
}

/// Compares with LLVM, then again after each script has changed how the debug info is stored.
fn check(script: &str, changes: &[&str]) {
    let dir = build(script);
    let app = dir.path().join("app");
    let addresses = addresses(&Binary::open(&app).unwrap());
    let expected = llvm(&app, &addresses);
    assert!(expected.iter().any(|lines| lines.len() > 6), "nothing was inlined");
    for change in ["true"].iter().chain(changes) {
        shell(dir.path(), change);
        let found = ours(&app, &addresses);
        assert_eq!(found.len(), expected.len());
        for ((found, expected), address) in found.iter().zip(&expected).zip(&addresses) {
            assert_eq!(found, expected, "at {address:#x} after `{change}`");
        }
    }
}

#[test]
fn gcc_dwarf_5_plain_compressed_and_separate() {
    check(
        r#"g++ -O2 -gdwarf-5 "$S" -o app"#,
        &[
            "objcopy --compress-debug-sections=zlib app",
            "objcopy --compress-debug-sections=zstd app",
            "objcopy --only-keep-debug app app.debug; strip app; objcopy --add-gnu-debuglink=app.debug app",
            "mkdir .debug; mv app.debug .debug",
        ],
    );
}

#[test]
fn clang_dwarf_4_with_discarded_sections_and_a_checksummed_link() {
    check(
        r#"clang++-19 -O2 -gdwarf-4 -ffunction-sections -fuse-ld=lld -Wl,--gc-sections,--build-id=none "$S" -o app"#,
        &["objcopy --only-keep-debug app d; strip app; objcopy --add-gnu-debuglink=d app"],
    );
}

#[test]
fn clang_split_dwarf_5_loose_and_packaged() {
    check(
        r#"clang++-19 -O2 -gdwarf-5 -gsplit-dwarf -c "$S" -o app.o; clang++-19 app.o -o app"#,
        &["llvm-dwp-19 app.dwo -o app.dwp; rm app.dwo"],
    );
}

#[test]
fn the_symbol_table_names_functions_and_leaves_the_gaps_unnamed() {
    let dir = build(
        r#"g++ -O2 -falign-functions=256 "$S" -o app; nm -S app | grep shapes5total | grep ' T ' > nm"#,
    );
    let listed = fs::read_to_string(dir.path().join("nm")).unwrap();
    let mut fields = listed.split(' ').map(|field| u64::from_str_radix(field, 16));
    let (start, size) = (fields.next().unwrap().unwrap(), fields.next().unwrap().unwrap());
    let binary = Binary::open(&dir.path().join("app")).unwrap();
    assert!(!binary.has_debug_info());
    assert_eq!(binary.symbol(start).unwrap().range, start..start + size);
    assert!(binary.frames(start + size - 1)[0].function.starts_with("shapes::total("));
    assert_eq!(binary.frames(start + size)[0].function, "??");

    shell(
        dir.path(),
        "objcopy --only-keep-debug app mini; xz mini; strip app -o bare; objcopy --add-section .gnu_debugdata=mini.xz bare packed",
    );
    let symbol =
        |name| Binary::open(&dir.path().join(name)).unwrap().symbol(start).map(|s| s.range.clone());
    assert_eq!((symbol("bare"), symbol("packed")), (None, Some(start..start + size)));
}

#[test]
fn a_file_that_is_not_elf_is_refused() {
    assert!(matches!(Binary::open(Path::new(SOURCE)), Err(Error::NotElf { .. })));
    assert!(matches!(Binary::open(Path::new("/")), Err(Error::Read { .. })));
}

#[test]
fn debug_info_shared_by_dwz_and_across_units_by_lto() {
    check(
        r#"g++ -O2 -gdwarf-4 "$S" -o app"#,
        &["cp app twin; dwz -m shared.debug -r app twin; test -s shared.debug"],
    );
    check(r#"g++ -O2 -g -flto "$S" -o app"#, &["objcopy -R .debug_aranges app"]);
}

#[test]
fn damaged_debug_info_gives_fewer_frames_and_no_panic() {
    let dir = build(r#"g++ -O2 -g "$S" -o app"#);
    let (app, damaged) = (dir.path().join("app"), dir.path().join("damaged"));
    let sample: Vec<_> = addresses(&Binary::open(&app).unwrap()).into_iter().step_by(60).collect();
    let (intact, bytes) = (ours(&app, &sample), fs::read(&app).unwrap());
    let (mut seed, mut changed) = (7u64, 0);
    for _ in 0..150 {
        let mut bytes = bytes.clone();
        for _ in 0..30 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let at = (seed >> 33) as usize % bytes.len();
            bytes[at] = (seed >> 24) as u8;
        }
        fs::write(&damaged, bytes).unwrap();
        changed += usize::from(Binary::open(&damaged).is_ok() && ours(&damaged, &sample) != intact);
    }
    assert!(changed > 10, "the damage reached too little");
}
