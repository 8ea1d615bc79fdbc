//! What lowering tells the ownership check, beyond what happens to the bits.

use nurl_sema::Marker;

use super::{FnId, Local, Place};

/// What a place is once its value is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vacancy {
    /// Unusable until refilled.
    Moved(Move),
    /// A borrow of the new holder.
    Demoted,
    /// Unchanged: it is known to be a borrow, which is only passed on.
    Lent,
    /// About to go out of scope.
    Unseen,
    /// About to be refilled. It may have been moved already.
    Evicted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    Rebound,
    Consumed,
    Stored,
}

/// Tells the ownership check what the bits alone do not.
#[derive(Clone, Debug)]
pub enum Note {
    Use(Place),
    /// Another round of a foreach needs the elements.
    Iterate(Local),
    /// The value came out of raw memory that belongs to `owner`.
    Loan {
        value: Local,
        owner: Place,
        kind: RawLoan,
    },
    Stored {
        value: Local,
        owner: Place,
    },
    Effect(Effect, Place),
    Crosses(Marker, Place),
    /// The value is this function with the captures in `environment`.
    Closure {
        value: Local,
        environment: Option<Local>,
        function: FnId,
    },
    /// `to` borrowed all of `from`, and now owns it instead.
    Adopt {
        from: Local,
        to: Local,
    },
    /// On this path `alias` borrows nothing of `from`.
    Detached {
        alias: Local,
        from: Local,
    },
    /// On this path the local does, or does not, own its value.
    Owns(Local, bool),
    /// Its value lives on where the check cannot follow.
    Forget(Local),
    /// Only a copy was consumed, but the program said that this is gone.
    Consumed(Place),
    /// The temporaries from this one on are finished.
    EndTemporaries(Local),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RawLoan {
    Element,
    ElementAddress,
    View,
    /// No loan: it is a former element, with the views that those hold.
    Taken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// Plain data changes.
    Write,
    /// Bytes change through a view, which may be one of text.
    WriteBytes,
    /// Plain elements leave.
    Shrink,
    /// The buffer may move.
    Reallocate,
    /// The value here may be dropped.
    Replace,
    /// A closure consumes its capture.
    Consume,
    /// A panic leaves the place without its value.
    VacateOnPanic,
    /// A panic drops this consumed argument, which a return would have stored or handed back.
    DropOnPanic,
}

impl Effect {
    pub(crate) fn may_end_loans(self) -> bool {
        !matches!(self, Self::Write | Self::WriteBytes)
    }
}
