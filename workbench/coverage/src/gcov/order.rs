//! Puts an object's functions in source order, and finds which are instances of one another.

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{CounterKind, Counters};
use super::graph::{Graph, Mention};
use super::notes::{FunctionNotes, Notes, Producer};
use crate::BranchOptions;
use crate::error::FormatError;

/// A function that is counted.
pub(super) struct Member {
    /// An index into `Notes::functions`.
    pub function: usize,
    /// Equal for the instances of one template or generic function, and rising along a file.
    pub origin: u32,
    /// Another function of gcc's starts on the same line.
    pub in_group: bool,
    has_namesake: bool,
}

pub(super) fn counting_order(notes: &Notes) -> Vec<Member> {
    let is_gcc = notes.producer == Producer::Gcc;
    let mut functions: Vec<(usize, &FunctionNotes)> =
        notes.functions.iter().enumerate().filter(|(_, f)| !(is_gcc && f.artificial)).collect();
    functions.sort_by_key(|(_, function)| (function.file, function.line));

    let mut members = Vec::with_capacity(functions.len());
    let (mut origin, shared) = (0, shared_names(notes));
    for group in functions.chunk_by_mut(|(_, a), (_, b)| a.line == b.line && a.file == b.file) {
        let in_group = is_gcc && group.len() > 1;
        group.sort_by_key(|(_, function)| definition(function));
        for instances in group.chunk_by(|(_, a), (_, b)| definition(a) == definition(b)) {
            members.extend(instances.iter().map(|&(function, notes)| {
                let has_namesake =
                    nurl_name(notes).is_some_and(|(base, _)| shared.contains(&(notes.file, base)));
                Member { function, origin, in_group, has_namesake }
            }));
            origin += 1;
        }
    }
    members
}

impl Member {
    /// Reads and solves the function's graph, and says whether any of it ran.
    pub fn load<'a>(
        &self,
        notes: &Notes<'a>,
        counters: &Counters,
        graph: &mut Graph<'a>,
    ) -> Result<bool, FormatError> {
        graph.read(&notes.functions[self.function], notes.producer)?;
        let counted = counters.of(self.function, CounterKind::Arcs);
        if !counted.is_empty() {
            graph.solve(counted)?;
        }
        Ok(!counted.is_empty())
    }

    /// gcov counts the lines within each member of a group on their own, and adds the results.
    pub fn counts_apart(&self, function: &FunctionNotes, mention: Mention) -> bool {
        self.in_group
            && mention.file() == 0
            && (function.line..=function.end_line).contains(&mention.line())
    }

    /// A NURL generic is one function: a test that does not instantiate it still lists it.
    pub fn reported_name(&self, function: &FunctionNotes, options: BranchOptions) -> String {
        let name = match nurl_name(function) {
            Some((base, closure)) if !options.per_instance => &[base, closure].concat(),
            _ => function.name,
        };
        let name = String::from_utf8_lossy(name);
        if self.has_namesake { format!("{name}:{}", function.line) } else { name.into_owned() }
    }
}

/// Tells apart the definitions that start on one line: by column where there is one, and by the
/// part of the symbol that template arguments leave alone.
fn definition<'a>(function: &FunctionNotes<'a>) -> (u32, &'a [u8], &'a [u8]) {
    let (before, after) =
        nurl_name(function).unwrap_or_else(|| (leading_names(function.name), &[]));
    (function.column, before, after)
}

/// A NURL function's name without its type arguments: `f[i]{closure#1}` gives `f` and `{closure#1}`.
fn nurl_name<'a>(function: &FunctionNotes<'a>) -> Option<(&'a [u8], &'a [u8])> {
    let name = function.file.ends_with(b".nu").then_some(function.name)?;
    let base = name.iter().position(|byte| b"[{".contains(byte)).unwrap_or(name.len());
    let closure =
        name.iter().rposition(|&byte| byte == b']').map_or(base, |close| base.max(close + 1));
    Some((&name[..base], &name[closure..]))
}

/// The file and name of each NURL method that several types implement in that file.
fn shared_names<'a>(notes: &Notes<'a>) -> FxHashSet<(&'a [u8], &'a [u8])> {
    let mut first_lines = FxHashMap::default();
    let shared = notes.functions.iter().filter_map(|function| {
        let (base, _) = nurl_name(function).filter(|(_, closure)| closure.is_empty())?;
        let key = (function.file, base);
        (*first_lines.entry(key).or_insert(function.line) != function.line).then_some(key)
    });
    shared.collect()
}

/// An Itanium C++ symbol up to its first template argument or built-in type; any other, whole.
fn leading_names(symbol: &[u8]) -> &[u8] {
    let Some(mut rest) = symbol.strip_prefix(b"_Z") else { return symbol };
    loop {
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let length = str::from_utf8(&rest[..digits]).ok().and_then(|d| d.parse::<u16>().ok());
        let step = match (length, rest) {
            (Some(length), _) => digits + usize::from(length),
            (_, [b'N' | b'K' | b'L' | b'Z', ..]) => 1,
            (_, [b'S', b't', ..]) => 2,
            _ => return &symbol[..symbol.len() - rest.len()],
        };
        rest = rest.get(step..).unwrap_or_default();
    }
}
