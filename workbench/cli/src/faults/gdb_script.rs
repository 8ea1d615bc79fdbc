//! `nurl-wb gdb-script`

use nurl_wb_faults::GDB_PRINTERS;
use nurl_wb_model::Outcome;

use crate::destination::Destination;

pub fn run() -> anyhow::Result<Outcome> {
    Destination::Stdout.write_bytes(format!("python\n{GDB_PRINTERS}end\n"))?;
    Ok(Outcome::Pass)
}
