//! Every screen at every size.

use crossterm::event::{MouseButton, MouseEventKind};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use ratatui::layout::Position;
use ratatui::style::{Color, Modifier};

use super::Session;
use super::project::Project;
use crate::Setup;

/// Each with the keys that lead to it from the one before.
const TOUR: [(&str, &str); 22] = [
    ("overview", "Enter"),
    ("help", "?"),
    ("saved-runs", "Esc o"),
    ("coverage", "Esc 2"),
    ("coverage-source", "/main Enter Esc n"),
    ("flame", "3"),
    ("flame-zoomed", "Up z /str"),
    ("top-down", "Esc v"),
    ("bottom-up", "v Right"),
    ("lines", "v"),
    ("cost-source", "Enter"),
    ("export", "E"),
    ("heap-flame", "Esc Esc v p"),
    ("compare", "4"),
    ("compare-table", "v"),
    ("compare-runs", "b G Enter Enter"),
    ("memory", "5"),
    ("findings", "6"),
    ("leak", "n Right"),
    ("build-error", "2 r"),
    ("output", "7"),
    ("unmeasured", "1 Left Down 3"),
];

fn tour(setup: Setup, size: (u16, u16), mut visit: impl FnMut(&str, &mut Session)) {
    let mut session = Session::start(setup, size);
    TOUR.into_iter().for_each(|(name, keys)| visit(name, session.press(keys)));
}

#[test]
fn each_screen_looks_as_it_did() {
    let project = Project::measured();
    for (width, height) in [(80, 24), (160, 50)] {
        let check = |name: &str, session: &mut Session| {
            insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
                insta::assert_snapshot!(format!("{name}-{width}x{height}"), session.text());
            });
        };
        tour(project.setup(), (width, height), check);
        check("first-start", &mut Session::start(Project::unmeasured().setup(), (width, height)));
        check("nothing-here", &mut Session::start(Project::empty().setup(), (width, height)));
    }
}

#[test]
fn each_screen_can_be_drawn_at_any_size() {
    let sizes =
        [(1, 1), (0, 0), (2, 40), (200, 1), (3, 3), (7, 6), (12, 31), (30, 9), (151, 4), (80, 24)];
    let project = Project::measured();
    tour(project.setup(), (80, 24), |_, session| {
        let before = session.text();
        sizes.into_iter().for_each(|size| session.resize(size));
        assert_eq!(session.text().lines().next(), before.lines().next());
    });
}

/// `PROPTEST_CASES` asks for more.
#[test]
fn random_keys_clicks_and_sizes_never_panic() {
    const KEYS: &str = "1 2 3 3 4 5 6 7 Tab BackTab Enter Enter Esc Up Down Down Left Right Space PageUp PageDown \
        g G n N z v v p y s i c b o e E ? / /a /é Backspace r x q";
    let keys: Vec<&str> = KEYS.split_whitespace().collect();
    let length = |most: u16| prop_oneof![1..4u16, 1..most];
    let step = (0..14, proptest::sample::select(keys), length(170), length(40));
    let cases = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        ..Config::default()
    };
    let project = Project::measured();
    let outcome = TestRunner::new(config).run(&proptest::collection::vec(step, 100), |steps| {
        let mut session =
            Session::start(Setup { write: |_, _| Ok(()), ..project.setup() }, (80, 24));
        for (kind, keys, x, y) in steps {
            match kind {
                0 | 1 => session.resize((x, y)),
                2 => session
                    .mouse(MouseEventKind::Down(MouseButton::Left), Position::new(x - 1, y - 1)),
                3 => session.mouse(MouseEventKind::ScrollDown, Position::new(x, y)),
                _ => _ = session.press(keys),
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

/// WCAG's relative luminance of a colour of xterm's cube or grey ramp.
fn luminance(color: Color) -> Option<f64> {
    let levels = match color {
        Color::Reset => return None,
        Color::Indexed(index @ 232..) => [8 + 10 * (index - 232); 3],
        Color::Indexed(index @ 16..) => [36, 6, 1]
            .map(|place| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / place % 6)]),
        other => panic!("each terminal has its own idea of {other:?}"),
    };
    let linear = levels.map(|level| ((f64::from(level) / 255.0 + 0.055) / 1.055).powf(2.4));
    Some(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])
}

#[test]
fn all_text_has_contrast_on_light_and_dark() {
    let [dark, light] = [234, 231].map(|index| luminance(Color::Indexed(index)).unwrap());
    let project = Project::measured();
    tour(project.setup(), (100, 34), |name, session| {
        for cell in session.buffer().content.iter().filter(|cell| cell.symbol() != " ") {
            for (ink, paper) in [(dark, light), (light, dark)] {
                let (ink, paper) =
                    (luminance(cell.fg).unwrap_or(ink), luminance(cell.bg).unwrap_or(paper));
                let contrast = (ink.max(paper) + 0.05) / (ink.min(paper) + 0.05);
                assert!(contrast >= 3.0, "{cell:?} of {name} has a contrast of {contrast}");
            }
        }
    });
}

#[test]
fn without_color_the_selection_is_reversed() {
    let project = Project::measured();
    tour(Setup { color: false, ..project.setup() }, (80, 24), |name, session| {
        let cells = &session.buffer().content;
        assert!(cells.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
        let has_selection =
            cells[80..].iter().any(|cell| cell.modifier.contains(Modifier::REVERSED));
        assert_eq!(has_selection, !["help", "unmeasured"].contains(&name), "{name}");
    });
}
