//! A first `nurl-wb.toml`, for a project that has none.

use std::path::Path;

pub(super) fn for_project(folder: &Path) -> String {
    if !folder.join("Cargo.toml").exists() {
        return "[target.app]\nprogram = \"./app\"\nleakgate = {}".to_owned();
    }
    let name = package_name(folder).unwrap_or_else(|| "app".to_owned());
    format!(
        "[target.{name}]\n\
         build = \"cargo build --release\"\n\
         env = {{ CARGO_PROFILE_RELEASE_DEBUG = \"1\" }}\n\
         program = \"target/release/{name}\"\n\
         args = []\n\
         instructions = {{ max-growth = \"1%\" }}"
    )
}

fn package_name(folder: &Path) -> Option<String> {
    let manifest: toml::Table =
        std::fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()?;
    Some(manifest.get("package")?.get("name")?.as_str()?.to_owned())
}
