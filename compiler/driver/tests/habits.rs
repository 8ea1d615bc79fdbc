//! Errors that come from writing another language's syntax say what NURL wants there.

use std::path::Path;

use nurl_driver::{BuildError, BuildOptions, Input};

#[test]
fn another_languages_syntax_gets_advice() {
    let habits = [
        ("nurl_println(`a`)", "`( nurl_println … )`"),
        (": ~ i x 5 x = 6", "`= x 6`"),
        ("let x = 5", "`: x …`"),
        ("point.x", "`. point x`"),
        ("xs[0]", "`. xs 0`"),
        ("? T {} else {}", "there is no `else`"),
        ("/* note */", "there are no block comments"),
    ];
    for (body, advice) in habits {
        let BuildError::Rejected(text) = nurl_driver::compile(
            Input::Text(Path::new("habit.nu"), &format!("@ main → v {{ {body} }}")),
            &BuildOptions::default(),
            None,
            |_| Ok(()),
        )
        .unwrap_err() else {
            panic!("{body}")
        };
        assert!(
            text.lines().any(|line| line.contains("help: ") && line.contains(advice)),
            "{text}"
        );
    }
}
