//! The process that runs entries, and its spare copies.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::unix::process::parent_id;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use libc::pid_t;
use nurl_driver::{BuildError, BuildOptions};

use super::say;
use super::session::{Next, PAUSE, Session};

pub enum Request {
    Line(String),
    /// Forget the lines of an unfinished entry.
    Discard,
    Quit,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Ready,
    /// The entry is not complete yet.
    More,
    Ended(u8),
}

/// The reader's end of the conversation. Each request is a line that starts with its kind, and each reply is a line
/// with its kind and the process that gives it.
pub struct Worker {
    process: pid_t,
    requests: PipeWriter,
    replies: BufReader<PipeReader>,
}

/// `None` in the child.
fn fork() -> io::Result<Option<pid_t>> {
    // SAFETY: the only other threads are the interpreted program's, and the locks that they share with this one are
    // held across a fork.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        child => Ok(Some(child).filter(|&child| child != 0)),
    }
}

/// As a shell reports it.
fn wait_for(process: pid_t) -> u8 {
    let mut status = 0;
    // SAFETY: the status has room.
    unsafe { libc::waitpid(process, &mut status, 0) };
    (if libc::WIFSIGNALED(status) {
        128 + libc::WTERMSIG(status)
    } else {
        libc::WEXITSTATUS(status)
    }) as u8
}

fn heed_interrupts(heed: bool) {
    // SAFETY: neither is a handler.
    unsafe { libc::signal(libc::SIGINT, if heed { libc::SIG_DFL } else { libc::SIG_IGN }) };
}

impl Worker {
    pub fn start(options: BuildOptions) -> io::Result<Self> {
        let ((requests_in, requests), (replies, replies_out)) = (io::pipe()?, io::pipe()?);
        let reader = std::process::id();
        // SAFETY: it takes a number. A spare that takes over becomes our child, whose status we can learn.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
        let Some(process) = fork()? else {
            drop((requests, replies));
            let (requests, replies) = (BufReader::new(requests_in), replies_out);
            Server { session: Session::new(options), requests, replies, reader, spare: None }
                .start()
        };
        // On a terminal, Ctrl-C is for the entry that runs.
        heed_interrupts(!io::IsTerminal::is_terminal(&io::stdin()));
        Ok(Self { process, requests, replies: BufReader::new(replies) })
    }

    pub fn ask(&mut self, request: &Request) -> io::Result<Reply> {
        let line = match request {
            Request::Line(text) => format!("L{text}\n"),
            Request::Discard => "D\n".into(),
            Request::Quit => "Q\n".into(),
        };
        // If the worker has ended, the reply says so.
        let _ = self.requests.write_all(line.as_bytes());
        self.reply()
    }

    pub fn reply(&mut self) -> io::Result<Reply> {
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        let Some((kind, process)) = line.trim_end().split_at_checked(1) else {
            return Ok(Reply::Ended(wait_for(self.process)));
        };
        let process = process.parse().map_err(io::Error::other)?;
        if process != self.process {
            wait_for(std::mem::replace(&mut self.process, process));
        }
        Ok(if kind == "M" { Reply::More } else { Reply::Ready })
    }
}

struct Server {
    session: Session,
    requests: BufReader<PipeReader>,
    replies: PipeWriter,
    /// The process that reads the lines.
    reader: u32,
    /// The spare waits for this to close.
    spare: Option<PipeWriter>,
}

thread_local! {
    /// Here while an entry runs.
    static SERVER: RefCell<Option<Box<Server>>> = const { RefCell::new(None) };
}

/// The spare copy, and the process whose copy it is.
static SPARE: AtomicI32 = AtomicI32::new(0);
static ORIGINAL: AtomicI32 = AtomicI32::new(0);

/// Also runs when an entry exits on purpose, which ends the session.
extern "C" fn dismiss_spare() {
    let spare = SPARE.swap(0, Relaxed);
    if spare != 0 && ORIGINAL.load(Relaxed) == std::process::id() as pid_t {
        // SAFETY: it is our own child, which has not been waited for.
        unsafe { libc::kill(spare, libc::SIGKILL) };
        wait_for(spare);
    }
}

