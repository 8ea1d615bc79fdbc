//! Values that several commands take, and advice for a command line that does not parse.

use std::ffi::OsString;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};

/// An allowed increase.
pub fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number
        .filter(|percent| (0.0..f64::INFINITY).contains(percent))
        .ok_or("expected a percentage of 0 or more, such as 5%")
}

/// clap's own tip is to put a word behind `--`, but there it would go to the measured program.
pub fn with_advice(mut error: clap::Error, words: &[OsString]) -> clap::Error {
    let (ErrorKind::UnknownArgument, Some(ContextValue::String(unknown))) =
        (error.kind(), error.get(ContextKind::InvalidArg))
    else {
        return error;
    };
    let words = words.iter().map(|word| word.to_string_lossy());
    let Some(word) = words.take_while(|word| word != "--").find(|word| {
        // clap names only the first letter of what it takes for short options.
        word == unknown || unknown.starts_with('-') && word.starts_with(unknown)
    }) else {
        return error;
    };
    let takes_a_program =
        error.get(ContextKind::Usage).is_some_and(|usage| usage.to_string().contains("<ARGS>"));
    let mut tips = Vec::new();
    let is_dashed_path = word.starts_with('-')
        && (Path::new(&*word).exists() || word.contains('.') && !word.starts_with("--"));
    if is_dashed_path {
        tips.push(format!("a path that starts with a dash is written './{word}'").into());
    } else if takes_a_program {
        tips.push(
            format!("the program's own arguments come last, as in 'TARGET -- {word}'").into(),
        );
    } else {
        return error;
    }
    error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
    error
}
