//! One palette for light and dark terminals, and what stands in for it without colour.
//!
//! Text keeps the terminal's own background and takes mid-tones, which read on black and on white.
//! Whatever has a background sets its foreground too.

use nurl_wb_reports::attention::Status;
use nurl_wb_reports::highlight::Token;
use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Span;

const fn ink(color: u8) -> Style {
    Style::new().fg(Color::Indexed(color))
}

const fn block(color: u8) -> Style {
    ink(16).bg(Color::Indexed(color))
}

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
/// For text on a rule, whose colour it would otherwise keep.
pub const TITLE: Style = BOLD.fg(Color::Reset);
pub const MUTED: Style = ink(244);
pub const ACCENT: Style = ink(32);
pub const KEY: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const CHOSEN: Style = KEY.add_modifier(Modifier::UNDERLINED);
pub const PLACE: Style = ink(31);
pub const GOOD: Style = ink(28);
pub const WARN: Style = ink(136);
pub const BAD: Style = ink(167);
pub const HOT: Style = ink(166);
pub const COPY: Style = ink(134);
pub const RESIDENT: Style = ink(67);
pub const HEAP: Style = ink(137);
pub const SELECTED: Style = ink(231).bg(Color::Indexed(25));
pub const MATCH: Style = block(213).add_modifier(Modifier::BOLD);

pub fn token(token: Token) -> Style {
    match token {
        Token::Comment => MUTED,
        Token::String => GOOD,
        Token::Number => WARN,
        Token::Keyword => ACCENT,
    }
}

/// A sign as well as a colour.
pub fn sign(status: Status) -> Span<'static> {
    let (sign, style) = match status {
        Status::Problem => ("✗", BAD),
        Status::Unmeasured => ("!", BAD),
        Status::Attention => ("▲", WARN),
        Status::Measured => ("●", ACCENT),
        Status::Fine => ("✓", GOOD),
        Status::NotApplicable => ("·", MUTED),
    };
    Span::styled(sign, style)
}

/// A flame graph's frame: warm for the user's code, grey for a library's. `variant` picks the shade.
pub fn frame(is_own: bool, variant: usize) -> Style {
    let shades: &[u8] = if is_own { &[215, 222, 216, 221, 180, 223] } else { &[250, 248, 251] };
    let style = block(shades[variant % shades.len()]);
    if is_own { style } else { style.fg(Color::Indexed(236)) }
}

/// A differential frame, from -1 for gone to 1 for new.
pub fn change(strength: f64) -> Style {
    let shades = if strength > 0.0 { [181, 217, 210, 203] } else { [152, 153, 117, 75] };
    match strength.abs() {
        ..0.05 => frame(false, 0),
        strength => block(shades[((strength * 4.0) as usize).min(3)]),
    }
}

/// The selection is reversed, a match underlined, and the empty part of a frame ruled.
pub fn remove_color(buffer: &mut Buffer) {
    let mut follows_blank = false;
    for cell in &mut buffer.content {
        let (fg, bg) = (Some(cell.fg), Some(cell.bg));
        let is_blank = cell.symbol() == " " && cell.bg != Color::Reset && bg != SELECTED.bg;
        if std::mem::replace(&mut follows_blank, is_blank) && is_blank {
            cell.set_symbol("─");
        }
        cell.modifier |= match () {
            () if bg == SELECTED.bg => Modifier::REVERSED,
            () if bg == MATCH.bg => Modifier::UNDERLINED,
            () if fg == MUTED.fg || fg == frame(false, 0).fg => Modifier::DIM,
            () => Modifier::empty(),
        };
        (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
    }
}