/// What each entry calls last. It has the address of each binding that it keeps in `places`.
extern "C" fn pause(places: *const u64) {
    if ORIGINAL.load(Relaxed) != std::process::id() as pid_t {
        // The entry has forked, and only one process may go on with the session.
        std::process::exit(0);
    }
    let mut server = SERVER.take().expect("only an entry pauses");
    // SAFETY: the session's own code has filled one word for each binding.
    server.session.commit(|index| unsafe { places.add(index).read() });
    nurl_syntax::with_stack(|| server.serve());
}

fn leave(error: &dyn std::fmt::Display) -> ! {
    say(&format!("error: {error}\n"));
    std::process::exit(2)
}

impl Server {
    fn start(mut self) -> ! {
        self.end_with_reader();
        ORIGINAL.store(std::process::id() as pid_t, Relaxed);
        // SAFETY: the handler takes nothing.
        unsafe { libc::atexit(dismiss_spare) };
        self.session.interpreter.provide(PAUSE, pause as *const ());
        let first = self.session.first_program().unwrap_or_else(|error| leave(&error));
        SERVER.set(Some(Box::new(self)));
        first.run(["repl".into()])
    }

    fn end_with_reader(&self) {
        // A spare learns of its original's end just before it becomes the reader's child.
        for _ in (0..1000).take_while(|_| parent_id() != self.reader) {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        // SAFETY: it takes a number.
        unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
        if parent_id() != self.reader {
            std::process::exit(1);
        }
    }

    /// Each entry runs inside this call, and comes back to it through [`pause`].
    fn serve(mut self: Box<Self>) -> ! {
        let next = self.next_program().unwrap_or_else(|error| leave(&error));
        SERVER.set(Some(self));
        next.resume();
        std::process::exit(0)
    }

    fn next_program(&mut self) -> io::Result<nurl_interp::Loaded> {
        loop {
            heed_interrupts(false);
            dismiss_spare();
            self.spare = None;
            nurl_interp::flush_output();
            // SAFETY: null means every stream.
            unsafe { libc::fflush(std::ptr::null_mut()) };
            let kind = if self.session.awaits_more() { 'M' } else { 'R' };
            self.replies.write_all(format!("{kind}{}\n", std::process::id()).as_bytes())?;
            let mut request = String::new();
            self.requests.read_line(&mut request)?;
            let next = match request.split_at_checked(1) {
                Some(("D", _)) => Ok(self.session.discard()),
                Some(("L", line)) => match self.session.add_line(line) {
                    Some(entry) if self.fork_spare()? => self.session.prepare(entry),
                    _ => continue,
                },
                _ => {
                    heed_interrupts(true);
                    return self.session.last_program().map_err(io::Error::other);
                }
            };
            match next {
                Ok(Next::Run(program)) => return Ok(program),
                Ok(Next::Wait) => {}
                Err(BuildError::Rejected(diagnostics)) => say(&diagnostics),
                Err(other) => say(&format!("error: {other}\n")),
            }
        }
    }

    /// Gives false in the spare, once it has taken over.
    fn fork_spare(&mut self) -> io::Result<bool> {
        let (mut watched, held) = io::pipe()?;
        let has_threads = std::fs::read_dir("/proc/self/task").is_ok_and(|tasks| tasks.count() > 1);
        if let Some(spare) = fork()? {
            SPARE.store(spare, Relaxed);
            ORIGINAL.store(std::process::id() as pid_t, Relaxed);
            self.spare = Some(held);
            heed_interrupts(true);
            return Ok(true);
        }
        drop(held);
        watched.read_to_end(&mut Vec::new())?;
        self.end_with_reader();
        let threads =
            if has_threads { ", but the threads of earlier entries have ended" } else { "" };
        say(&format!("note: the entry is undone{threads}\n"));
        Ok(false)
    }
}
