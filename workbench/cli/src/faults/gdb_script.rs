//! `nurl-wb gdb-script`

use nurl_driver::{LIBRARY_PREFIX, library_folder};
use nurl_wb_faults::GDB_PRINTERS;
use nurl_wb_model::Outcome;

use crate::console;
use crate::destination::Destination;

pub fn run() -> anyhow::Result<Outcome> {
    let mut script = format!("python\n{GDB_PRINTERS}end\n");
    match library_folder() {
        Ok(folder) => {
            // gdb reads a quoted word as JSON does, short of control characters.
            let folder = serde_json::to_string(&folder.to_string_lossy())?;
            script += &format!("set substitute-path {LIBRARY_PREFIX} {folder}\n");
        }
        Err(cause) => console::warning(format!("gdb will not show the library's source: {cause}")),
    }
    Destination::Stdout.write_bytes(script)?;
    Ok(Outcome::Pass)
}
