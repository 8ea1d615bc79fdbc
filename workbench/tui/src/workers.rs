//! Work that is too slow for the thread that draws.

use std::any::Any;
use std::cell::Cell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use crate::app::App;

/// How long one frame waits for its workers, so that quick ones show no placeholder.
const PATIENCE: Duration = Duration::from_millis(4);

type Panic = Box<dyn Any + Send>;

pub enum Event {
    Input(io::Result<Vec<crossterm::event::Event>>, Sender<()>),
    Update(Box<dyn FnOnce(&mut App) + Send>),
    Panicked(Panic),
}

impl Event {
    pub fn into_panic(self) -> Option<Panic> {
        if let Event::Panicked(panic) = self { Some(panic) } else { None }
    }
}

/// A worker's way to change the state.
#[derive(Clone)]
pub struct Mailbox(Sender<Event>);

impl Mailbox {
    pub fn post(&self, update: impl FnOnce(&mut App) + Send + 'static) {
        // After a quit, nobody is left to tell.
        let _ = self.0.send(Event::Update(Box::new(update)));
    }
}

pub struct Workers {
    mailbox: Mailbox,
    deadline: Cell<Instant>,
    /// Each worker holds a clone.
    token: Arc<()>,
}

impl Workers {
    pub fn new(events: Sender<Event>) -> Self {
        Workers { mailbox: Mailbox(events), deadline: Instant::now().into(), token: Arc::default() }
    }

    pub fn start_frame(&self) {
        self.deadline.set(Instant::now() + PATIENCE);
    }

    pub fn spawn(&self, work: impl FnOnce(&Mailbox) + Send + 'static) {
        let (mailbox, token) = (self.mailbox.clone(), self.token.clone());
        thread::spawn(move || {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(&mailbox))) {
                let _ = mailbox.0.send(Event::Panicked(panic));
            }
            drop(token);
        });
    }

    /// Hands the result of `work` to `apply`, on the thread that draws.
    pub fn then<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        apply: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.spawn(|mailbox| {
            let result = work();
            mailbox.post(|app| apply(app, result));
        });
    }

    #[cfg(test)]
    pub fn are_busy(&self) -> bool {
        Arc::strong_count(&self.token) > 1
    }
}

/// A value that a worker makes when it is first asked for. The screen is redrawn once it is there.
pub struct Later<T> {
    started: AtomicBool,
    value: Arc<OnceLock<T>>,
}

impl<T> Default for Later<T> {
    fn default() -> Self {
        Later { started: AtomicBool::new(false), value: Arc::default() }
    }
}

impl<T: Send + Sync + 'static> Later<T> {
    pub fn get(&self, workers: &Workers, make: impl FnOnce() -> T + Send + 'static) -> Option<&T> {
        if !self.started.swap(true, SeqCst) {
            let (value, (done, finished)) = (self.value.clone(), mpsc::sync_channel(1));
            workers.spawn(move |mailbox| {
                value.get_or_init(make);
                let _ = done.send(());
                mailbox.post(|_| {});
            });
            let patience = workers.deadline.get().saturating_duration_since(Instant::now());
            let _ = finished.recv_timeout(patience);
        }
        self.ready()
    }

    pub fn ready(&self) -> Option<&T> {
        self.value.get()
    }
}
