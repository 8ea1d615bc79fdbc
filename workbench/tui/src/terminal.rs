//! Takes the terminal over, and gives it back however the program ends.

use std::io::{self, BufWriter, Stdout};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crossterm::cursor::Show;
use crossterm::event::{
    DisableBracketedPaste, DisableFocusChange, EnableBracketedPaste, EnableFocusChange,
};
use crossterm::execute;
use crossterm::style::{Print, ResetColor};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use nurl_wb_process::interrupt;
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;

// Clicks and the wheel. crossterm's own command adds every motion, each of which would wake us.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";
/// A whole frame goes out in one write, so that it cannot flicker.
const FRAME_BYTES: usize = 256 << 10;

/// Whether the terminal is ours. It is held while writing, so that nothing follows a restore.
static TAKEN: Mutex<bool> = Mutex::new(false);

type Terminal = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

pub struct Screen(Terminal);

impl Screen {
    pub fn open() -> io::Result<Self> {
        static HOOKS: Once = Once::new();
        HOOKS.call_once(|| {
            interrupt::restore_terminal_with(restore);
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        });
        // Under NO_COLOR crossterm would reset the bold and the reverse that stand in for colour.
        crossterm::style::force_color_output(true);
        let out = BufWriter::with_capacity(FRAME_BYTES, io::stdout());
        let screen = Screen(Terminal::new(CrosstermBackend::new(out))?);
        take()?;
        Ok(screen)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // The lock is not held while painting, since a panic there has to get it.
        let mut held = None;
        let drawn = self.0.try_draw(|frame| {
            paint(frame);
            match **held.insert(taken()) {
                true => Ok(()),
                false => Err(io::ErrorKind::Interrupted),
            }
        });
        drawn.map(drop)
    }

    /// Gives the terminal back for as long as `borrower` runs.
    pub fn lend<T>(&mut self, borrower: impl FnOnce() -> T) -> io::Result<T> {
        restore();
        let result = borrower();
        take()?;
        let area = self.0.size()?.into();
        self.0.resize(area)?;
        Ok(result)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn taken() -> MutexGuard<'static, bool> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take() -> io::Result<()> {
    let mut taken = taken();
    if interrupt::requested() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    terminal::enable_raw_mode()?;
    *taken = true;
    // Unbracketed, pasted text would be keys, and keys run programs.
    let mut out = io::stdout();
    execute!(out, EnterAlternateScreen, Print(MOUSE_ON), EnableBracketedPaste, EnableFocusChange)
}

fn restore() {
    let mut taken = taken();
    if std::mem::take(&mut *taken) {
        // A terminal that has gone away needs no restoring.
        let _ = execute!(
            io::stdout(),
            DisableFocusChange,
            DisableBracketedPaste,
            Print(MOUSE_OFF),
            ResetColor,
            LeaveAlternateScreen,
            Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
