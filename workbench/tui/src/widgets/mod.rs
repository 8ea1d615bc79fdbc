//! The parts that views are made of.

pub mod call_table;
pub mod flame;
pub mod list;
pub mod listing;
pub mod table;
pub mod timeline;
