//! Gives several runs the input that a pipe yields only once.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

/// Reads its source only as far as some run asks, so a pipe that never closes holds nothing up.
#[derive(Debug)]
pub struct Replay {
    source: Mutex<File>,
    recording: File,
    failure: Mutex<Option<io::ErrorKind>>,
}

impl Replay {
    pub fn new(source: File) -> io::Result<Arc<Self>> {
        Ok(Arc::new(Replay {
            source: Mutex::new(source),
            recording: tempfile::tempfile()?,
            failure: Mutex::default(),
        }))
    }

    /// A pipe that yields the input from its start.
    pub(crate) fn open(self: Arc<Self>) -> io::Result<PipeReader> {
        let (reader, mut writer) = io::pipe()?;
        thread::Builder::new().spawn(move || {
            let (mut buffer, mut offset) = (vec![0; 64 << 10], 0);
            loop {
                match self.read_at(&mut buffer, offset) {
                    Ok(length @ 1..) if writer.write_all(&buffer[..length]).is_ok() => {
                        offset += length as u64
                    }
                    Ok(_) => return,
                    Err(error) => {
                        return *self.failure.lock().unwrap_or_else(PoisonError::into_inner) =
                            Some(error.kind());
                    }
                }
            }
        })?;
        Ok(reader)
    }

    /// Why a run got less than the whole input.
    pub(crate) fn failure(&self) -> Option<io::Error> {
        self.failure.lock().unwrap_or_else(PoisonError::into_inner).map(Into::into)
    }

    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if let length @ 1.. = self.recording.read_at(buffer, offset)? {
            return Ok(length);
        }
        let mut source = self.source.lock().unwrap_or_else(PoisonError::into_inner);
        // An earlier run's thread may have recorded more while we waited for the lock.
        if let length @ 1.. = self.recording.read_at(buffer, offset)? {
            return Ok(length);
        }
        let length = source.read(buffer)?;
        self.recording.write_all_at(&buffer[..length], offset)?;
        Ok(length)
    }
}
