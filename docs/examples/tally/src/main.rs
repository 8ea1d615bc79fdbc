//! Prints how many distinct words a file has. The guide for Rust projects gates its instructions.

use std::collections::HashSet;

fn distinct_words(text: &str) -> usize {
    let mut seen = HashSet::new();
    for word in text.split_whitespace() {
        seen.insert(word);
    }
    seen.len()
}

fn main() -> std::io::Result<()> {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap_or_default())?;
    println!("{}", distinct_words(&text));
    Ok(())
}

#[test]
fn a_repeated_word_counts_once() {
    assert_eq!(distinct_words("to be or not to be"), 4);
}
