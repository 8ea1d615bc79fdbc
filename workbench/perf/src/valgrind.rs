//! Counts with callgrind, for the machines and programs that have no better counter.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nurl_wb_model::Unit;
use nurl_wb_model::profile::FrameId;
use nurl_wb_process::{Launch, Scratch, check_room, find_program};
use rustc_hash::FxHashMap;

use crate::frames::{Frames, ModuleId};
use crate::programs::Programs;
use crate::{Error, Run};

const OPTIONS: &[&str] = &[
    "--tool=callgrind",
    "--quiet",
    "--vgdb=no",
    "--trace-children=yes",
    // Without this, callgrind knows only pairs of caller and callee.
    "--separate-callers=128",
    "--separate-recs=1",
    // Lines, inlining and names come from our own symbolizer.
    "--dump-instr=yes",
    "--dump-line=no",
    "--demangle=no",
    "--show-below-main=yes",
    "--compress-strings=no",
    "--compress-pos=no",
];

/// A child starts with its parent's counts, and `exec` drops them, unless they were written first.
const PROCESS_CHANGES: &[&str] =
    &["_Fork", "fork", "__libc_fork", "vfork", "__vfork", "posix_spawn*", "execve"];
const UNKNOWN: &[u8] = b"???";

pub fn available() -> Result<(), String> {
    find_program("valgrind")
        .map(drop)
        .ok_or_else(|| "valgrind is not on PATH; install the package `valgrind`".into())
}

pub fn count(launch: Launch) -> Result<Run, Error> {
    let scratch = Scratch::new().map_err(Error::NoFolder)?;
    let folder = scratch.plain_path().display();
    let valgrind = Launch::new(find_program("valgrind").unwrap_or_default())
        .args(OPTIONS)
        .args(PROCESS_CHANGES.iter().map(|function| format!("--dump-before={function}")))
        .args([
            format!("--callgrind-out-file={folder}/counts.%p"),
            format!("--log-file={folder}/log.%p"),
        ]);
    let finished = launch.under(valgrind).run()?;
    check_room(scratch.path())?;

    let mut files: Vec<PathBuf> = scratch
        .path()
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<_>>()?;
    files.sort();
    let mut programs = Programs::new(Unit::Instructions);
    let (mut log, mut incomplete) = (String::new(), false);
    for path in files {
        let contents = std::fs::read(&path)?;
        if path.file_stem().is_some_and(|stem| stem == "log") {
            log += &String::from_utf8_lossy(&contents);
        } else {
            incomplete |= add_dump(&contents, &mut programs).is_none();
        }
    }
    let programs = programs.finish();
    // A program that was killed has no counts either, and the caller reports how it ended.
    let gave_up =
        ["Giving up", "unhandled instruction", "impossible"].iter().any(|sign| log.contains(sign));
    if gave_up
        || matches!(finished.exit, nurl_wb_process::Exit::Code(_))
            && (incomplete || programs.is_empty())
    {
        let lines: Vec<&str> = log.lines().take(12).collect();
        return Err(Error::Valgrind(if lines.is_empty() {
            "a process ended without writing its counts".into()
        } else {
            lines.join("\n")
        }));
    }
    Ok(Run { finished, programs, notes: Vec::new() })
}

/// A function with its callers, as callgrind writes it: `leaf'caller'main`.
struct Context<'a> {
    names: &'a [u8],
    module: &'a [u8],
    costs: Vec<(u64, u64)>,
}

/// `None` if the file is cut short.
fn add_dump(dump: &[u8], programs: &mut Programs) -> Option<()> {
    let (mut command, mut module, mut callee): (&[u8], &[u8], &[u8]) = (b"", UNKNOWN, b"");
    let mut contexts: Vec<Context> = Vec::new();
    let mut calls: Vec<(&[u8], u64)> = Vec::new();
    let (mut is_last, mut complete) = (false, false);
    let mut lines = dump.split(|&byte| byte == b'\n');
    while let Some(line) = lines.next() {
        let field = |prefix: &str| line.strip_prefix(prefix.as_bytes());
        if let Some(cost) = field("0x") {
            let (address, instructions) = str::from_utf8(cost).ok()?.split_once(' ')?;
            contexts.last_mut()?.costs.push((
                u64::from_str_radix(address, 16).ok()?,
                instructions.trim().parse().unwrap_or(0),
            ));
        } else if let Some(names) = field("fn=") {
            contexts.push(Context { names, module, costs: Vec::new() });
        } else if let Some(count) = field("calls=") {
            calls.push((callee, str::from_utf8(count).ok()?.split(' ').next()?.parse().ok()?));
            // The callee's cost, which its own entry gives again.
            lines.next();
        } else {
            callee = field("cfn=").unwrap_or(callee);
            module = field("ob=").unwrap_or(module);
            command = field("cmd:").map_or(command, <[u8]>::trim_ascii);
            is_last |= line == b"desc: Trigger: Program termination";
            complete |= line.starts_with(b"totals:");
        }
    }
    complete.then_some(())?;

    let (tally, frames) = programs.of(&executable_of(command));
    tally.processes += u64::from(is_last);
    let module_of = |frames: &mut Frames, context: &Context| -> Option<ModuleId> {
        (context.module != UNKNOWN)
            .then(|| frames.module(Path::new(OsStr::from_bytes(context.module))))
    };
    let mut functions: FxHashMap<&[u8], FrameId> = FxHashMap::default();
    for context in &contexts {
        if let (Some(module), Some(&(address, _))) =
            (module_of(frames, context), context.costs.first())
        {
            functions.entry(names(context.names).next()?).or_insert_with(|| {
                let chain = frames.chain(module, address);
                frames.frame(frames.unlined(frames.outermost(chain)))
            });
        }
    }
    let mut stack = |frames: &mut Frames, context, skipped: usize| {
        let stack: Vec<&[u8]> = names(context).skip(skipped).collect();
        stack.into_iter().rfold(None, |parent, name| {
            let frame = *functions.entry(name).or_insert_with(|| {
                frames.named(&nurl_wb_symbols::demangle(&String::from_utf8_lossy(name)))
            });
            Some(frames.tree.child(parent, frame))
        })
    };
    for context in &contexts {
        let module = module_of(frames, context);
        let parent = stack(frames, context.names, usize::from(module.is_some()));
        for &(address, instructions) in &context.costs {
            let chain = module.map(|module| frames.chain(module, address));
            let node = chain.map(|chain| frames.descend(parent, chain)).or(parent)?;
            frames.tree.add(node, instructions, 0);
        }
    }
    for (callee, count) in calls {
        let node = stack(frames, callee, 0)?;
        frames.tree.add(node, 0, count);
    }
    Some(())
}

fn names(context: &[u8]) -> impl Iterator<Item = &[u8]> {
    context.split(|&byte| byte == b'\'')
}

/// The command line has no quotes, so the executable is its first words that name a file.
fn executable_of(command: &[u8]) -> PathBuf {
    let ends = (0..=command.len()).filter(|&end| command.get(end).is_none_or(|&byte| byte == b' '));
    let mut candidates = ends.map(|end| Path::new(OsStr::from_bytes(&command[..end])));
    let path = candidates
        .clone()
        .find(|path| path.is_file())
        .or(candidates.next())
        .unwrap_or(Path::new(""));
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
