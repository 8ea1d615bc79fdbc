//! What this machine can measure.

use std::fmt::Write;

use nurl_wb_model::doctor::Diagnosis;

use crate::text::{self, BAD, BOLD, DIM, GOOD, inert, paint};

pub fn text(diagnosis: &Diagnosis) -> String {
    let width = diagnosis.abilities.iter().map(|ability| ability.name.len()).max().unwrap_or(0);
    let indent = format!("\n{:1$}", "", width + "absent   ".len() + 2);
    let mut out = String::new();
    for ability in &diagnosis.abilities {
        let (style, state) = match (ability.works, ability.optional) {
            (true, _) => (GOOD, "ok"),
            (false, true) => (DIM, "absent"),
            (false, false) => (BAD.bold(), "MISSING"),
        };
        let detail = text::inert_lines(&ability.detail).replace('\n', &indent);
        let _ = write!(
            out,
            "{}  {:width$}  {detail}",
            paint(style, format!("{state:7}")),
            inert(ability.name)
        );
        out.extend(ability.fix.iter().map(|fix| format!("{indent}{}", paint(BOLD, fix))));
        out.push('\n');
    }
    out
}
