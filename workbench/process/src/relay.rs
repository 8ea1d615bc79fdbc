//! Stands between a program and a pipe of ours, whose reader may leave early, as `head` does.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::process::Stdio;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::Captured;

const PATIENCE: Duration = Duration::from_secs(1);
const STILL_PRINTING: &str = "nothing reads the program's output any more, but it is measured to its end; \
    Ctrl-C or --timeout stops it";

/// The program's end of each relay, by the inode of our pipe. Two outputs that share a pipe share
/// a relay, which keeps their order.
#[derive(Default)]
pub(crate) struct Relays(Vec<(u64, PipeWriter)>);

impl Relays {
    /// The program's end of `ours`, and the thread that copies, if this starts one.
    pub fn connect(
        &mut self,
        ours: impl AsFd,
    ) -> io::Result<(Stdio, Option<JoinHandle<Captured>>)> {
        let mut ours = File::from(ours.as_fd().try_clone_to_owned()?);
        let metadata = ours.metadata()?;
        if !metadata.file_type().is_fifo() {
            return Ok((ours.into(), None));
        }
        if let Some((_, shared)) = self.0.iter().find(|(inode, _)| *inode == metadata.ino()) {
            return Ok((shared.try_clone()?.into(), None));
        }
        let (mut reader, writer) = io::pipe()?;
        self.0.push((metadata.ino(), writer.try_clone()?));
        let copier = thread::Builder::new().spawn(move || {
            let _ = io::copy(&mut reader, &mut ours);
            drain(reader);
            Captured::default()
        })?;
        Ok((writer.into(), Some(copier)))
    }
}

/// Discards the rest. A program that prints for ever would seem to hang, so that is said.
fn drain(mut reader: PipeReader) {
    let (start, mut chunk) = (Instant::now(), [0; 1 << 16]);
    while reader.read(&mut chunk).is_ok_and(|count| count > 0) {
        if start.elapsed() > PATIENCE {
            let _ = writeln!(io::stderr(), "note: {STILL_PRINTING}");
            break;
        }
    }
    let _ = io::copy(&mut reader, &mut io::sink());
}
