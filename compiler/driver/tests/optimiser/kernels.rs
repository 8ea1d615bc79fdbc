//! The benchmark programs print what their C twins print.

use std::path::Path;
use std::process::Command;

use crate::{KERNELS, run, stdout};

#[test]
fn each_kernel_prints_what_its_twin_prints() {
    let (kernels, folder) = (Path::new(KERNELS), tempfile::tempdir().unwrap());
    let list: toml::Table =
        std::fs::read_to_string(kernels.join("kernels.toml")).unwrap().parse().unwrap();
    assert!(list.len() >= 15);
    for (name, kernel) in list {
        let (source, twin) = (kernels.join(&name), folder.path().join(&name));
        let mut cc = Command::new("cc");
        stdout(
            cc.arg("-ffp-contract=off")
                .arg(source.with_extension("c"))
                .arg("-o")
                .arg(&twin)
                .arg("-lm"),
        );
        let size = kernel["small"].to_string();
        let expected = stdout(Command::new(twin).arg(&size));
        assert_eq!(run(&source.with_extension("nu"), &[], &[&size]), expected, "{name}");
    }
}
