//! Flame graphs, drawn by inferno.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use inferno::flamegraph::color::{Color, PaletteMap};
use inferno::flamegraph::{self, Direction, Options, TextTruncateDirection};
use nurl_wb_model::{Frame, Profile, Unit};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{ReportError, Sources, html, json, text};

/// A frame narrower than one part in this many is counted as its caller's: it would be under a pixel.
const RESOLUTION: u64 = 10_000;
/// So is a frame below this depth.
const MAX_DEPTH: usize = 256;
const FRAME_HEIGHT: usize = 18;

/// A self-contained SVG file, with inferno's zoom and search.
pub fn svg(profile: &Profile, title: &str) -> Result<String, ReportError> {
    let mut colors = colors(profile);
    let profile = profile.by_function();
    let stacks = visible_stacks(&[&profile]);
    let lines: Vec<String> =
        stacks.iter().map(|(stack, weights)| format!("{stack} {}", weights[0])).collect();
    let mut options = options(profile.unit(), title);
    options.palette_map = Some(&mut colors);
    draw(&lines, &mut options)
}

/// The user's own functions get colour, and the rest grey. Where none has source, all get colour.
fn colors(profile: &Profile) -> PaletteMap {
    const GREY: [[u8; 3]; 2] = [[186, 197, 212], [214, 221, 230]];
    let vivid = match profile.unit() {
        Unit::Instructions | Unit::Samples => [[250, 146, 80], [253, 208, 104]],
        Unit::Bytes | Unit::Allocations => [[72, 196, 176], [150, 222, 160]],
    };
    let is_own = Sources::default().own_frames(profile);
    // An optimiser puts the odd instruction of a library function on its caller's line, so the majority decides.
    let mut votes = FxHashMap::<&str, i64>::default();
    for frame in profile.frames() {
        *votes.entry(&frame.function).or_default() +=
            if is_own(frame) { 1 } else { -i64::from(frame.line.is_some()) };
    }
    let any_own = votes.values().any(|&votes| votes > 0);
    let shade = |[from, to]: [[u8; 3]; 2], name: &str| {
        let along = (FxBuildHasher.hash_one(name) % 101) as i32;
        let [r, g, b] = [0, 1, 2].map(|channel| {
            (i32::from(from[channel]) * (100 - along) + i32::from(to[channel]) * along) / 100
        });
        Color { r: r as u8, g: g as u8, b: b as u8 }
    };
    let mut colors = PaletteMap::default();
    colors.insert("", shade(GREY, ""));
    for (name, votes) in votes {
        colors.insert(label(name), shade(if !any_own || votes > 0 { vivid } else { GREY }, name));
    }
    colors
}

/// The graph as part of a page, with zoom, search and links to the source.
pub fn html(profile: &Profile, title: &str, sources: &Sources) -> Result<String, ReportError> {
    embed(&svg(profile, title)?, profile, sources)
}

/// The look that every graph shares.
pub fn options<'a>(unit: Unit, title: &str) -> Options<'a> {
    let mut options = Options::default();
    options.title = text::inert(title).into_owned();
    options.count_name = unit.name().to_owned();
    options.deterministic = true;
    options.direction = Direction::Inverted;
    options.text_truncate_direction = TextTruncateDirection::Right;
    options.frame_height = FRAME_HEIGHT;
    options
}

/// Folded stacks (`main;parse`) wide enough to draw, each with its weight in every one of `sides`.
///
/// The sides share one tree, as those of a `ProfileDiff` do.
pub fn visible_stacks(sides: &[&Profile]) -> Vec<(String, Vec<u64>)> {
    let Some(tree) = sides.first() else { return Vec::new() };
    let totals: Vec<Vec<u64>> = sides.iter().map(|side| side.totals()).collect();
    let narrowest = (sides.iter().map(|side| side.total()).max().unwrap_or(0) / RESOLUTION).max(1);
    let mut stacks: Vec<(String, Vec<u64>)> = Vec::new();
    // For each node: the stack that it is drawn as part of, and its depth.
    let mut drawn: Vec<(usize, usize)> = Vec::with_capacity(tree.nodes().len());
    for id in tree.node_ids() {
        let parent = tree.node(id).parent.map(|parent| drawn[parent.index()]);
        let wide = totals.iter().any(|totals| totals[id.index()] >= narrowest);
        let (stack, depth) =
            parent.filter(|&(_, depth)| !wide || depth >= MAX_DEPTH).unwrap_or_else(|| {
                let callers =
                    parent.map_or(String::new(), |(stack, _)| format!("{};", stacks[stack].0));
                stacks.push((callers + &label(&tree.frame(id).function), vec![0; sides.len()]));
                (stacks.len() - 1, parent.map_or(1, |(_, depth)| depth + 1))
            });
        drawn.push((stack, depth));
        for (weight, side) in stacks[stack].1.iter_mut().zip(sides) {
            *weight += side.node(id).weight;
        }
    }
    stacks.retain(|(_, weights)| weights.iter().any(|&weight| weight > 0));
    stacks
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

/// Draws folded lines: a stack and one weight, or two for a differential graph.
pub fn draw(lines: &[String], options: &mut Options<'_>) -> Result<String, ReportError> {
    let mut svg = Vec::new();
    let drawn = flamegraph::from_lines(options, lines.iter().map(String::as_str), &mut svg);
    if lines.is_empty() {
        let message = format!("No {} were recorded.", html::escape(&options.count_name));
        return Ok(format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" height="40"><text x="10" y="24">{message}</text></svg>"#
        ));
    }
    drawn?;
    Ok(String::from_utf8_lossy(&svg).into_owned())
}

/// Makes a graph from [`draw`] part of a page. Its frames link to their hottest lines in `profile`.
pub fn embed(svg: &str, profile: &Profile, sources: &Sources) -> Result<String, ReportError> {
    // inferno's script and style assume that they own the document, so the page brings its own.
    let Some(start) = svg.find("<svg id=\"frames\"") else { return Ok(svg.to_owned()) };
    let frames = svg[start..].trim_end().strip_suffix("</svg>").unwrap_or_default();
    let frames = frames.split_once('>').map_or("", |(_opening_tag, frames)| frames);
    let rows = frames
        .split("<rect ")
        .filter_map(|rect| rect.split_once(" y=\"")?.1.split_once('"')?.0.parse::<usize>().ok());
    let top = rows.clone().min().unwrap_or(0);
    let height = rows.max().unwrap_or(0) - top + FRAME_HEIGHT;
    let narrowest = profile.total() / RESOLUTION;
    let functions = profile.functions();
    let links: BTreeMap<String, String> = (functions.iter().filter(|cost| cost.total >= narrowest))
        .filter_map(|cost| {
            Some((label(&cost.name), sources.link(cost.file.as_deref()?, cost.line?)?))
        })
        .collect();
    let frames = frames.strip_suffix("</svg>").unwrap_or(frames);
    let graph = format!(
        r#"<svg class="frames" height="{height}"><g transform="translate(0 -{top})">{frames}</g></svg>"#
    );
    let links = json::for_script(&links)?;
    Ok(format!(
        r#"<figure class="flame"><div class="flame-view">{graph}</div><script type="application/json">{links}</script></figure>"#
    ))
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
    fn an_empty_profile_is_no_error() {
        assert!(graph(&[]).contains("No samples were recorded"));
    }
}
