//! The working tree against a git revision. Both are built elsewhere, so the tree stays untouched.

use std::path::{Path, PathBuf};
use std::time::Instant;

use nurl_wb_model::ProfileBuilder;
use nurl_wb_model::perf::{Breakdown, Comparison};

use super::Error;
use super::compare::{CompareOptions, RUNS_OF_A_COMPARISON, Side, build_with_flags, compare};
use super::copies::TreeCopy;
use crate::git::Git;
use crate::{MeasureError, RunOptions, Target};

const NOT_MADE: &str =
    "--build made no such file in its copy of the tree (Cargo may need --target-dir)";

pub struct Revision<'a> {
    pub name: &'a str,
    /// A shell command that makes the target; a NURL program needs none.
    pub build: Option<&'a str>,
    /// `nurl`'s flags for base and for head.
    pub flags: [&'a str; 2],
}

/// `path` need not exist where the build command makes it. That command prints where `run.output` says.
pub fn compare_revision(
    path: &Path,
    run: RunOptions,
    revision: &Revision,
    options: &CompareOptions,
    progress: &dyn Fn(&str),
) -> Result<Comparison, MeasureError> {
    let is_nurl = path.extension().is_some_and(|extension| extension == "nu");
    if !is_nurl && revision.build.is_none() {
        return Err(Error::NoBuildCommand(path.to_owned()).into());
    }
    if !is_nurl && revision.flags != ["", ""] {
        return Err(MeasureError::NotApplicable(
            "only a NURL program can be built with flags".into(),
        ));
    }
    let here = std::env::current_dir().map_err(MeasureError::io("find", "."))?;
    let top = Git::at(&here).top().map_err(Error::Git)?;
    let (folder, relative) = (within(&top, &here)?, within(&top, &here.join(path))?);
    let copies = [TreeCopy::of_revision(&top, revision.name)?, TreeCopy::of_working_tree(&top)?];
    let names = [
        format!("{} at {}", path.display(), revision.name),
        format!("{} in the working tree", path.display()),
    ];
    let side = |index: usize| {
        progress(&format!("building {}", names[index]));
        let root = copies[index].root();
        let started = Instant::now();
        if let Some(command) = revision.build {
            RunOptions { cwd: Some(root.join(&folder)), ..run.clone() }.run_command(command)?;
        }
        let build_time = started.elapsed();
        let made = root.join(&relative);
        let target = Target::resolve(&made, run.clone()).map_err(|error| match error {
            MeasureError::Target { reason, .. } => {
                let is_missing = revision.build.is_some() && !made.exists();
                let reason = if is_missing { NOT_MADE.into() } else { reason };
                MeasureError::Target { path: names[index].clone().into(), reason }
            }
            error => error,
        })?;

        let executable = build_with_flags(&target, revision.flags[index])?;
        Ok::<_, MeasureError>(Side::named(&names[index], &target, executable, Some(build_time)))
    };
    let (base, head) = (side(0)?, side(1)?);
    progress(RUNS_OF_A_COMPARISON);
    let compared = compare(base, head, options)?;
    let Comparison { mut base, mut head, outputs_differ, .. } = compared;
    for (count, copy) in [&mut base, &mut head].into_iter().zip(&copies) {
        move_paths(&mut count.breakdown, &copy.root(), &top);
    }
    Ok(Comparison { outputs_differ, ..Comparison::new(base, head).map_err(Error::from)? })
}

/// An absolute path as seen from `top`. It may lead there by a symbolic link, and need not exist.
fn within(top: &Path, path: &Path) -> Result<PathBuf, Error> {
    let entered_at = |folder: &Path| {
        let real = folder.canonicalize().ok()?;
        let (inside, rest) = (real.strip_prefix(top).ok()?, path.strip_prefix(folder).ok()?);
        Some(inside.components().chain(rest.components()).collect())
    };
    let outermost = path.ancestors().filter_map(entered_at).last();
    outermost.ok_or_else(|| Error::OutsideRepository { path: path.to_owned(), top: top.to_owned() })
}

/// Puts the paths below `from` below `to`.
fn move_paths(breakdown: &mut Breakdown, from: &Path, to: &Path) {
    // Frames have real paths, and TMPDIR may be a symbolic link.
    let from = from.canonicalize().unwrap_or_else(|_| from.to_owned());
    let move_path = |path: &mut String| {
        if let Ok(rest) = Path::new(path).strip_prefix(&from) {
            *path = to.join(rest).to_string_lossy().into_owned();
        }
    };
    let mut tree = ProfileBuilder::new(breakdown.profile.unit());
    tree.add_profile(&breakdown.profile, |frame| {
        let mut frame = frame.clone();
        frame.file.iter_mut().chain(&mut frame.module).for_each(move_path);
        Some(frame)
    });
    breakdown.profile = tree.finish();
    breakdown.programs.iter_mut().map(|program| &mut program.executable).for_each(move_path);
    breakdown.functions.iter_mut().flat_map(|cost| &mut cost.file).for_each(move_path);
    breakdown.lines.iter_mut().map(|cost| &mut cost.file).for_each(move_path);
}
