//! `nurl fuzz`.

use std::path::PathBuf;

use clap::Args;
use nurl_driver::{BuildError, BuildFlags, BuildOptions};
use nurl_syntax::diagnostic::counted;
use nurl_tools::fuzz::{self, Finding, Outcome, Settings, Tally, Verdict};

use crate::terminal;

/// Of a longer output, this many lines are shown from the first that differs.
const SHOWN_LINES: usize = 12;

#[derive(Args)]
pub struct Fuzz {
    #[arg(value_name = "FILE.nu")]
    file: PathBuf,
    /// Compare the interpreter with a native build (the default, and the only mode)
    #[arg(long)]
    differential: bool,
    /// Call only this function (repeatable) [default: each one of the file's but main]
    #[arg(long = "function", visible_alias = "entry", value_name = "NAME")]
    functions: Vec<String>,
    /// How many calls of each function
    #[arg(long, value_name = "N", default_value_t = 256, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The same seed gives the same arguments
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Leave out a call that takes more calls and rounds of loops than this
    #[arg(long, value_name = "N", default_value_t = 200_000, value_parser = clap::value_parser!(u64).range(1000..))]
    max_steps: u64,
    /// Also call the functions that can touch files, the network or other processes
    #[arg(long)]
    allow_effects: bool,
    #[command(flatten)]
    flags: BuildFlags,
}

impl Fuzz {
    pub fn run(self, mut options: BuildOptions) -> Result<u8, BuildError> {
        self.flags.clone().apply(&mut options);
        if options.shared {
            return Err(BuildError::Usage("--shared makes no program to fuzz".into()));
        }
        terminal::handle_interrupts()?;
        let settings = Settings {
            functions: self.functions.clone(),
            runs: self.runs as usize,
            seed: self.seed,
            max_steps: self.max_steps,
            allows_effects: self.allow_effects,
        };
        let (mut agreed, mut failed, mut skipped) = (0, 0, 0);
        fuzz::differential(&self.file, &options, &settings, |name, verdict| {
            let (count, text) = match verdict {
                Verdict::Skipped(reason) => (&mut skipped, format!("skipped  {name}: {reason}\n")),
                Verdict::Agreed(tally) => {
                    (&mut agreed, format!("ok       {name}: {}\n", summary(&tally)))
                }
                Verdict::Found(finding) => (&mut failed, self.describe(name, &finding)),
            };
            *count += 1;
            terminal::print(&text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"))
        })?;
        terminal::tell_of_fallback();
        if agreed + failed == 0 {
            return Err(BuildError::Usage(format!(
                "no function of {} could be compared",
                self.file.display()
            )));
        }
        terminal::print(&format!(
            "{agreed} ok, {failed} failed, {skipped} skipped (seed {})\n",
            self.seed
        ))?;
        Ok(u8::from(failed > 0))
    }

    fn describe(&self, name: &str, Finding { arguments, interpreted, native }: &Finding) -> String {
        let shown: String = arguments.iter().map(|argument| format!(" {}", argument.1)).collect();
        let problem =
            if native.is_some() { "the two sides disagree" } else { "the program goes wrong" };
        let mut text = format!("FAILED   {name}: {problem} on ( {name}{shown} )\n");
        let (interpreted, native) = (interpreted.lines(), native.as_ref().map(Outcome::lines));
        let first = match &native {
            Some(native) => {
                native.iter().zip(&interpreted).take_while(|pair| pair.0 == pair.1).count()
            }
            None => interpreted.iter().position(|line| line.contains("nurl")).unwrap_or(0),
        };
        for (side, lines) in
            [("interpreted", interpreted)].into_iter().chain(native.map(|it| ("native", it)))
        {
            text += &format!("  {side}:\n");
            text.extend((first > 0).then(|| format!("    (after {})\n", counted(first, "line"))));
            text.extend(
                lines.iter().skip(first).take(SHOWN_LINES).map(|line| format!("    {line}\n")),
            );
        }
        let mut file = self.file.to_string_lossy().into_owned();
        file.insert_str(0, if file.starts_with('-') { "./" } else { "" });
        let command = ["nurl", "run", "--backend", "interp", "--entry", name, &file, "--"];
        let words = command.into_iter().chain(arguments.iter().map(|argument| &*argument.0));
        text + &format!("  to repeat it: {}\n", shlex::try_join(words).unwrap_or_default())
    }
}

fn summary(&Tally { agreed, panicked, cut_short }: &Tally) -> String {
    let mut text = counted(agreed, "call") + " alike";
    text.extend((panicked > 0).then(|| format!(", {panicked} of them in a panic")));
    text.extend((cut_short > 0).then(|| format!("; {cut_short} left out for their size")));
    text
}
