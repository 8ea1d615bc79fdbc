//! A program on a pseudo-terminal, and what a terminal would show of it.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::support::{NURL_WB, Project};

pub const ENTER: &str = "\r";
pub const DOWN: &str = "\x1b[B";
pub const CTRL_C: &str = "\x03";
pub const COLUMNS: u16 = 110;

pub struct Terminal {
    child: Child,
    master: File,
    seen: Arc<Mutex<Seen>>,
    reader: Option<JoinHandle<()>>,
    first_modes: [libc::tcflag_t; 3],
}

struct Seen {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool, failure: impl Fn() -> String) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done() {
        assert!(Instant::now() < deadline, "{}", failure());
        thread::sleep(Duration::from_millis(15));
    }
}

impl Terminal {
    pub fn workbench(project: &Project, args: &[&str]) -> Self {
        Terminal::start(Terminal::command(project, NURL_WB).args(args))
    }

    pub fn command(project: &Project, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = project.command(program);
        command.env("TERM", "xterm-256color").env_remove("NO_COLOR").env_remove("VISUAL");
        command
    }

    pub fn start(command: &mut Command) -> Self {
        let (rows, columns) = (28, COLUMNS);
        let open = |path: &str| {
            use std::os::unix::fs::OpenOptionsExt;
            File::options().read(true).write(true).custom_flags(libc::O_NOCTTY).open(path).unwrap()
        };
        let master = open("/dev/ptmx");
        // SAFETY: neither call takes a pointer, and the second gives a descriptor that nothing else owns.
        let slave = unsafe {
            assert_eq!(libc::unlockpt(master.as_raw_fd()), 0);
            let flags = libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC;
            let slave = libc::ioctl(master.as_raw_fd(), libc::TIOCGPTPEER, flags);
            assert!(slave >= 0);
            File::from_raw_fd(slave)
        };
        set_size(&master, rows, columns);
        let first_modes = modes(&master);
        let end = || slave.try_clone().unwrap();
        command.stdin(end()).stdout(end()).stderr(end());
        // SAFETY: the calls are async-signal-safe, and take no pointers.
        unsafe {
            command.pre_exec(|| {
                // A test runner in the background may have been told to ignore them.
                for signal in [libc::SIGINT, libc::SIGHUP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                match libc::setsid() < 0 || libc::ioctl(0, libc::TIOCSCTTY, 0) < 0 {
                    true => Err(std::io::Error::last_os_error()),
                    false => Ok(()),
                }
            })
        };
        let child = command.spawn().unwrap();
        // The reader sees the end only once the command has let go of the terminal.
        *command = Command::new("true");
        let seen = Arc::new(Mutex::new(Seen {
            parser: vt100::Parser::new(rows, columns, 0),
            bytes: Vec::new(),
        }));
        let (mut source, shared) = (master.try_clone().unwrap(), seen.clone());
        let reader = thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(length @ 1..) = source.read(&mut chunk) {
                let mut seen = shared.lock().unwrap();
                seen.parser.process(&chunk[..length]);
                seen.bytes.extend(&chunk[..length]);
            }
        });
        Terminal { child, master, seen, reader: Some(reader), first_modes }
    }

    pub fn pid(&self) -> i32 {
        self.child.id() as i32
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.master.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, rows: u16, columns: u16) -> &mut Self {
        // The model of the screen stays large: a frame for the old size may still be on its way.
        set_size(&self.master, rows, columns);
        self
    }

    pub fn text(&self) -> String {
        let seen = self.seen.lock().unwrap();
        seen.parser.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    /// All that was written to the terminal.
    pub fn raw(&self) -> String {
        String::from_utf8_lossy(&self.seen.lock().unwrap().bytes).into_owned()
    }

    /// Waits for a line that holds these, in this order.
    #[track_caller]
    pub fn sees(&mut self, parts: &[&str]) -> &mut Self {
        let failure = || format!("no line with {parts:?} in:\n{}", self.text());
        let is_shown = || {
            let has_ended = self.reader.as_ref().is_none_or(JoinHandle::is_finished);
            let is_shown = self.text().lines().any(|line| holds_in_order(line, parts));
            assert!(is_shown || !has_ended, "{}", failure());
            is_shown
        };
        wait_until(is_shown, failure);
        self
    }

    /// Presses the keys, and waits until these are written, in this order.
    #[track_caller]
    pub fn answers(&mut self, keys: &str, parts: &[&str]) -> &mut Self {
        let before = self.seen.lock().unwrap().bytes.len();
        self.press(keys);
        let since =
            || String::from_utf8_lossy(&self.seen.lock().unwrap().bytes[before..]).into_owned();
        wait_until(|| holds_in_order(&since(), parts), || format!("no {parts:?} in {:?}", since()));
        self
    }

    #[track_caller]
    pub fn sees_no(&mut self, text: &str) -> &mut Self {
        wait_until(|| !self.text().contains(text), || format!("{text:?} is in:\n{}", self.text()));
        self
    }

    /// Waits for the end, and asserts that the terminal is as it was found.
    #[track_caller]
    pub fn ends_restored(&mut self) -> ExitStatus {
        wait_until(|| self.child.try_wait().unwrap().is_some(), || "it does not end".into());
        self.reader.take().unwrap().join().unwrap();
        assert_eq!(modes(&self.master), self.first_modes);
        let seen = self.seen.lock().unwrap();
        let screen = seen.parser.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        self.child.wait().unwrap()
    }

    #[track_caller]
    pub fn quits(&mut self) {
        assert_eq!(self.press("q").ends_restored().code(), Some(0));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn holds_in_order(text: &str, parts: &[&str]) -> bool {
    parts.iter().try_fold(text, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

fn set_size(master: &File, ws_row: u16, ws_col: u16) {
    let size = libc::winsize { ws_row, ws_col, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the size outlives the call.
    assert_eq!(unsafe { libc::ioctl(master.as_raw_fd(), libc::TIOCSWINSZ, &size) }, 0);
}

fn modes(master: &File) -> [libc::tcflag_t; 3] {
    // SAFETY: all zeroes is a valid `termios`, and the call writes only to it.
    let modes = unsafe {
        let mut modes: libc::termios = std::mem::zeroed();
        assert_eq!(libc::tcgetattr(master.as_raw_fd(), &mut modes), 0);
        modes
    };
    [modes.c_iflag, modes.c_oflag, modes.c_lflag]
}
