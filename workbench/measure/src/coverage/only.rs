//! `--only`: the counts of the other executables go to another folder.
//!
//! Programs that share an object add to one file, so the counts cannot be told apart afterwards.
//! Each process has its `GCOV_PREFIX` rewritten as it starts, which works for static programs too.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use nurl_wb_faults::crash;
use nurl_wb_process::{Finished, Launch};

use super::Error;
use crate::{MeasureError, Only};

const VARIABLE: &str = "GCOV_PREFIX";
/// Of one length, since one is written over the other.
const FOLDERS: [&str; 2] = ["others", "picked"];
/// The field of `/proc/PID/stat` with the environment's address, counted from the one after the name.
const ENV_START: usize = 50 - 3;

/// Runs with the counts diverted below `counts`. Returns the folder of those that `only` picks.
pub(super) fn run(
    launch: Launch,
    counts: &Path,
    only: Option<&Only>,
) -> Result<(Finished, PathBuf), MeasureError> {
    let launch = launch.env("GCOV_PREFIX_STRIP", "0");
    let Some(only) = only else {
        return Ok((launch.env(VARIABLE, counts).run()?, counts.to_owned()));
    };
    let [others, picked] = FOLDERS.map(|folder| counts.join(folder));
    fs::create_dir_all(&picked).map_err(MeasureError::io("make", &picked))?;
    let (mut executables, mut steered) = (Vec::new(), Ok(()));
    let (finished, followed) =
        crash::follow_execs(&launch.env(VARIABLE, others), &mut |process| {
            // A process that has been killed, or that changed its user, cannot be looked at.
            let Ok(executable) = fs::read_link(format!("/proc/{process}/exe")) else { return };
            match steer(process, counts, FOLDERS[usize::from(only.matches(&executable))]) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    steered = Err(error)
                }
                _ => executables.push(executable),
            }
        })?;
    followed.and(steered).map_err(Error::Untraced)?;
    only.select(executables, PathBuf::as_path)?;
    Ok((finished, picked))
}

fn steer(process: u32, counts: &Path, folder: &str) -> io::Result<()> {
    let own = Path::new("/proc").join(process.to_string());
    let start = [VARIABLE.as_bytes(), b"=", counts.as_os_str().as_bytes(), b"/"].concat();
    let stat = String::from_utf8_lossy(&fs::read(own.join("stat"))?).into_owned();
    let field = stat.rsplit(')').next().and_then(|rest| rest.split_whitespace().nth(ENV_START));
    let mut address: u64 =
        field.and_then(|field| field.parse().ok()).ok_or(io::ErrorKind::PermissionDenied)?;
    for entry in fs::read(own.join("environ"))?.split(|&byte| byte == 0) {
        let current = entry.strip_prefix(start.as_slice());
        if current
            .is_some_and(|current| current.len() == folder.len() && current != folder.as_bytes())
        {
            let memory = File::options().write(true).open(own.join("mem"))?;
            memory.write_all_at(folder.as_bytes(), address + start.len() as u64)?;
        }
        address += entry.len() as u64 + 1;
    }
    Ok(())
}
