//! The working tree against a git revision. Both are built elsewhere, so the tree stays untouched.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use nurl_wb_model::ProfileBuilder;
use nurl_wb_model::perf::{Breakdown, Comparison};
use nurl_wb_process::{Launch, Scratch};

use super::Error;
use super::compare::{CompareOptions, Side, build_with_flags, compare};
use crate::{MeasureError, RunOptions, Target};

pub struct Revision<'a> {
    pub name: &'a str,
    /// A shell command that makes the target; a NURL program needs none.
    pub build: Option<&'a str>,
    /// `nurl`'s flags for base and for head.
    pub flags: [&'a str; 2],
}

/// `path` need not exist where the build command makes it.
pub fn compare_revision(
    path: &Path,
    run: RunOptions,
    revision: &Revision,
    options: &CompareOptions,
) -> Result<Comparison, MeasureError> {
    let is_nurl = path.extension().is_some_and(|extension| extension == "nu");
    if !is_nurl && revision.build.is_none() {
        return Err(
            Error::Git(format!("say with --build COMMAND how {} is made", path.display())).into()
        );
    }
    if !is_nurl && revision.flags != ["", ""] {
        return Err(MeasureError::NotApplicable(
            "only a NURL program can be built with flags".into(),
        ));
    }
    let here = std::env::current_dir().map_err(MeasureError::io("find", "."))?;
    let top = git(Launch::default(), &["rev-parse", "--show-toplevel"])?;
    let top = PathBuf::from(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)));
    let inside = |path: &Path| {
        let outside = || {
            Error::Git(format!("{} is outside the repository {}", path.display(), top.display()))
        };
        here.join(path).strip_prefix(&top).map(Path::to_owned).map_err(|_| outside())
    };
    let (folder, relative) = (inside(&here)?, inside(path)?);

    let copies = [check_out(&top, revision.name)?, copy_working_tree(&top)?];
    let names = [
        format!("{} at {}", path.display(), revision.name),
        format!("{} in the working tree", path.display()),
    ];
    let side = |index: usize| {
        let root = tree_in(&copies[index]);
        let started = Instant::now();
        if let Some(command) = revision.build {
            // Any target can run a command; this one's own does not exist yet.
            let shell = Target::resolve(
                "/bin/sh",
                RunOptions {
                    cwd: Some(root.join(&folder)),
                    env: run.env.clone(),
                    ..RunOptions::default()
                },
            )?;
            shell.run_command(command)?;
        }
        let build_time = started.elapsed();
        let target =
            Target::resolve(root.join(&relative), run.clone()).map_err(|error| match error {
                MeasureError::Target { reason, .. } => {
                    MeasureError::Target { path: names[index].clone().into(), reason }
                }
                error => error,
            })?;

        let executable = build_with_flags(&target, revision.flags[index])?;
        Ok::<_, MeasureError>(Side::named(&names[index], &target, executable, Some(build_time)))
    };
    let (base, head) = (side(0)?, side(1)?);
    let compared = compare(base, head, options)?;
    let Comparison { mut base, mut head, outputs_differ, .. } = compared;
    for (count, copy) in [&mut base, &mut head].into_iter().zip(&copies) {
        move_paths(&mut count.breakdown, &tree_in(copy), &top);
    }
    Ok(Comparison { outputs_differ, ..Comparison::new(base, head).map_err(Error::from)? })
}

fn tree_in(scratch: &Scratch) -> PathBuf {
    scratch.path().join("tree")
}

fn git(surroundings: Launch, args: &[&str]) -> Result<Vec<u8>, MeasureError> {
    let finished = Launch { program: "git".into(), ..surroundings }.args(args).run()?;
    if finished.exit.success() {
        Ok(finished.stdout.bytes)
    } else {
        Err(Error::Git(finished.stderr.last_lines(4)).into())
    }
}

fn check_out(top: &Path, revision: &str) -> Result<Scratch, MeasureError> {
    let scratch = crate::scratch()?;
    check_out_into(top, revision, &tree_in(&scratch))?;
    Ok(scratch)
}

/// Through an index of its own, which leaves the repository's alone.
fn check_out_into(repository: &Path, revision: &str, tree: &Path) -> Result<(), MeasureError> {
    fs::create_dir_all(tree).map_err(MeasureError::io("make", tree))?;
    let index = crate::scratch()?;
    let surroundings = Launch::default()
        .cwd(repository)
        .env("GIT_INDEX_FILE", index.path().join("index"))
        .env("GIT_WORK_TREE", tree);
    let git = |args: &[&str]| git(surroundings.clone(), args);
    git(&["read-tree", "--no-sparse-checkout", "--end-of-options", revision])?;
    git(&["checkout-index", "--all"])?;
    // `160000 COMMIT 0\tPATH` is a submodule. One that was never fetched stays empty, as in the working tree.
    for entry in git(&["ls-files", "-z", "--stage"])?.split(|&byte| byte == 0) {
        let Some(entry) = entry.strip_prefix(b"160000 ") else { continue };
        let mut fields = entry.splitn(2, |&byte| byte == b'\t');
        let commit = String::from_utf8_lossy(fields.next().unwrap_or_default());
        let name = OsStr::from_bytes(fields.next().unwrap_or_default());
        if is_repository(&repository.join(name)) {
            check_out_into(
                &repository.join(name),
                commit.trim_end_matches(" 0"),
                &tree.join(name),
            )?;
        }
    }
    Ok(())
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn copy_working_tree(top: &Path) -> Result<Scratch, MeasureError> {
    let scratch = crate::scratch()?;
    copy_into(top, &tree_in(&scratch))?;
    Ok(scratch)
}

/// Every file that git does not ignore, with its time, by which a build tool judges what is stale.
fn copy_into(repository: &Path, tree: &Path) -> Result<(), MeasureError> {
    let listed = git(
        Launch::default().cwd(repository),
        &["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate"],
    )?;
    for name in
        listed.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(OsStr::from_bytes)
    {
        let (from, to) = (repository.join(name), tree.join(name));
        if !from.is_symlink() && is_repository(&from) {
            copy_into(&from, &to)?;
            continue;
        }
        let copy = || {
            let metadata = match from.symlink_metadata() {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
                metadata => metadata?,
            };
            to.parent().map_or(Ok(()), fs::create_dir_all)?;
            if metadata.is_symlink() {
                std::os::unix::fs::symlink(from.read_link()?, &to)
            } else if metadata.is_file() {
                fs::copy(&from, &to)?;
                File::open(&to)?.set_modified(metadata.modified()?)
            } else {
                Ok(())
            }
        };
        copy().map_err(MeasureError::io("copy", &from))?;
    }
    Ok(())
}

/// Puts the paths below `from` below `to`.
fn move_paths(breakdown: &mut Breakdown, from: &Path, to: &Path) {
    let move_path = |path: &mut String| {
        if let Ok(rest) = Path::new(path).strip_prefix(from) {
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
