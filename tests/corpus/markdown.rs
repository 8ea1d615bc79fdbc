//! The NURL examples of a Markdown page.

/// Each `## ` section's title, with the text of its `nurl` blocks.
pub fn sections(page: &str) -> impl Iterator<Item = (&str, Vec<&str>)> {
    page.split("\n## ").skip(1).map(|section| {
        let (title, body) = section.split_once('\n').expect("a section has a body");
        let blocks = body.split("```nurl\n").skip(1);
        (title, blocks.map(|rest| rest.split_once("```").expect("a closed block").0).collect())
    })
}
