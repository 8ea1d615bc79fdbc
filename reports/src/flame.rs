//! Flame graphs, drawn by inferno.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::BuildHasher;

use inferno::flamegraph::color::{Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};
use nurl_wb_model::profile::{CallId, CallTree};
use nurl_wb_model::{Frame, Profile, Unit, names};
use rustc_hash::FxBuildHasher;

use crate::{ReportError, Sources, html, json, text};

/// A frame narrower than one part in this many is counted as its caller's: it would be under a pixel.
const RESOLUTION: u64 = 10_000;
/// So is a frame below this depth.
const MAX_DEPTH: usize = 256;
/// A page holds several graphs, and a browser is slow to load more frames than this in each.
pub(crate) const FRAMES_ON_A_PAGE: usize = 3_000;
pub(crate) const LONGEST_NAME: usize = 80;
const FRAME_HEIGHT: usize = 18;
const GREY: [[u8; 3]; 2] = [[186, 197, 212], [214, 221, 230]];

/// A self-contained SVG file, with inferno's zoom and search.
pub fn svg(profile: &Profile, title: &str) -> Result<String, ReportError> {
    Ok(Graph::of_tree(&CallTree::new(profile), title, usize::MAX, &Sources::default())?.svg)
}

/// The graph as part of a page, inside an element of class `searchable`.
pub(crate) fn html(tree: &CallTree, sources: &Sources) -> Result<String, ReportError> {
    let hint = match sources.own_functions(tree).contains(&false) {
        true => "Your functions are in colour. Click a frame to zoom; double-click for its source.",
        false => "Click a frame to zoom.",
    };
    Graph::of_tree(tree, "", FRAMES_ON_A_PAGE, sources)?.html(tree, hint, sources)
}

pub(crate) struct Graph {
    pub svg: String,
    /// The heaviest call that is drawn under each label.
    calls: BTreeMap<String, CallId>,
}

impl Graph {
    /// The user's own functions get colour, and the rest grey.
    fn of_tree(
        tree: &CallTree,
        title: &str,
        most_frames: usize,
        sources: &Sources,
    ) -> Result<Self, ReportError> {
        let vivid = match tree.unit() {
            Unit::Instructions | Unit::Samples => [[250, 146, 80], [253, 208, 104]],
            Unit::Bytes | Unit::Allocations => [[72, 196, 176], [150, 222, 160]],
        };
        let own = sources.own_functions(tree);
        Graph::draw(tree, title, tree.unit().name(), most_frames, |id| {
            let function = tree.call(id).function;
            let name = tree.name(function);
            let along = (FxBuildHasher.hash_one(name) % 101) as f64 / 100.0;
            (
                names::abbreviated(name, LONGEST_NAME).into_owned(),
                blend(if own[function.index()] { vivid } else { GREY }, along),
            )
        })
    }

    /// `look` gives a call's text and colour.
    pub fn draw(
        tree: &CallTree,
        title: &str,
        count_name: &str,
        most_frames: usize,
        look: impl Fn(CallId) -> (String, Color),
    ) -> Result<Self, ReportError> {
        let mut palette = PaletteMap::default();
        palette.insert("", blend(GREY, 1.0));
        let mut calls = BTreeMap::<String, CallId>::new();
        let lines = folded_lines(tree, most_frames, |id| {
            let (text, color) = look(id);
            let label = label(&text);
            palette.insert(&label, color);
            let heaviest = calls.entry(label.clone()).or_insert(id);
            *heaviest = std::cmp::max_by_key(id, *heaviest, |&id| tree.call(id).total);
            label
        });
        if lines.is_empty() {
            let svg = format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" height="40"><text x="10" y="24" fill="gray">No {count_name} were recorded.</text></svg>"#
            );
            return Ok(Graph { svg, calls });
        }
        let mut options = Options::default();
        options.title = text::inert(title).into_owned();
        options.count_name = count_name.to_owned();
        options.palette_map = Some(&mut palette);
        options.direction = Direction::Inverted;
        options.text_truncate_direction = TextTruncateDirection::Right;
        options.frame_height = FRAME_HEIGHT;
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, lines.iter().map(String::as_str), &mut svg)?;
        Ok(Graph { svg: String::from_utf8_lossy(&svg).into_owned(), calls })
    }

    /// With zoom, search and links to the source. `hint` stands above it.
    pub fn html(
        &self,
        tree: &CallTree,
        hint: &str,
        sources: &Sources,
    ) -> Result<String, ReportError> {
        // inferno's script and style assume that they own the document, so the page brings its own.
        let Some(start) = self.svg.find("<svg id=\"frames\"") else { return Ok(self.svg.clone()) };
        let frames = self.svg[start..].trim_end().trim_end_matches("</svg>");
        let frames = frames.split_once('>').map_or("", |(_opening_tag, frames)| frames);
        let rows = frames.split("<rect ").filter_map(|rect| {
            rect.split_once(" y=\"")?.1.split_once('"')?.0.parse::<usize>().ok()
        });
        let top = rows.clone().min().unwrap_or(0);
        let height = rows.max().unwrap_or(0) - top + FRAME_HEIGHT;
        let link =
            |id| tree.place(id).and_then(|(file, line)| html::source::link(file, line, sources));
        let links: BTreeMap<&str, String> = self
            .calls
            .iter()
            .filter_map(|(label, &id)| Some((label.as_str(), link(id)?)))
            .collect();
        Ok(format!(
            concat!(
                r#"<figure class="flame"><figcaption class="scripted"><output>{}</output><a hidden>Go to source</a><button>Reset</button></figcaption>"#,
                r#"<div class="flame-view"><svg class="frames" height="{}"><g transform="translate(0 -{})">{}</g></svg></div>"#,
                r#"<script type="application/json">{}</script></figure>"#
            ),
            hint,
            height,
            top,
            frames,
            json::for_script(&links)?
        ))
    }
}

