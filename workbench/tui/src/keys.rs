//! What the user can ask for. One table of bindings feeds dispatch, the footer and the help.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::job::Mode;
use crate::search::Direction;
use crate::views::Tab;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Rows(isize),
    Pages(isize),
    First,
    Last,
    To(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    Left,
    Right,
    /// Gives the keys to one of a view's panes.
    Focus(usize),
    Open,
    /// It opens, unless the view has a better use for it.
    DoubleClick,
    Back,
    /// Zooms into a frame, or folds a row.
    Toggle,
    Find(Direction),
    Search,
    /// The next of a view's choices, or the given one.
    Layout(Option<usize>),
    Metric(Option<usize>),
    Sort(Option<usize>),
    Invert,
    OwnCode,
    ChangedLines,
    ChooseSides,
    Show(Tab),
    CycleTabs(Direction),
    Measure(Mode),
    Cancel,
    Watch,
    Arguments,
    OpenRun,
    Edit,
    Export,
    Help,
    Suspend,
    Quit,
}

#[derive(Clone, Debug)]
pub struct Binding {
    /// Each by the name that [`name`] gives it.
    keys: Vec<(String, Action)>,
    /// The keys as the footer and the help show them.
    pub shown: String,
    pub help: String,
    /// A word or two, where it belongs in the footer.
    pub hint: Option<String>,
}

impl Binding {
    pub fn new(key: &str, action: Action, help: impl Into<String>) -> Self {
        Binding::group(key, &[(key, action)], help)
    }

    pub fn group(shown: &str, keys: &[(&str, Action)], help: impl Into<String>) -> Self {
        let keys = keys.iter().map(|&(key, action)| (key.to_owned(), action)).collect();
        Binding { keys, shown: shown.to_owned(), help: help.into(), hint: None }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Binding { hint: Some(hint.into()), ..self }
    }

    /// What a click on it does.
    pub fn action(&self) -> Action {
        self.keys[0].1
    }

    pub fn sideways(help: &str) -> Self {
        let (left, right) = (Action::Left, Action::Right);
        Binding::group("←→", &[("Right", right), ("l", right), ("Left", left), ("h", left)], help)
    }

    pub fn next(help: &str) -> Self {
        let [next, previous] = [Direction::Forward, Direction::Backward].map(Action::Find);
        Binding::group("n N", &[("n", next), ("N", previous)], help)
    }

    pub fn source() -> Self {
        Binding::new("Enter", Action::Open, "Show the source")
    }
}

/// The first binding of the key counts.
pub fn action(bindings: &[Binding], key: KeyEvent) -> Option<Action> {
    let name = name(key);
    let mut keys = bindings.iter().flat_map(|binding| &binding.keys);
    keys.find(|(known, _)| *known == name).map(|&(_, action)| action)
}

/// `x`, `Ctrl-c`, `Enter` or `PageUp`
pub fn name(key: KeyEvent) -> String {
    let plain = match key.code {
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(letter) => letter.to_string(),
        code => format!("{code:?}"),
    };
    match key.modifiers {
        held if held.contains(KeyModifiers::CONTROL) => format!("Ctrl-{plain}"),
        held if held.contains(KeyModifiers::ALT) => format!("Alt-{plain}"),
        _ => plain,
    }
}

pub fn moving() -> Vec<Binding> {
    let [up, down] = [-1, 1].map(|step| Action::Move(Motion::Rows(step)));
    let [back, on] = [-1, 1].map(|step| Action::Move(Motion::Pages(step)));
    let [first, last] = [Motion::First, Motion::Last].map(Action::Move);
    let pages = [("PageDown", on), ("Ctrl-d", on), ("PageUp", back), ("Ctrl-u", back)];
    let ends = [("g", first), ("Home", first), ("G", last), ("End", last)];
    vec![
        Binding::group(
            "↑↓",
            &[("Down", down), ("j", down), ("Up", up), ("k", up)],
            "Move (hjkl too)",
        ),
        Binding::group("PgUp/Dn", &pages, "Move by a page"),
        Binding::group("g G", &ends, "Go to the start, the end"),
        Binding::new("Esc", Action::Back, "Go back"),
    ]
}

pub fn everywhere() -> Vec<Binding> {
    let digits = Tab::ALL.map(|tab| (tab as usize + 1).to_string());
    let mut tabs = vec![
        ("Tab", Action::CycleTabs(Direction::Forward)),
        ("BackTab", Action::CycleTabs(Direction::Backward)),
    ];
    tabs.extend(digits.iter().map(String::as_str).zip(Tab::ALL.map(Action::Show)));
    vec![
        Binding::group("1-7 Tab", &tabs, "Go to a view"),
        Binding::new("/", Action::Search, "Search; n and N go on").hint("search"),
        Binding::new("e", Action::Edit, "Edit the line in $EDITOR").hint("edit"),
        Binding::new("E", Action::Export, "Export the view").hint("export"),
        Binding::new("o", Action::OpenRun, "Open a saved run").hint("open run"),
        Binding::new("Ctrl-z", Action::Suspend, "Suspend"),
        Binding::new("?", Action::Help, "Show these keys"),
        Binding::new("q", Action::Quit, "Quit, as Ctrl-C does"),
    ]
}
