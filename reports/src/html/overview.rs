//! The first view of a page: the places to look first, and each measurement's result.

use askama::Template;

use super::{Section, Status, prose, source};
use crate::attention::Lead;
use crate::{ReportError, Sources};

/// A page of many gates could have hundreds.
const MAX_CARDS: usize = 12;

#[derive(Template)]
#[template(path = "html/overview.html")]
struct Overview<'a> {
    cards: Vec<Card<'a>>,
    results: Vec<&'a Section>,
}

struct Card<'a> {
    status: Status,
    label: &'a str,
    text: &'a str,
    link: String,
    place: String,
    /// HTML.
    code: String,
}

pub(super) fn html(sections: &[Section], sources: &Sources) -> Result<String, ReportError> {
    let mut shown: Vec<&Lead> = Vec::new();
    let mut cards = Vec::new();
    for section in sections {
        // Any other failure, such as a broken budget, is told by its figures.
        if section.status <= Status::Unmeasured && !section.leads.iter().any(Lead::is_fault) {
            cards.push(Card::new(section, section.status, &section.title, &section.headline));
        }
        let earlier = shown.len();
        for lead in &section.leads {
            if !shown[..earlier].iter().any(|known| lead.repeats(known)) {
                shown.push(lead);
                cards.push(Card::of_lead(section, lead, sources));
            }
        }
    }
    cards.sort_by_key(|card| card.status);
    cards.truncate(MAX_CARDS);
    let mut results: Vec<&Section> = sections.iter().collect();
    results.sort_by_key(|section| section.status);
    Ok(Overview { cards, results }.render()?)
}

impl<'a> Card<'a> {
    fn new(section: &Section, status: Status, label: &'a str, text: &'a str) -> Self {
        let link = format!("#{}", section.id);
        Card { status, label, text, link, place: String::new(), code: String::new() }
    }

    fn of_lead(section: &Section, lead: &'a Lead, sources: &Sources) -> Self {
        let mut card = Card::new(section, lead.status, lead.label, &lead.text);
        if let Some((path, line)) = &lead.place {
            card.link.extend(source::link(path, *line, sources));
            card.place = format!("{}:{line}", sources.short(path));
            card.code = source::line(path, *line, sources);
        }
        card
    }
}
