//! The gcov format: `.gcno` notes describe each function's flow graph, `.gcda` data count its arcs.
//!
//! An object is indexed once (`notes`), the counters of all its runs are added up (`data`), and
//! then its functions are solved (`graph`) and turned into lines (`tally`) in parallel (`object`).

mod data;
mod graph;
mod listing;
mod notes;
mod object;
mod order;
mod tally;
mod words;

pub(crate) use data::Counters;
pub(crate) use listing::list;
pub(crate) use notes::Notes;
pub(crate) use object::count_object;
pub(crate) use words::Header;
