//! What an example's comments say it does, and whether a run agrees.

use nurl_wb_process::{Exit, Finished};

/// `_is` in stdlib/std/testing.nu prints `MARK place SEPARATOR value MARK`.
const MARK: char = '\u{1e}';
const SEPARATOR: char = '\u{1f}';

#[derive(Clone, Default)]
pub struct Expected {
    /// Each `// =>`, by the line on which its expression starts.
    pub results: Vec<(u32, String)>,
    /// All that it prints, where it says so.
    pub output: Option<String>,
    pub status: i32,
    pub panic: Option<String>,
    /// The line and code of each error, for one that must not compile.
    pub errors: Vec<(u32, String)>,
    /// It has nothing to run.
    pub only_compiles: bool,
}

impl Expected {
    /// Each disagreement, and what the example printed.
    pub(super) fn judge(&self, file: &str, finished: &Finished) -> (Vec<String>, String) {
        let (mut faults, mut printed, mut reached) = (Vec::new(), String::new(), Vec::new());
        let stdout = finished.stdout.text();
        let mut pieces = stdout.split(MARK);
        while let Some(before) = pieces.next() {
            printed += before;
            let Some((place, shown)) = pieces.next().and_then(|mark| mark.split_once(SEPARATOR))
            else {
                continue;
            };
            let line = place.rsplit(':').nth(1).and_then(|line| line.parse::<u32>().ok());
            let Some((line, wanted)) = self.results.iter().find(|result| Some(result.0) == line)
            else {
                continue;
            };
            reached.push(*line);
            // What has no value is held to the last line that it printed.
            let found =
                if shown.is_empty() { before.lines().last().unwrap_or_default() } else { shown };
            if unquoted(found) != wanted && found != unquoted(wanted) && found != wanted {
                faults.push(format!("{file}:{line}: expected {wanted}, but got {found}"));
            }
        }
        faults.dedup();
        let stderr = finished.stderr.text();
        match &self.panic {
            Some(message)
                if !stderr
                    .lines()
                    .any(|line| line.strip_prefix("nurl panic: ") == Some(message)) =>
            {
                faults.push(format!("it should panic with: {message}"))
            }
            None if finished.exit != Exit::Code(self.status) => {
                faults.push(format!("it {}", finished.exit))
            }
            _ => {
                let missed = self.results.iter().filter(|result| !reached.contains(&result.0));
                faults
                    .extend(missed.map(|(line, _)| format!("{file}:{line}: this line never ran")));
            }
        }
        if let Some(output) = self.output.as_ref().filter(|output| **output != printed) {
            faults.push(format!("it should print exactly:\n{}", output.trim_end()));
        }
        let kept = finished.stdout.bytes.len();
        if !faults.is_empty() && finished.stdout.total_bytes > kept as u64 {
            faults.push(format!("only the last {} KiB of its output are checked", kept >> 10));
        }
        (faults, printed)
    }

    /// Whether rendered diagnostics hold exactly the marked errors.
    pub(super) fn has_these_errors(&self, file: &str, diagnostics: &str) -> bool {
        let file = &nurl_syntax::diagnostic::inert(file);
        let error = |line: &str| {
            let (place, message) = line.strip_prefix(file)?.split_once(": error: ")?;
            let code = message.strip_suffix(']')?.rsplit_once('[')?.1;
            Some((place.split(':').nth(1)?.parse::<u32>().ok()?, code.to_owned()))
        };
        let found: Vec<_> = diagnostics.lines().filter_map(error).collect();
        found.iter().all(|it| self.errors.contains(it))
            && self.errors.iter().all(|it| found.contains(it))
    }
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('`').and_then(|text| text.strip_suffix('`')).unwrap_or(text)
}
