//! `nurl lsp`, driven by Neovim as docs/editors.md sets it up.

use crate::support::{NURL, Project, Ran};

const MAIN: &str = "\
$ `stdlib/core/string.nu`
$ `geo.nu` geo

: Trip { geo::Point start String name }

@ describe Trip trip → String { . trip name }

@ main → i {
    : Trip trip @ Trip { @ geo::Point { 1 2 } ( string_from `→😀` ) } : i far ( geo::norm . trip start )
    : Trip other @ Trip { . trip start ( describe trip ) }
    far
}
";

/// It leans on its importer for `String`.
const GEO: &str = "\
: Point { i x i y }

/// The distance along the streets.
@ norm Point p → i { + . p x . p y }

@ first [A] ( Vec A ) items String why → A { ( vec_at [A] items 0 ) }
";

#[test]
fn neovim_gets_every_answer() {
    let project = Project::new();
    let page = include_str!("../../docs/editors.md");
    let setup = page.split_once("```lua\n").unwrap().1.split_once("```").unwrap().0;
    project.write("init.lua", setup).write("drive.lua", include_str!("drive.lua"));
    project.write("nurl.toml", "").write("main.nu", MAIN).write("geo.nu", GEO);
    let tools = std::path::Path::new(NURL).parent().unwrap().display();
    let mut editor = project.command("timeout");
    editor.args([
        "100",
        "nvim",
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        "init.lua",
        "-c",
        "luafile drive.lua",
    ]);
    editor.env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()));
    for home in ["XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"] {
        editor.env(home, project.path(".editor"));
    }
    Ran::of(&mut editor).exits(0).says("all answers were right");
    assert_eq!(project.read("main.nu"), MAIN);
}

#[test]
fn a_wrong_request_is_refused_and_the_server_goes_on() {
    let project = Project::new();
    let messages = [
        r#""id":1,"method":"initialize","params":{"capabilities":{}}"#,
        r#""method":"initialized","params":{}"#,
        r#""id":2,"method":"textDocument/hover","params":{}"#,
        r#""id":3,"method":"no/such","params":{}"#,
        r#""method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:1","languageId":"nurl","version":1,"text":"$ `stdlib/core/string.nu`\r\n: Box2 { String it }\r\n@ f Box2 b → Box2 { @ Box2 { . b it } }\r\n: | E { A String }\r\n@ g ( Vec String ) all Box2 b → v { ( vec_push [String] all . b it ) }"}}"#,
        r#""id":4,"method":"textDocument/inlayHint","params":{"textDocument":{"uri":"untitled:1"},"range":{"start":{"line":4,"character":0},"end":{"line":9,"character":0}}}"#,
        r#""id":5,"method":"shutdown""#,
        r#""method":"exit""#,
    ];
    let framed = messages.map(|inside| format!(r#"{{"jsonrpc":"2.0",{inside}}}"#));
    project.write(
        "input",
        framed.map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).concat(),
    );
    let input = std::fs::File::open(project.path("input")).unwrap();
    let ran = Ran::of(project.command(NURL).args(["lsp", "--stdio"]).stdin(input)).exits(0);
    ran.says(r#""id":2,"error":{"code":-32602"#)
        .says(r#""id":3,"error":{"code":-32601"#)
        .says(r#""position":{"character":60,"line":4}"#);
}
