//! Links between the pages, and into the repository.

use std::path::{Path, PathBuf};

use crate::page::Page;
use crate::{Faults, PAGES, TOP};

pub fn broken(page: &Page) -> Faults {
    let is_whole = |link: &&String| {
        let Some(file) = destination(page, link) else { return false };
        link.split_once('#').is_none_or(|(_, wanted)| {
            let page = PAGES.iter().find(|page| path_of(page) == file);
            page.is_some_and(|page| page.headings.iter().any(|heading| anchor(heading) == wanted))
        })
    };
    let broken = page.links.iter().filter(|link| !link.contains("://") && !is_whole(link));
    broken.map(|link| format!("{}: {link} leads nowhere", page.name)).collect()
}

pub fn orphans() -> Faults {
    let outgoing = |page: &'static Page| {
        let files = page.links.iter().filter_map(|link| destination(page, link));
        files.filter(|file| *file != path_of(page))
    };
    let linked: Vec<_> = PAGES.iter().flat_map(outgoing).collect();
    let orphans =
        PAGES.iter().filter(|page| page.name != "README.md" && !linked.contains(&path_of(page)));
    orphans.map(|page| format!("nothing links to {}", page.name)).collect()
}

fn path_of(page: &Page) -> PathBuf {
    Path::new(TOP).canonicalize().unwrap().join(&page.name)
}

fn destination(page: &Page, link: &str) -> Option<PathBuf> {
    match link.split('#').next()? {
        "" => Some(path_of(page)),
        file => path_of(page).with_file_name(file).canonicalize().ok(),
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_dropped = |letter: char| !letter.is_alphanumeric() && !" -_".contains(letter);
    heading.to_lowercase().replace(is_dropped, "").replace(' ', "-")
}