/// The colour that lies `along` the way, from 0 to 1, between two others.
pub(crate) fn blend([from, to]: [[u8; 3]; 2], along: f64) -> Color {
    let [r, g, b] = [0, 1, 2].map(|channel| {
        (f64::from(from[channel]) * (1.0 - along) + f64::from(to[channel]) * along) as u8
    });
    Color { r, g, b }
}

/// The stacks that are wide enough to draw, as in `main;parse 12`.
fn folded_lines(
    tree: &CallTree,
    most_frames: usize,
    mut label: impl FnMut(CallId) -> String,
) -> Vec<String> {
    let mut narrowest = (tree.total() / RESOLUTION).max(1);
    let totals = tree.ids().map(|id| tree.call(id).total);
    let mut wide: Vec<_> = totals.filter(|&total| total >= narrowest).map(Reverse).collect();
    if wide.len() > most_frames {
        narrowest = wide.select_nth_unstable(most_frames).1.0 + 1;
    }
    let mut stacks: Vec<(String, u64)> = Vec::new();
    // For each call: the stack that it is drawn as part of, and its depth.
    let mut drawn: Vec<(usize, usize)> = Vec::with_capacity(tree.len());
    for id in tree.ids() {
        let call = tree.call(id);
        let parent = call.parent.map(|parent| drawn[parent.index()]);
        let folded = parent.filter(|&(_, depth)| call.total < narrowest || depth >= MAX_DEPTH);
        let (stack, depth) = folded.unwrap_or_else(|| {
            let callers =
                parent.map_or(String::new(), |(stack, _)| format!("{};", stacks[stack].0));
            stacks.push((callers + &label(id), 0));
            (stacks.len() - 1, parent.map_or(1, |(_, depth)| depth + 1))
        });
        drawn.push((stack, depth));
        stacks[stack].1 += call.own;
    }
    stacks.retain(|&(_, weight)| weight > 0);
    stacks.into_iter().map(|(stack, weight)| format!("{stack} {weight}")).collect()
}

/// A function's name in a form that survives the folded format.
///
/// There `;` parts frames, a leading `# ` is a comment, and a trailing number is a weight.
pub fn label(function: &str) -> String {
    match text::inert(function.trim())
        .replace(';', "\u{37e}")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    {
        name if name.is_empty() => Frame::UNKNOWN_FUNCTION.to_owned(),
        name if name.starts_with("# ")
            || name.ends_with(|c: char| c.is_ascii_digit() || c == '.') =>
        {
            name.replace(' ', "\u{a0}")
        }
        name => name,
    }
}

#[cfg(test)]
mod tests {
    use nurl_wb_model::ProfileBuilder;

    use super::*;

    fn graph(stacks: &[(&[&str], u64)]) -> String {
        let mut profile = ProfileBuilder::new(Unit::Samples);
        for (names, weight) in stacks {
            profile
                .add_stack(&names.iter().copied().map(Frame::named).collect::<Vec<_>>(), *weight);
        }
        svg(&profile.finish(), "<title>").unwrap()
    }

    #[test]
    fn no_name_is_read_as_folded_syntax_or_markup() {
        let svg = graph(&[(&["[u8; 4]"], 1), (&["lambda 7"], 2), (&["# x"], 3), (&["<b>\x07"], 4)]);
        for title in [
            "[u8\u{37e} 4] (1 samples",
            "lambda\u{a0}7 (2 samples",
            "#\u{a0}x (3 samples",
            "&lt;b&gt;\\u{7} (4 samples",
            "all (10 samples",
        ] {
            assert!(svg.contains(&format!("<title>{title}")), "{title}");
        }
    }

    #[test]
    fn frames_too_deep_or_too_narrow_to_draw_keep_their_weight() {
        let svg = graph(&[(&["deep"; 100_000], 1_000_000), (&["narrow", "deep"], 5)]);
        assert!(svg.contains("all (1,000,005 samples") && !svg.contains("narrow"));
        assert_eq!(svg.matches("<title>deep (").count(), MAX_DEPTH);
    }

    #[test]
    fn a_page_draws_the_widest_frames_and_keeps_the_weight_of_the_rest() {
        let mut profile = ProfileBuilder::new(Unit::Samples);
        for (name, weight) in [("wide", 30), ("narrow", 20), ("narrower", 10)] {
            profile.add_stack(&[Frame::named(name), Frame::named("main")], weight);
        }
        let tree = CallTree::new(&profile.finish());
        let lines = folded_lines(&tree, 2, |id| tree.name(tree.call(id).function).into());
        assert_eq!(lines, ["main 30", "main;wide 30"]);
    }

    #[test]
    fn an_empty_profile_is_no_error() {
        assert!(graph(&[]).contains("No samples were recorded"));
    }
}
