//! The user's own lines that cost most, each charged with the library code that it calls.
//!
//! By their own weight, the top functions of most programs are `malloc` and `memcpy`.

use nurl_wb_model::profile::FunctionCost;
use nurl_wb_model::{Profile, names, units};

use crate::html::call_tables::function_cell;
use crate::text::{BOLD, Cell, PLACE, Table, paint};
use crate::{Sources, html};

const LONGEST_NAME: usize = 60;
const SHOWN: usize = 5;
const OWN_TITLE: &str = "Your costliest functions, with their library calls";

pub(crate) struct HotSpots {
    /// The libraries' own, where none of the user's code has source.
    pub functions: Vec<FunctionCost>,
    pub own: bool,
    total: u64,
}

impl HotSpots {
    pub fn of(profile: &Profile, sources: &Sources) -> Self {
        let mut functions = sources.own_costs(profile);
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
            (units::percent(first.own, self.total), names::abbreviated(&first.name, LONGEST_NAME));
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
                names::abbreviated(&cost.name, LONGEST_NAME).into(),
                Cell::new(PLACE, place.unwrap_or_default()),
            ]);
        }
        let title = if self.own { OWN_TITLE } else { "Costliest functions" };
        format!("\n{}\n{table}", paint(BOLD, title))
    }

    /// Empty where it would repeat the table of all functions.
    pub fn html(&self, sources: &Sources) -> String {
        if !self.own {
            return String::new();
        }
        let rows = self.functions.iter().map(|cost| {
            format!("<tr>{}", function_cell(&cost.name, place(cost), sources))
                + &html::number_cell(cost.own, &units::count(cost.own))
                + &html::share_cell(cost.own, self.total)
        });
        let table = html::table("", &["Function", ">Cost", ">Share"], &rows.collect::<String>());
        format!("<h3>{OWN_TITLE}</h3>{table}")
    }
}

fn place(cost: &FunctionCost) -> Option<(&str, u32)> {
    cost.file.as_deref().zip(cost.line)
}
