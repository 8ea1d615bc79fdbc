//! One view for any profile: a flame graph, tables, and each line's cost beside the source.

use std::collections::BTreeMap;

use nurl_wb_model::profile::{CallTree, FunctionCost, LineCost};
use nurl_wb_model::{Frame, Profile, units};
use serde::Serialize;

use super::call_tables::{self, function_cell};
use super::{frame_link, number_cell, share_cell, source, table, tabs};
use crate::{ReportError, Sources, flame, json};

/// A line that costs less than one part in this many shows no figure.
const LINE_RESOLUTION: u64 = 1000;
const FLAT_ROWS: usize = 100;
const MAIN_TREE_ROWS: usize = 800;
const OTHER_TREE_ROWS: usize = 250;

/// The sums that a count or a recording has at hand. They add a table each.
#[derive(Clone, Copy)]
pub(crate) struct Sums<'a> {
    pub functions: &'a [FunctionCost],
    pub lines: &'a [LineCost],
}

#[derive(Serialize)]
struct LineCosts<'a> {
    of: &'a str,
    /// Each line's share and its figure, with what it calls.
    files: BTreeMap<&'a str, BTreeMap<u32, (String, String)>>,
}

/// `what` completes "a share of the ...".
pub(crate) fn html(
    profile: &Profile,
    what: &str,
    sums: Option<Sums>,
    sources: &Sources,
) -> Result<String, ReportError> {
    let (whole, own) = rayon::join(
        || panels(profile, sums, sources),
        || own_panels(profile, sums.is_some(), sources),
    );
    let (mut parts, own) = (whole?, own?);
    let foldable = !own.is_empty();
    for ((_, whole), (_, own)) in parts.iter_mut().zip(own) {
        *whole = format!(r#"<div class="whole">{whole}</div><div class="own">{own}</div>"#);
    }
    let costs = match sums {
        Some(sums) => line_costs(profile, what, sums.lines, sources),
        None => line_costs(profile, what, &profile.lines(), sources),
    };
    let fold = r#"<label title="Charge each library function to your code that called it"><input type="checkbox">Your code only</label>"#;
    Ok(explorer(if foldable { fold } else { "" }, parts, &costs?))
}

/// The panels as tabs, beside a search box for all of them.
pub(crate) fn explorer(tools: &str, panels: Vec<(&str, String)>, data: &str) -> String {
    const SEARCH: &str =
        r#"<input type="search" placeholder="Find a function" aria-label="Find a function">"#;
    format!(
        r#"<div class="profile searchable"><div class="tools scripted">{tools}{SEARCH}</div>{}{data}</div>"#,
        tabs(panels)
    )
}

/// None where the user's own code is nothing, or everything.
fn own_panels(
    profile: &Profile,
    with_sums: bool,
    sources: &Sources,
) -> Result<Vec<(&'static str, String)>, ReportError> {
    let own = sources.own_code(profile);
    let has_own = own.frames().iter().any(|frame| frame.function != Frame::UNKNOWN_FUNCTION);
    if !has_own || own.nodes().len() >= profile.nodes().len() {
        return Ok(Vec::new());
    }
    let sums = with_sums.then(|| (own.functions(), own.lines()));
    panels(&own, sums.as_ref().map(|(functions, lines)| Sums { functions, lines }), sources)
}

fn panels(
    profile: &Profile,
    sums: Option<Sums>,
    sources: &Sources,
) -> Result<Vec<(&'static str, String)>, ReportError> {
    let tree = CallTree::new(profile);
    let rows = if sums.is_some() { MAIN_TREE_ROWS } else { OTHER_TREE_ROWS };
    let mut panels = vec![
        ("Flame graph", flame::html(&tree, sources)?),
        ("Top down", call_tables::top_down(&tree, rows, sources)),
        ("Bottom up", call_tables::bottom_up(&tree, rows, sources)),
    ];
    if let Some(sums) = sums {
        panels.push(("Functions", functions(profile, sums.functions, sources)));
        panels.push(("Lines", lines(profile, sums.lines, sources)));
    }
    Ok(panels)
}

fn functions(profile: &Profile, functions: &[FunctionCost], sources: &Sources) -> String {
    let (unit, total) = (profile.unit(), profile.total());
    let counted = functions.iter().any(|cost| cost.calls > 0);
    let mut rows = String::new();
    for cost in functions.iter().take(FLAT_ROWS) {
        rows += "<tr>";
        rows += &function_cell(&cost.name, cost.file.as_deref().zip(cost.line), sources);
        rows += &number_cell(cost.own, &unit.show(cost.own));
        rows.extend([share_cell(cost.own, total), share_cell(cost.total, total)]);
        rows.extend(counted.then(|| call_tables::calls_cell(cost.calls)));
    }
    let headings = ["Function", ">Self", ">Share", ">With callees", ">Calls"];
    table("", &headings[..4 + usize::from(counted)], &rows)
}

fn lines(profile: &Profile, lines: &[LineCost], sources: &Sources) -> String {
    let (unit, total) = (profile.unit(), profile.total());
    let mut rows = String::new();
    for cost in lines.iter().take(FLAT_ROWS) {
        let place = frame_link(&cost.file, cost.line, sources);
        let code = source::line(&cost.file, cost.line, sources);
        rows += &format!(r#"<tr><td class=name>{place} <span class="code">{code}</span>"#);
        rows += &number_cell(cost.own, &unit.show(cost.own));
        rows.extend([share_cell(cost.own, total), share_cell(cost.total, total)]);
    }
    if rows.is_empty() {
        return rows;
    }
    table("", &["Line", ">Self", ">Share", ">With callees"], &rows)
}

fn line_costs(
    profile: &Profile,
    what: &str,
    lines: &[LineCost],
    sources: &Sources,
) -> Result<String, ReportError> {
    let (unit, total) = (profile.unit(), profile.total());
    let mut costs = LineCosts { of: what, files: BTreeMap::new() };
    for cost in lines.iter().filter(|cost| cost.total > total / LINE_RESOLUTION) {
        let figures = (units::percent(cost.total, total), unit.show(cost.total));
        costs.files.entry(sources.short(&cost.file)).or_default().insert(cost.line, figures);
    }
    let (unit, json) = (unit.name(), json::for_script(&costs)?);
    Ok(format!(r#"<script type="application/json" data-costs="{unit}">{json}</script>"#))
}
