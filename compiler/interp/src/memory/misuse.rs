//! A wrong use of memory, in words.

use std::fmt;

use nurl_syntax::diagnostic::counted;

use super::heap::Block;
use crate::code::{Image, Location};
use crate::fault::Fault;

#[derive(Clone, Copy)]
pub struct Access {
    pub address: u64,
    pub size: usize,
    pub is_write: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    OutOfBounds,
    DistantIndex,
    UseAfterFree,
    UseAfterScope,
    Uninitialised,
    Constant,
    PassedAfterFree(&'static str),
    DoubleFree,
    InvalidFree,
}

pub struct Misuse {
    pub kind: Kind,
    pub access: Access,
    pub block: Option<Block>,
}

impl Misuse {
    #[cold]
    pub fn report(self) -> ! {
        Fault::Memory(self).report()
    }

    pub fn history(&self) -> Vec<String> {
        let events = self
            .block
            .iter()
            .flat_map(|block| [("allocated", block.allocated_at()), ("freed", block.freed_at())]);
        let describe = |(event, next)| {
            let location = Image::locate(next).find(Location::is_own)?;
            Some(format!("the block was {event} by {} at {location}", location.function))
        };
        events.filter_map(describe).collect()
    }

    fn target(&self) -> String {
        let Some(block) = self.block else {
            return match self.kind {
                Kind::UseAfterScope => "in a variable that is gone",
                _ if super::stacks::is_in_stack(self.access.address) => "on the stack",
                _ => "in no block",
            }
            .into();
        };
        let offset = self.access.address.wrapping_sub(block.start()) as i64;
        format!("at offset {offset} of {} of {}", block.noun(), counted(block.size(), "byte"))
    }
}

impl fmt::Display for Misuse {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (size, target) = (counted(self.access.size, "byte"), self.target());
        let access = format!("{} of {size}", if self.access.is_write { "write" } else { "read" });
        match self.kind {
            Kind::OutOfBounds => write!(out, "out of bounds: {access} {target}"),
            Kind::DistantIndex => write!(out, "out of bounds: element of {size} {target}"),
            Kind::UseAfterFree => write!(out, "use after free: {access} {target}"),
            Kind::UseAfterScope => write!(out, "use after scope: {access} {target}"),
            Kind::Uninitialised => write!(out, "uninitialised value: {access} {target}"),
            Kind::Constant => write!(out, "change of a constant: {access} {target}"),
            Kind::PassedAfterFree(function) => {
                write!(out, "use after free: `{function}` is given an address {target}")
            }
            Kind::DoubleFree => write!(out, "double free: the address is {target}"),
            Kind::InvalidFree => write!(out, "invalid free: the address is {target}"),
        }
    }
}
