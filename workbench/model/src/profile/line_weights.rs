//! The cost of each source line, for looking up beside the source.

use rustc_hash::FxHashMap;

use super::LineCost;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineWeight {
    pub own: u64,
    /// With all that the line calls.
    pub total: u64,
}

#[derive(Clone, Debug, Default)]
pub struct LineWeights(FxHashMap<String, FxHashMap<u32, LineWeight>>);

impl LineWeights {
    pub fn new(lines: &[LineCost]) -> Self {
        let mut files = FxHashMap::<&str, FxHashMap<u32, LineWeight>>::default();
        for &LineCost { ref file, line, own, total } in lines {
            files.entry(file).or_default().insert(line, LineWeight { own, total });
        }
        LineWeights(files.into_iter().map(|(file, lines)| (file.to_owned(), lines)).collect())
    }

    /// By line number.
    pub fn of_file(&self, path: &str) -> Option<&FxHashMap<u32, LineWeight>> {
        self.0.get(path)
    }
}
