//! `nurl-wb perf`, through the binary.

#[path = "../support/mod.rs"]
mod support;

mod compare;
mod count;
mod exports;
mod sampling;

use serde_json::Value;
use support::{Project, Ran};

/// `steady` runs 2n + 1 instructions, and `suspect` as many for its own n.
const LOOPS: &str = r#"
#include <stdio.h>
#define LOOP(name) void name(long); \
    __asm__(".text; .type " #name ", @function;" #name ": dec %rdi; jnz " #name "; ret; .size " #name ", . - " #name);
LOOP(steady) LOOP(suspect)
int main(void) {
    steady(4000000);
    suspect(1000000 + EXTRA);
    puts("done");
}
"#;

const HELPER: &str = "\
static volatile long sink;
static ATTRIBUTE long helper(long n) {
    return n * sink + 1;
}
__attribute__((noinline)) void work(void) {
    for (long n = 0; n < 12000; n++) sink = helper(n);
}
__attribute__((noinline)) void ONLY(void) { for (int n = 0; n < 9000; n++) sink++; }
int main(void) { work(); ONLY(); return 0; }
";

fn loops() -> Project {
    let project = Project::new();
    project
        .write("loops.c", LOOPS)
        .sh("gcc -O1 -DEXTRA=0 loops.c -o base; gcc -O1 -DEXTRA=51000 loops.c -o head");
    project
}

fn helpers() -> Project {
    let project = Project::new();
    project.write("helper.c", HELPER).sh(
        "gcc -O1 -g '-DATTRIBUTE=inline __attribute__((always_inline))' -DONLY=before helper.c -o inlined
         gcc -O1 -g '-DATTRIBUTE=__attribute__((noinline))' -DONLY=after helper.c -o called",
    );
    project
}

fn wb(project: &Project, words: &str) -> Ran {
    project.wb(&Vec::from_iter(words.split(' ')))
}

fn function<'a>(document: &'a Value, name: &str) -> &'a Value {
    let found = document["functions"].as_array().unwrap().iter().find(|cost| cost["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {}", document["functions"]))
}

/// The figure that starts the first line which holds `text`.
fn figure(listing: &str, text: &str) -> u64 {
    let line = listing
        .lines()
        .find(|line| line.contains(text))
        .unwrap_or_else(|| panic!("no {text} in\n{listing}"));
    line.split_whitespace().next().unwrap().replace(',', "").parse().unwrap()
}
