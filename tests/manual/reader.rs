//! Takes a page's steps.

use std::path::Path;

use serde_json::json;

use crate::help::{self, HELP};
use crate::page::{Page, Step};
use crate::stage::Stage;
use crate::support::Ran;
use crate::terminal::Terminal;
use crate::{Faults, TOP};

pub fn follow(page: &Page) -> Faults {
    let stage = std::cell::LazyCell::new(|| Stage::of(&page.name));
    let (mut printed, mut faults) = (String::new(), Vec::new());
    for (line, step) in &page.steps {
        let result = match step {
            Step::File { name, text } => {
                stage.project.write(name, text);
                Ok(())
            }
            Step::Run { command, typed } => run(&stage, command, typed, &mut printed),
            Step::Output { text, varies } => shows(&printed, text, *varies),
            Step::Excused(command, excuse) => {
                printed.clear();
                (excuse.check)(command)
                    .map_err(|why| format!("{command}: {why} ({})", excuse.reason))
            }
            Step::Synopsis(text) | Step::Name(text) => HELP.check_synopsis(text),
            Step::Options(text) => HELP.check_options(text),
            Step::Path(path) if Path::new(TOP).join(path).exists() => Ok(()),
            Step::Path(path) => Err(format!("the repository has no {path}")),
            Step::Phrase(_) => Ok(()),
            Step::Fault(fault) => Err(fault.clone()),
        };
        faults.extend(result.err().map(|fault| format!("{}:{line}: {fault}", page.name)));
    }
    faults
}

fn run(stage: &Stage, command: &str, typed: &[String], printed: &mut String) -> Result<(), String> {
    let is_interactive = |call: &Vec<String>| {
        call[0] == "nurl-wb" && call.get(1).is_none_or(|subcommand| subcommand == "tui")
    };
    if help::calls(command).iter().any(is_interactive) {
        // It refuses what it cannot open before it draws anything.
        let mut terminal = Terminal::start(&mut stage.shell(command));
        *printed = terminal.sees(&["Overview"]).text();
        terminal.quits();
        return Ok(());
    }
    let mut input = typed.join("\n") + "\n";
    // Given a script, a debugger fails at the first command that does.
    let feed = match command.split(' ').next().unwrap() {
        "nurl" if command.starts_with("nurl lsp") => {
            input = an_editors_visit();
            "< ~/typed"
        }
        _ if typed.is_empty() => "",
        "lldb" => "--batch -O 'settings set target.disable-aslr false' --source ~/typed",
        _ if command.contains("gdb") => "-batch -x ~/typed",
        _ => "< ~/typed",
    };
    stage.home.write("typed", input);
    let ran = Ran::of(&mut stage.shell(&format!("{} {feed}", without_comment(command))));
    *printed = ran.stdout;
    let status = command.split_once("# exits ").map_or(0, |(_, status)| status.parse().unwrap());
    if ran.status == Some(status) {
        return Ok(());
    }
    Err(format!("`{command}` exits with {:?}, not {status}:\n{printed}", ran.status))
}

fn without_comment(command: &str) -> &str {
    command.split("  # ").next().unwrap()
}

fn an_editors_visit() -> String {
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"jsonrpc": "2.0", "method": "initialized", "params": {}}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "shutdown"}),
        json!({"jsonrpc": "2.0", "method": "exit"}),
    ];
    let frame = |text: String| format!("Content-Length: {}\r\n\r\n{text}", text.len());
    messages.map(|message| frame(message.to_string())).concat()
}

fn shows(printed: &str, shown: &str, varies: bool) -> Result<(), String> {
    let plain = |text: &str| {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if varies { without_figures(&text) } else { text }
    };
    let mut lines = printed.lines().map(plain);
    for pattern in shown.lines().filter(|line| !matches!(line.trim(), "" | "…")) {
        let plain_pattern = plain(pattern);
        if !lines.any(|line| fits(&line, &plain_pattern)) {
            return Err(format!("no line {pattern:?} in:\n{printed}"));
        }
    }
    Ok(())
}

fn fits(line: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return line == pattern };
    line.strip_prefix(start.trim_end()).is_some_and(|line| {
        let mut cuts = (0..=line.len()).filter_map(|at| line.get(at..));
        cuts.any(|end| fits(end, rest.trim_start()))
    })
}

/// With 0 for each number, be it `1,024.5` or `0x1f`.
fn without_figures(text: &str) -> String {
    let mut in_number = false;
    let keep = |letter: char| {
        let goes_on = in_number && (letter.is_ascii_hexdigit() || "x,.".contains(letter));
        in_number = goes_on || letter.is_ascii_digit();
        (!goes_on).then_some(if in_number { '0' } else { letter })
    };
    text.chars().filter_map(keep).collect()
}
