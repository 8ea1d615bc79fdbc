//! The user's own lines that cost most, each charged with the library code that it calls.
//!
//! By their own weight, the top functions of most programs are `malloc` and `memcpy`.

use std::fmt::Write;

use nurl_wb_model::profile::FunctionCost;
use nurl_wb_model::{Frame, Profile, units};

use crate::text::{self, BOLD, Cell, PLACE, Table, paint};
use crate::{Sources, html};

const SHOWN: usize = 5;

pub(crate) struct HotSpots {
    /// The libraries' own, where none of the user's code has source.
    pub functions: Vec<FunctionCost>,
    pub own: bool,
    total: u64,
}

impl HotSpots {
    pub fn of(profile: &Profile, sources: &Sources) -> Self {
        let mut functions = sources.own_code(profile).functions();
        functions.retain(|cost| cost.name != Frame::UNKNOWN_FUNCTION && cost.own > 0);
        let own = !functions.is_empty();
        if !own {
            functions = profile.functions();
        }
        functions.truncate(SHOWN);
        HotSpots { functions, own, total: profile.total() }
    }

    /// Completes a sentence that gives the total.
    pub fn lead(&self) -> Option<String> {
        let first = self.functions.first()?;
        let (share, name) =
            (units::percent(first.own, self.total), text::shortened(&first.name, 60));
        let rest = if self.own { " and the libraries that it calls" } else { "" };
        Some(format!("; {share} of them in `{name}`{rest}"))
    }

    pub fn text(&self, sources: &Sources) -> String {
        let mut table = Table::new(&[">", ">", "", ""]);
        for cost in &self.functions {
            let place = place(cost).map(|(file, line)| format!("{}:{line}", sources.short(file)));
            table.row([
                format!("{:>7}", units::percent(cost.own, self.total)).into(),
                units::count(cost.own).into(),
                text::shortened(&cost.name, 60).into(),
                Cell::new(PLACE, place.unwrap_or_default()),
            ]);
        }
        let title = if self.own {
            "Your costliest functions, with their library calls"
        } else {
            "Costliest functions"
        };
        format!("\n{}\n{table}", paint(BOLD, title))
    }

    /// Empty where it would repeat the table of all functions.
    pub fn html(&self, sources: &Sources) -> String {
        if !self.own {
            return String::new();
        }
        let mut out = String::from(
            r#"<div class="scroll"><table class="data hot-spots"><thead><tr><th>Your function<th>Hottest line<th class="num">With its library calls<th class="num">Share<tbody>"#,
        );
        for cost in &self.functions {
            let link = place(cost)
                .map(|(file, line)| html::frame_link(file, line, sources))
                .unwrap_or_default();
            let (name, count) = (html::escape(&cost.name), units::count(cost.own));
            let share = html::escape(&units::percent(cost.own, self.total));
            let bar = format!(r#"<span class="bar" style="--share:{share}"></span>"#);
            let _ = write!(
                out,
                r#"<tr><td><code>{name}</code><td>{link}<td class="num">{count}<td class="num">{share} {bar}"#
            );
        }
        out + "</table></div>"
    }
}

fn place(cost: &FunctionCost) -> Option<(&str, u32)> {
    cost.file.as_deref().zip(cost.line)
}
