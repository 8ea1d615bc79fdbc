//! The commands and options of the three programs, as their own parsers have them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::Faults;
use crate::inline::is_assignment;
use crate::support::{NURL, Ran};

const PROGRAMS: [&str; 3] = ["nurl", "nurlc", "nurl-wb"];

pub static HELP: LazyLock<Help> = LazyLock::new(|| {
    let (mut help, mut pending) = (Help(BTreeMap::new()), PROGRAMS.map(String::from).to_vec());
    while let Some(command) = pending.pop() {
        let text = ask(&command, &[]).exits(0).stdout;
        pending.extend(subcommands(&text).map(|name| format!("{command} {name}")));
        help.0.insert(command, text);
    }
    help
});

/// What `--help` prints for each command, such as `nurl-wb perf count`.
pub struct Help(BTreeMap<String, String>);

impl Help {
    pub fn has(&self, command: &str) -> bool {
        self.0.contains_key(command)
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn long_options(&self) -> BTreeSet<&str> {
        let all = self.0.values().flat_map(|text| options(text)).map(|(name, _)| name);
        all.filter(|name| name.starts_with("--")).collect()
    }

    /// The command that the words start with, and the words after it.
    pub fn split<'a>(&self, words: &'a [&'a str]) -> Option<(String, &'a [&'a str])> {
        let cuts = (1..=words.len()).rev().map(|length| words.split_at(length));
        cuts.map(|(start, rest)| (start.join(" "), rest)).find(|(start, _)| self.has(start))
    }

    /// Whether the call is of the named command, with the named options among its own.
    pub fn is_instance(&self, call: &[String], name: &str) -> bool {
        let name: Vec<_> = name.split(' ').collect();
        let (_, named) = self.split(&name).unwrap();
        let (command, given) = call.split_at((name.len() - named.len()).min(call.len()));
        let is_given = |option| given.iter().any(|word| word.starts_with(option));
        command == &name[..name.len() - named.len()] && named.iter().all(is_given)
    }

    pub fn check_synopsis(&self, synopsis: &str) -> Result<(), String> {
        self.check(&synopsis.replace(['[', ']'], "").split_whitespace().collect::<Vec<_>>())
    }

    /// Some command has to take the options.
    pub fn check_options(&self, options: &str) -> Result<(), String> {
        let takes = |command| self.check_synopsis(&format!("{command} {options}")).is_ok();
        self.commands().any(takes).then_some(()).ok_or(format!("no command takes `{options}`"))
    }

    pub fn faulty_examples(&self) -> Faults {
        let lines = self.0.values().flat_map(|text| text.lines());
        let examples = lines.filter_map(|line| line.strip_prefix("  ")?.split("  ").next());
        let examples: Vec<_> = examples.flat_map(calls).collect();
        assert!(examples.len() > 20, "{examples:?}");
        let fault = |call: &Vec<String>| {
            let fault = self.check(&call.iter().map(String::as_str).collect::<Vec<_>>()).err()?;
            Some(format!("{}: {fault}", call.join(" ")))
        };
        examples.iter().filter_map(fault).collect()
    }

    /// Each option has to be in the help, and the parser has to take each value that is spelt out.
    fn check(&self, words: &[&str]) -> Result<(), String> {
        let (command, rest) = self.split(words).unwrap();
        let text = &self.0[&command];
        let mut rest = rest.iter().copied().take_while(|word| *word != "--");
        let mut operands = Vec::new();
        while let Some(word) = rest.next() {
            if !word.starts_with('-') || word == "-" {
                operands.push(word);
                continue;
            }
            let length =
                if word.starts_with("--") { word.find('=').unwrap_or(word.len()) } else { 2 };
            let (name, attached) = word.split_at(length);
            let option = options(text).find(|option| option.0 == name);
            let (_, takes_value) = option.ok_or(format!("`{command}` has no {name}"))?;
            let value = match attached {
                "" if takes_value => rest.next(),
                "" => None,
                _ => Some(attached.trim_start_matches('=')),
            };
            let choices = value.into_iter().flat_map(|value| value.split('|'));
            for choice in choices.filter(|choice| !is_placeholder(choice)) {
                parses(&command, &[&format!("{name}={choice}")])?;
            }
        }
        // A misspelt subcommand would parse as a file, or as a target such as `make`.
        if let Some(word) = operands.first().filter(|_| subcommands(text).next().is_some())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
            && *word != "make"
        {
            return Err(format!("`{command}` has no command `{word}`"));
        }
        operands.retain(|word| !is_placeholder(word));
        if operands.is_empty() { Ok(()) } else { parses(&command, &operands) }
    }
}

/// The words of each call of one of the programs in a line of shell.
pub fn calls(line: &str) -> Vec<Vec<String>> {
    let line = ["\"$(", "$(", ")\"", ")", ";"]
        .iter()
        .fold(line.into(), |line: String, mark| line.replace(mark, " ; "));
    let words = shlex::split(&line).unwrap_or_default();
    let commands = words.split(|word| matches!(word.as_str(), ";" | "&&" | "|" | ">" | "<"));
    let call = |words: &[String]| {
        let mut words: Vec<_> = words.iter().skip_while(|word| is_assignment(word)).collect();
        let program = words.first()?.rsplit('/').next().filter(|name| PROGRAMS.contains(name))?;
        Some([program.into()].into_iter().chain(words.drain(1..).cloned()).collect())
    };
    commands.filter_map(call).collect()
}

/// `FILE.nu`, `@NAME`, `--split=N` or `[PATH…]`; but not `E0401`, `-O1` or git's `HEAD`.
pub fn is_placeholder(word: &str) -> bool {
    let word = if word.starts_with('-') { word.split('=').nth(1).unwrap_or("") } else { word };
    let mut parts = word.split(|letter: char| !letter.is_ascii_alphanumeric());
    let is_capitals = |part: &str| part.bytes().all(|byte| byte.is_ascii_uppercase());
    word.starts_with('[') || parts.any(|part| !matches!(part, "" | "HEAD") && is_capitals(part))
}

/// The parser reads its arguments in order, so it reaches `--help` only if it takes those before.
fn ask(command: &str, arguments: &[&str]) -> Ran {
    let mut words = command.split(' ');
    let mut program = Command::new(Path::new(NURL).with_file_name(words.next().unwrap()));
    Ran::of(program.args(words).args(arguments).arg("--help").env("NO_COLOR", "1"))
}

fn parses(command: &str, arguments: &[&str]) -> Result<(), String> {
    let ran = ask(command, arguments);
    if ran.status == Some(0) { Ok(()) } else { Err(ran.stderr) }
}

fn subcommands(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().skip_while(|line| *line != "Commands:").skip(1);
    lines.map_while(|line| line.split_whitespace().next()).filter(|name| *name != "help")
}

/// Each option's spellings, and whether a value follows it.
fn options(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let lines = text.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    lines.flat_map(|line| {
        let usage = line.trim_start().split("  ").next().unwrap();
        let names = usage.split([',', ' ', '[']).filter(|word| word.starts_with('-'));
        names.map(|name| (name, usage.contains(" <")))
    })
}
