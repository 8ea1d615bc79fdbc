use super::*;
use crate::SourceMap;

fn with_file<T>(text: &str, act: impl FnOnce(&SourceFile) -> T) -> T {
    let mut sources = SourceMap::default();
    let file = sources.add(String::new(), "a.nu".into(), text.to_owned().into(), false).unwrap();
    act(&sources[file])
}

fn formatted(text: &str) -> String {
    with_file(text, format).unwrap().unwrap()
}

#[track_caller]
fn check(written: &str, canonical: &str) {
    assert_eq!(formatted(written), canonical);
    assert_eq!(formatted(canonical), canonical);
}

#[test]
fn braces_alone_indent() {
    check(
        "@ f→i{\n? c\n\t{a}\n        { }\n(g 1\n  \\→v{\n1\n   })}",
        "@ f → i {\n    ? c\n    { a }\n    {}\n    ( g 1\n    \\ → v {\n        1\n    } ) }\n",
    );
}

#[test]
fn brackets_touch_what_they_hold() {
    check("@ f [ A: Ord ] [ A xs → v { [ i | 1 2 ] }", "@ f [A : Ord] [A xs → v { [i | 1 2] }\n");
}

#[test]
fn sigils_touch_only_at_the_start_of_a_type_after_four_tokens() {
    for (written, canonical) in [
        (": ? * Node n # * * u 0", ": ?*Node n # **u 0"),
        (": ~ *Node n @ ! ( Vec ?i ) E {}", ": ~ * Node n @ !( Vec ? i ) E {}"),
        (": ? ( @ % Shape *u ) g \\ *u p → % Shape", ": ?( @ %Shape * u ) g \\ * u p → %Shape"),
        (": ? ? i a : ??i b : ? geo::Point c", ": ? ?i a : ?? i b : ?geo::Point c"),
        ("A w → *w h B → *( g 1 ) 2", "A w → * w h B → * ( g 1 ) 2"),
        ("T b → ? b 1 0 F → *N ( g n: * N 2 )", "T b → ? b 1 0 F → *N ( g n : * N 2 )"),
    ] {
        check(&format!("@ f → ? i {{ {written} }}"), &format!("@ f → ?i {{ {canonical} }}\n"));
    }
}

#[test]
fn declarations_are_set_apart_but_imports_and_colon_lines_may_stand_together() {
    check(
        "\n\n$ `a`\n$ `b`\n: i A 1\n: P { i x }\n\n\n: i B 2\n// Two.\n@ f → v {}\npub @ g → v {}\nunsafe @ h → v {}\nunsafe\n@ k → v {}\n\n",
        "$ `a`\n$ `b`\n\n: i A 1\n: P { i x }\n\n: i B 2\n\n// Two.\n@ f → v {}\n\npub @ g → v {}\nunsafe @ h → v {}\nunsafe\n\n@ k → v {}\n",
    );
}

#[test]
fn comments_stay_and_blank_lines_collapse() {
    check(
        "@ f → v {//a \n\n//  b\n\n\n1      // c\n// d\n\n}\n\n\n// e",
        "@ f → v {  //a \n    //  b\n\n    1  // c\n    // d\n}\n\n// e\n",
    );
    check(" \n", "");
    check("// only", "// only\n");
    check("1 // last", "1  // last\n");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_form() {
    check("\u{feff}// a\r\n\r\n: s A `x\r\n y`  // b\r\n", "// a\n\n: s A `x\n y`  // b\n");
}

#[test]
fn what_cannot_be_lexed_is_refused_unless_it_opts_out() {
    assert_eq!(with_file("@ f → v { 1, 2 }", format).unwrap_err()[0].code, Code::StrayCharacter);
    assert_eq!(with_file("// nurl fmt: off\r\n@ f → v { 1, 2 }", format), Ok(None));
}

#[test]
fn ascii_arrows_become_the_arrow() {
    check("@ f->v { ?? `->` { _ => {} } }  // ->", "@ f → v { ?? `->` { _ → {} } }  // ->\n");
}

#[test]
fn a_comment_does_not_swallow_lines_that_end_in_a_lone_cr() {
    let faults = with_file("// a\r@ main → v {}\r", format).unwrap_err();
    assert!(faults.len() == 1 && faults[0].message.contains("lone CR"), "{faults:?}");
    check("// a\r\r\n1\r2", "// a\n1 2\n");
}

#[test]
fn any_run_of_tokens_keeps_its_tokens_and_comments_and_is_settled_after_one_pass() {
    const PIECES: &str = "{ } { } ( ) [ ] ? ?? * ! % : :: @ # → \\ & $ ~ - / = < . ... | ^ i T x Vec pub unsafe 1 -2 3.5 `a` `\r\n` `\r\r\n`";
    const GAPS: [&str; 10] =
        ["", "", " ", " ", "  ", "\t", "\n", "\r\n\r\n", "// c \n", "\n//d\r\n"];
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let meaning = |text: &str| {
        with_file(text, |file| {
            let mut names = Interner::default();
            let tokens = lex(file, &mut names, &mut Vec::new());
            let spelling = |token: &Token| match token.kind {
                Arrow => String::new(),
                Str => names[token.symbol].to_owned(),
                _ => file.text()[file.range(token.span)].to_owned(),
            };
            let tokens =
                tokens.iter().map(|it| (it.kind, it.starts_line || it.kind == End, spelling(it)));
            let comments = text.lines().filter_map(|line| line.split_once("//"));
            let comments = comments.map(|parts| parts.1.trim_end_matches('\r').to_owned());
            (tokens.collect::<Vec<_>>(), comments.collect::<Vec<_>>())
        })
    };
    let (mut random, mut tried) = (fastrand::Rng::with_seed(12), 0);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..24))
            .flat_map(|_| [GAPS[random.usize(..GAPS.len())], pieces[random.usize(..pieces.len())]])
            .collect();
        let Ok(Some(once)) = with_file(&text, format) else { continue };
        assert_eq!(meaning(&once), meaning(&text), "{text:?}");
        assert_eq!(formatted(&once), once, "{text:?}");
        tried += 1;
    }
    assert!(tried > 2000);
}
