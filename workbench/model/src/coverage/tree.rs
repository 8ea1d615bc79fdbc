//! The files in their folders, each folder with the sum of its files.

use super::{Coverage, Summary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TreeRow<'a> {
    pub depth: usize,
    /// Below the row's parent. A folder's ends in `/`, and spans the folders that hold nothing else.
    pub name: &'a str,
    pub path: &'a str,
    /// The position in [`Coverage::files`]; none for a folder.
    pub file: Option<usize>,
    pub summary: Summary,
    /// How many of the following rows are inside it.
    pub descendants: usize,
}

impl Coverage {
    /// The rows in the order they are shown, with siblings sorted by `key` and then by name.
    pub fn tree<K: Ord>(&self, key: impl Fn(&Summary) -> K) -> Vec<TreeRow<'_>> {
        let files = self.files.iter().enumerate();
        let mut files: Vec<_> =
            files.map(|(index, file)| (file.path.as_str(), index, file.summary())).collect();
        files.sort_unstable_by_key(|&(path, ..)| path);

        let mut rows = Vec::new();
        // The rows still to come, last first, each with the files inside it.
        let mut waiting = entries(&files, 0, 0, &key);
        while let Some((row, inside)) = waiting.pop() {
            rows.push(row);
            if row.file.is_none() {
                waiting.extend(entries(inside, row.path.len(), row.depth + 1, &key));
            }
        }
        for index in (0..rows.len()).rev() {
            let mut end = index + 1;
            while let Some(child) = rows.get(end).filter(|row| row.depth > rows[index].depth) {
                end += 1 + child.descendants;
            }
            rows[index].descendants = end - index - 1;
        }
        rows
    }
}

type File<'a> = (&'a str, usize, Summary);

/// What the folder whose path is `start` bytes long holds directly, last first.
fn entries<'a, 'f, K: Ord>(
    files: &'f [File<'a>],
    start: usize,
    depth: usize,
    key: impl Fn(&Summary) -> K,
) -> Vec<(TreeRow<'a>, &'f [File<'a>])> {
    let folder = |path: &'a str| path[start..].split_once('/').map(|(folder, _)| folder);
    let groups = files.chunk_by(|a, b| folder(a.0).is_some() && folder(a.0) == folder(b.0));
    let mut entries: Vec<_> = groups
        .map(|inside| {
            let ((first, index, _), (last, ..)) = (inside[0], inside[inside.len() - 1]);
            let file = (inside.len() == 1).then_some(index);
            let path = if file.is_some() { first } else { shared_folder(first, last) };
            let summary = inside.iter().map(|&(.., summary)| summary).sum();
            (TreeRow { depth, name: &path[start..], path, file, summary, descendants: 0 }, inside)
        })
        .collect();
    entries.sort_by_cached_key(|(row, _)| std::cmp::Reverse((key(&row.summary), row.name)));
    entries
}

/// The deepest folder, with its slash, that both paths are in.
pub fn shared_folder<'a>(first: &'a str, last: &str) -> &'a str {
    let shared = first.bytes().zip(last.bytes()).take_while(|(a, b)| a == b).count();
    let slash = first.as_bytes()[..shared].iter().rposition(|&byte| byte == b'/');
    &first[..slash.map_or(0, |slash| slash + 1)]
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;

    use super::super::{FileCoverage, Line};
    use super::*;

    #[test]
    fn folders_sum_their_files_and_the_worst_come_first() {
        let file = |(path, missed): (&str, u32)| FileCoverage {
            path: path.into(),
            lines: (1..=missed).map(|number| Line { number, count: 0 }).collect(),
            ..FileCoverage::default()
        };
        let files =
            [("/usr/é.h", 1), ("a.c", 4), ("src/x/b.c", 2), ("src/x/c.c", 3), ("src/x/y/d.c", 1)];
        let coverage = Coverage { files: files.map(file).into(), ..Coverage::default() };
        let rows = coverage.tree(|summary| Reverse(summary.lines.missed()));
        let shown = |row: &TreeRow<'_>| {
            format!("{} {} {} {}", row.depth, row.name, row.summary.lines.total, row.descendants)
        };
        assert_eq!(
            rows.iter().map(shown).collect::<Vec<_>>(),
            [
                "0 src/x/ 6 3",
                "1 c.c 3 0",
                "1 b.c 2 0",
                "1 y/d.c 1 0",
                "0 a.c 4 0",
                "0 /usr/é.h 1 0"
            ]
        );
        assert_eq!((rows[1].path, rows[1].file), ("src/x/c.c", Some(3)));
    }
}
