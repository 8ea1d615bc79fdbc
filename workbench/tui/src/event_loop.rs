//! Sleeps until something happens, applies it and draws.

use std::io;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crossterm::event;
use nurl_wb_process::interrupt;

use crate::app::{App, Errand};
use crate::terminal::Screen;
use crate::workers::{Event, Workers};
use crate::{Error, Setup, editor};

/// How often a running job's progress and output are redrawn.
const TICK: Duration = Duration::from_millis(100);
/// Long enough to find the keys that are already there. With no time at all, crossterm does not look.
const GLANCE: Duration = Duration::from_micros(50);

/// Runs until the user quits. Call [`interrupt::install`] first.
pub fn run(setup: Setup) -> Result<(), Error> {
    let (sender, events) = mpsc::channel();
    let mut app = App::new(setup, Workers::new(sender.clone()));
    // Dropped first, so that the terminal is back while a job is still being ended.
    let mut screen = Screen::open()?;
    app.workers().spawn(move |_| read_input(&sender));

    while !app.is_finished() {
        let drawn = screen.draw(|frame| app.draw(frame));
        if drawn.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
            // A signal or a worker's panic has taken the terminal, and is about to end us.
            break;
        }
        drawn?;
        let first =
            if app.is_measuring() { events.recv_timeout(TICK).ok() } else { events.recv().ok() };
        for event in first.into_iter().chain(events.try_iter()) {
            match event {
                Event::Update(update) => update(&mut app),
                Event::Panicked(panic) => std::panic::resume_unwind(panic),
                Event::Input(inputs, _resume_when_dropped) => {
                    for input in inputs? {
                        app.handle(input);
                        run_errand(&mut app, &mut screen)?;
                    }
                }
            }
        }
    }
    if !app.is_finished() && !interrupt::requested() {
        // A worker sends its panic once it has printed it.
        let mut late = std::iter::from_fn(|| events.recv_timeout(Duration::from_secs(2)).ok());
        std::panic::resume_unwind(late.find_map(Event::into_panic).unwrap_or_else(|| Box::new(())));
    }
    app.fatal.take().map_or(Ok(()), |cause| Err(Error::Input(cause)))
}

fn run_errand(app: &mut App, screen: &mut Screen) -> io::Result<()> {
    match app.errand.take() {
        Some(Errand::Suspend) => screen.lend(interrupt::suspend)?,
        Some(Errand::Edit(file, line)) => {
            let edited = screen.lend(|| editor::open(&file, line))?;
            app.after_editing(edited);
        }
        None => {}
    }
    Ok(())
}

/// Reads no further until a batch has been handled, so that an editor has the keyboard to itself.
fn read_input(events: &Sender<Event>) {
    let read_batch = || {
        let mut batch = vec![event::read()?];
        while event::poll(GLANCE)? {
            batch.push(event::read()?);
        }
        Ok(batch)
    };
    loop {
        let (resume, resumed) = mpsc::channel();
        if events.send(Event::Input(read_batch(), resume)).is_err() {
            return;
        }
        let _ = resumed.recv();
    }
}
