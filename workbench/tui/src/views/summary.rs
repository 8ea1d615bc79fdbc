//! The overview's rows for one target: what needs attention, gates, measurements and trends.

use nurl_wb_gates::config::FILE_NAME;
use nurl_wb_model::report::Topic;
use nurl_wb_reports::attention::{Lead, Status};
use nurl_wb_reports::memory::heap::View;
use nurl_wb_reports::{ci, history};

use super::{Context, Tab};
use crate::data::{Layer, Metric, Place};
use crate::job::Mode;
use crate::keys::Action;

/// From this height on, the sections stand apart.
const ROOMY: u16 = 42;

pub enum Row {
    Blank,
    Heading(&'static str),
    Item(Item),
}

pub struct Item {
    /// The key that measures it.
    pub key: &'static str,
    pub status: Status,
    pub label: String,
    pub text: String,
    /// The text only says what a measurement would tell.
    pub is_offer: bool,
    pub place: Option<Place>,
    /// What Enter does, where that is not to show the place.
    pub action: Option<Action>,
}

impl Row {
    pub fn item(&self) -> Option<&Item> {
        if let Row::Item(item) = self { Some(item) } else { None }
    }
}

impl Item {
    fn new(status: Status, label: &str, text: impl Into<String>) -> Self {
        let (label, text) = (label.to_owned(), text.into());
        Item { key: "", status, label, text, is_offer: false, place: None, action: None }
    }

    fn offer(mode: Mode, label: &str, text: &str, cx: &Context) -> Self {
        let text = if cx.is_measuring(mode) { "Measuring…" } else { text };
        let action = Some(Action::Measure(mode));
        Item { is_offer: true, action, ..Item::new(Status::NotApplicable, label, text) }
    }
}

pub fn rows(cx: &Context) -> Vec<Row> {
    let sections = [
        ("Needs attention", attention(cx)),
        ("Gates", gates(cx)),
        ("Measurements", Mode::ALL.into_iter().filter_map(|mode| measurement(mode, cx)).collect()),
        ("Trends", trends(cx)),
    ];
    let section = |(title, items): (_, Vec<Item>)| {
        let gap = (cx.screen.height >= ROOMY).then_some(Row::Blank);
        gap.into_iter().chain([Row::Heading(title)]).chain(items.into_iter().map(Row::Item))
    };
    let mut sections: Vec<_> =
        sections.into_iter().filter(|(_, items)| !items.is_empty()).collect();
    if cx.subject.results.is_empty() {
        sections.sort_by_key(|&(title, _)| title == "Gates");
    }
    sections.into_iter().flat_map(section).collect()
}

fn attention(cx: &Context) -> Vec<Item> {
    let failure = cx.subject.failure.iter().map(|failure| {
        let (place, message) = failure.first.clone().unzip();
        let text =
            message.unwrap_or_else(|| failure.text.lines().next().unwrap_or_default().into());
        let action = place.is_none().then_some(Action::Show(Tab::Output));
        Item { place, action, ..Item::new(Status::Unmeasured, "Last run", text) }
    });
    let leads = cx.digest().into_iter().flat_map(|digest| &digest.leads);
    failure.chain(leads.map(|lead| of_lead(lead, cx))).collect()
}

fn of_lead(lead: &Lead, cx: &Context) -> Item {
    let results = &cx.subject.results;
    let layer = match lead.topic {
        Topic::Coverage => results.coverage_layer(),
        Topic::Count | Topic::Compare => {
            results.cost_layer(&[Metric::Instructions, Metric::Samples])
        }
        Topic::Mem => results.cost_layer(&[Metric::Heap(View::AtPeak)]),
        Topic::Crash | Topic::Sanitize | Topic::LeakGate => Layer::Plain,
    };
    let place = lead.place.clone().map(|place| layer.at(place));
    let action = place.is_none().then_some(Action::Show(Tab::showing(Mode::One(lead.topic))));
    Item { place, action, ..Item::new(lead.status, lead.label, &lead.text) }
}

fn gates(cx: &Context) -> Vec<Item> {
    let (subject, checks) = (cx.subject, &cx.subject.results.gates);
    let names: Vec<(&str, Option<u32>)> = match subject.runnable {
        Some(_) => subject.gates.iter().map(|&(name, line)| (name, Some(line))).collect(),
        None => checks.iter().map(|check| (check.gate.as_str(), None)).collect(),
    };
    let item = |(name, line): (&str, Option<u32>)| {
        let file = cx.config.map_or(FILE_NAME.into(), |path| path.to_string_lossy());
        let place = line.map(|line| Layer::Plain.at((file, line)));
        let Some(check) = checks.iter().find(|check| check.gate == name) else {
            return Item { place, ..Item::offer(Mode::Gates, name, "No verdict yet", cx) };
        };
        let tab = match name {
            "memgate" => Tab::Memory,
            "instructions" => Tab::Profile,
            "coverage" => Tab::Coverage,
            _ => Tab::Findings,
        };
        let item = Item::new(check.outcome.into(), name, ci::headline(check));
        Item { place, action: Some(Action::Show(tab)), ..item }
    };
    names.into_iter().map(item).collect()
}

fn measurement(mode: Mode, cx: &Context) -> Option<Item> {
    let (subject, title) = (cx.subject, mode.title());
    let headlines = cx.digest().map(|digest| &digest.headlines[..]).unwrap_or_default();
    let measured = headlines.iter().rfind(|(own, _)| *own == mode).map(|(_, headline)| headline);
    let is_summed_up = match mode {
        Mode::Everything | Mode::Gates => !subject.results.is_empty(),
        _ => mode == Mode::Faults,
    };
    let item = match (measured, subject.results.omission(mode)) {
        (Some(headline), _) | (None, Some(headline)) => Item {
            action: Some(Action::Show(Tab::showing(mode))),
            ..Item::new(headline.status, title, &headline.text)
        },
        _ if subject.results.get(mode).is_some() => {
            Item::new(Status::NotApplicable, title, "Reading…")
        }
        _ if subject.can_measure(mode) && !is_summed_up => {
            Item::offer(mode, title, mode.purpose(), cx)
        }
        _ => return None,
    };
    Some(Item { key: if subject.can_measure(mode) { mode.key() } else { "" }, ..item })
}

fn trends(cx: &Context) -> Vec<Item> {
    let trends = cx.history.trends.iter().filter(|_| cx.subject.runnable.is_some());
    let own = trends.filter(|trend| trend.quantity.subject == cx.subject.name);
    let items = own.filter_map(|trend| {
        let [.., previous, latest] = trend.points.as_slice() else { return None };
        let change = match history::change(trend, previous.value, latest.value) {
            _ if previous.value == latest.value => "unchanged".to_owned(),
            change => change,
        };
        let (line, figure) = (history::sparkline(trend), trend.quantity.scale.show(latest.value));
        let (name, rest) =
            trend.quantity.name.split_once(" (").unwrap_or((&trend.quantity.name, ""));
        let counter = if rest.is_empty() { String::new() } else { format!(" ({rest}") };
        let text = format!("{line}  `{figure}`{counter}, {change}");
        Some(Item { action: Some(Action::OpenRun), ..Item::new(Status::Measured, name, text) })
    });
    items.collect()
}
