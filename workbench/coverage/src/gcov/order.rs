//! Puts an object's functions in source order, and finds which are instances of one another.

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
}

pub(super) fn counting_order(notes: &Notes) -> Vec<Member> {
    let is_gcc = notes.producer == Producer::Gcc;
    let mut functions: Vec<(usize, &FunctionNotes)> =
        notes.functions.iter().enumerate().filter(|(_, f)| !(is_gcc && f.artificial)).collect();
    functions.sort_by_key(|(_, function)| (function.file, function.line));

    let mut members = Vec::with_capacity(functions.len());
    let mut origin = 0;
    for group in functions.chunk_by_mut(|(_, a), (_, b)| a.line == b.line && a.file == b.file) {
        let in_group = is_gcc && group.len() > 1;
        group.sort_by_key(|(_, function)| definition(function));
        for instances in group.chunk_by(|(_, a), (_, b)| definition(a) == definition(b)) {
            members.extend(instances.iter().map(|&(function, _)| Member {
                function,
                origin,
                in_group,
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
        let name = match without_type_arguments(function.name) {
            Some((before, after)) if !options.per_instance => &[before, after].concat(),
            _ => function.name,
        };
        String::from_utf8_lossy(name).into_owned()
    }
}

/// Tells apart the definitions that start on one line: by column where there is one, and by the
/// part of the symbol that template arguments leave alone.
fn definition<'a>(function: &FunctionNotes<'a>) -> (u32, &'a [u8], &'a [u8]) {
    let name = function.name;
    let (before, after) = without_type_arguments(name).unwrap_or((leading_names(name), &[]));
    (function.column, before, after)
}

/// `f[i]{closure#1}` gives `f` and `{closure#1}`.
fn without_type_arguments(name: &[u8]) -> Option<(&[u8], &[u8])> {
    // An Objective-C method, `-[Class selector]`, has no type arguments.
    if matches!(name.first(), Some(b'-' | b'+' | 1)) {
        return None;
    }
    let open = name.iter().position(|&byte| byte == b'[')?;
    let close = name.iter().rposition(|&byte| byte == b']').filter(|&close| close > open)?;
    Some((&name[..open], &name[close + 1..]))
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
