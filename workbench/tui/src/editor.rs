//! Opens the user's editor at a line.

use std::ffi::OsString;
use std::path::Path;

use nurl_wb_process::{Input, Launch, Output};

/// `file` is absolute, so no editor takes it for an option.
pub fn open(file: &Path, line: u32) -> Result<(), String> {
    let chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let editor = chosen.into_iter().find(|editor| !editor.trim().is_empty());
    let editor = editor.unwrap_or_else(|| "vi".to_owned());
    // As for git, the variable is a shell command; the path is only ever an argument to it.
    let launch = Launch::shell(format!("{editor} \"$@\"")).arg("editor");
    let launch = Launch {
        stdin: Input::Inherit,
        stdout: Output::Inherit,
        stderr: Output::Inherit,
        spares_leftovers: true,
        ..launch.args(arguments(&editor, file, line))
    };
    match launch.run().map_err(|error| error.to_string())?.exit {
        exit if exit.success() => Ok(()),
        exit => Err(format!("The editor, `{editor}`, {exit}; $EDITOR chooses another")),
    }
}

fn arguments(editor: &str, file: &Path, line: u32) -> Vec<OsString> {
    let program = shlex::Shlex::new(editor).next().unwrap_or_default();
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    match program.rsplit('/').next().unwrap_or_default() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_line],
        "subl" | "zed" | "zeditor" | "hx" | "helix" => vec![with_line],
        "idea" | "clion" | "rustrover" | "kate" => {
            vec!["--line".into(), line.to_string().into(), file.into()]
        }
        _ => vec![format!("+{line}").into(), file.into()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_gets_the_line_in_its_own_way() {
        let of = |editor| arguments(editor, Path::new("/a b.c"), 7);
        assert_eq!(of("emacs -nw"), ["+7", "/a b.c"]);
        assert_eq!(of("'/opt/VS Code/code' --wait"), ["--goto", "/a b.c:7"]);
        assert_eq!(of("hx"), ["/a b.c:7"]);
    }
}
