//! Resident memory and the heap by call stack.

use nurl_wb_model::memory::{Heap, Mem, Site, file_name};
use nurl_wb_model::{Outcome, Profile, Unit, names, units};

use super::{failure, plot};
use crate::attention::Headline;
use crate::html::{self, Section, Status, figures, note};
use crate::text::{self, Cell, Table};
use crate::{ReportError, Sources};

const SITES_IN_PAGE: usize = 10;
const LONGEST_NAME: usize = 70;

/// The three ways to look at a heap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    AtPeak,
    Allocated,
    ShortLived,
}

impl View {
    pub const ALL: [View; 3] = [View::AtPeak, View::Allocated, View::ShortLived];

    pub fn title(self) -> &'static str {
        match self {
            View::AtPeak => "Bytes at the peak",
            View::Allocated => "Bytes allocated",
            View::ShortLived => "Short-lived allocations",
        }
    }

    pub fn profile(self, heap: &Heap) -> &Profile {
        match self {
            View::AtPeak => &heap.at_peak,
            View::Allocated => &heap.allocated,
            View::ShortLived => &heap.short_lived,
        }
    }

    pub fn ranking(self, heap: &Heap) -> Ranking<'_> {
        let weight = |site: &Site| site.weight;
        let (heading, sites, unit, total, figure): (_, _, _, _, fn(&Site) -> u64) = match self {
            View::AtPeak => {
                ("at the peak", &heap.peak_sites, Unit::Bytes, heap.peak_heap_bytes, weight)
            }
            View::Allocated => (
                "allocations",
                &heap.allocation_sites,
                Unit::Allocations,
                heap.allocations,
                |site| site.allocations,
            ),
            View::ShortLived => (
                "short-lived",
                &heap.short_lived_sites,
                Unit::Allocations,
                heap.short_lived_allocations,
                weight,
            ),
        };
        Ranking {
            heading,
            unit,
            total,
            rows: sites.iter().map(|site| (site, figure(site))).collect(),
        }
    }
}

pub struct Ranking<'a> {
    heading: &'static str,
    pub unit: Unit,
    pub total: u64,
    /// Each site with its figure.
    pub rows: Vec<(&'a Site, u64)>,
}

fn headline_figures(mem: &Mem) -> Vec<(&'static str, String)> {
    let mut all = vec![("peak RSS", units::bytes(mem.rss.peak_rss_bytes))];
    if let Some(heap) = &mem.heap {
        let place = if heap.processes > 1 {
            format!(" in {}", file_name(&heap.peak_executable))
        } else {
            String::new()
        };
        all.extend([
            ("peak heap", units::bytes(heap.peak_heap_bytes) + &place),
            ("allocations", units::count(heap.allocations)),
            ("allocated", units::bytes(heap.allocated_bytes)),
            ("short-lived", units::count(heap.short_lived_allocations)),
        ]);
        all.extend((heap.processes > 1).then(|| ("processes", units::count(heap.processes))));
    }
    all.push(("time", units::seconds(mem.rss.seconds)));
    all
}

pub fn text(mem: &Mem, top: usize, sources: &Sources) -> String {
    let mut table = Table::new(&["", ""]);
    for (name, value) in headline_figures(mem) {
        table.row([Cell::from(name), Cell::new(text::BOLD, value)]);
    }
    let mut out = table.to_string();
    let rankings = mem.heap.iter().flat_map(|heap| View::ALL.map(|view| view.ranking(heap)));
    for Ranking { heading, unit, total, rows } in
        rankings.filter(|ranking| !ranking.rows.is_empty())
    {
        let mut table = Table::new(&[&format!(">{heading}"), ">share", "function", "place"]);
        for (site, figure) in rows.into_iter().take(top) {
            let place = match site.frame.location() {
                Some((file, line)) => format!("{}:{line}", sources.short(file)),
                None => file_name(site.frame.module.as_deref().unwrap_or_default()).to_owned(),
            };
            table.row([
                unit.show(figure).into(),
                units::percent(figure, total).into(),
                names::abbreviated(&site.frame.function, LONGEST_NAME).into(),
                Cell::new(text::PLACE, place),
            ]);
        }
        out += &format!("\n{table}");
    }
    for why in &mem.unmeasured {
        out += &format!(
            "\n{} {}\n",
            text::paint(text::WARN, "heap not measured:"),
            text::inert(&why.to_string())
        );
    }
    out.extend(mem.failure.iter().map(|failure| {
        format!("\n{}: {}\n", text::outcome(Outcome::Fail), text::inert_lines(failure))
    }));
    out
}

pub fn section(mem: &Mem, sources: &Sources) -> Result<Section, ReportError> {
    sources.mark_copies(&mem.copies);
    let mut body = failure(mem.failure.as_ref()) + &figures(headline_figures(mem));
    body += &plot::svg(&mem.rss, mem.heap.as_ref().map_or(&[], |heap| &heap.heap_timeline), &[])?;
    body.extend(
        mem.unmeasured.iter().map(|why| note("warn", &format!("Heap not measured: {why}."))),
    );
    if let Some(heap) = &mem.heap {
        let parts = View::ALL.map(|view| Ok((view.title(), part(view, heap, sources)?)));
        body += &html::tabs(parts.into_iter().collect::<Result<Vec<_>, ReportError>>()?);
    }
    Ok(Section::new("memory", "Memory", headline(mem), body))
}

pub(crate) fn headline(mem: &Mem) -> Headline {
    let status = if mem.failure.is_some() { Status::Problem } else { Status::Measured };
    Headline::new(status, mem.summary()).capitalized()
}

pub(super) fn at_peak(heap: &Heap, sources: &Sources) -> Result<String, ReportError> {
    Ok(format!("<h3>{}</h3>{}", View::AtPeak.title(), part(View::AtPeak, heap, sources)?))
}

fn part(view: View, heap: &Heap, sources: &Sources) -> Result<String, ReportError> {
    let Ranking { heading, unit, total, rows } = view.ranking(heap);
    if view.profile(heap).total() == 0 {
        return Ok(String::new());
    }
    let rows = rows.into_iter().take(SITES_IN_PAGE).map(|(site, figure)| {
        let place = site.frame.location().map(|(file, line)| html::frame_link(file, line, sources));
        let (name, stack) = (
            html::function(&site.frame.function),
            html::stack(&site.stack, sources.allocator(&site.stack), sources),
        );
        format!(
            "<tr><td class=name><details><summary>{name} {}</summary>{stack}</details>",
            place.unwrap_or_default()
        ) + &html::number_cell(figure, &unit.show(figure))
            + &html::share_cell(figure, total)
    });
    let headings = ["Place, and its heaviest stack", &format!(">{heading}"), ">share"];
    let sites = html::table("", &headings, &rows.collect::<String>());
    let profile =
        html::profile::html(view.profile(heap), &view.title().to_lowercase(), None, sources)?;
    Ok(format!("{profile}<h3>Where</h3>{sites}"))
}
