//! How a function takes its arguments and gives its result. Most of it is inferred from the body.

use nurl_sema::{FuncId, FunctionKind, Program, Ty};
use nurl_syntax::ast::Mode;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Convention {
    pub params: Vec<Parameter>,
    pub result: Returns,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub passing: Passing,
    /// An `inout` parameter's value, or an owning part of it, may be replaced.
    pub replaced: bool,
    /// It goes to another thread.
    pub sent: bool,
    /// Raw code frees or keeps this `s`, so the caller must not free a temporary.
    pub retained: bool,
    /// It is lent, but the result takes its payload over, so the caller gives up a named owner.
    pub unwrapped: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Passing {
    #[default]
    Lent,
    /// The body stores it.
    Kept,
    /// The body hands it, or a part of it, to a consumer.
    Consumed,
    /// Declared `sink`.
    Sink,
    Inout,
}

impl Passing {
    pub fn takes_ownership(self) -> bool {
        matches!(self, Self::Kept | Self::Consumed | Self::Sink)
    }
}

/// What the function's returns have been seen to give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Returns {
    pub owned: bool,
    pub lent: bool,
    /// A value that owns nothing, such as a none.
    pub empty: bool,
    /// The parameters that the result may borrow from, in rising order.
    pub lenders: Vec<usize>,
    pub whole: Whole,
}

/// Whether a lent result is all that one parameter owns, so that it can take a temporary argument over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Whole {
    #[default]
    Unknown,
    Of(usize),
    No,
}

impl Returns {
    /// Only a run can tell whether the result is owned.
    pub fn is_mixed(&self) -> bool {
        self.lent && (self.owned || self.empty && self.whole != Whole::No)
    }

    pub fn add_lender(&mut self, param: usize) {
        if let Err(position) = self.lenders.binary_search(&param) {
            self.lenders.insert(position, param);
        }
    }

    pub fn add_lent(&mut self, whole: Whole) {
        self.lent = true;
        self.whole =
            if self.whole == Whole::Unknown || self.whole == whole { whole } else { Whole::No };
    }
}

impl Convention {
    pub const UNKNOWN: Self = Self {
        params: Vec::new(),
        result: Returns {
            owned: false,
            lent: false,
            empty: false,
            lenders: Vec::new(),
            whole: Whole::Unknown,
        },
    };

    /// What the declaration alone says.
    pub fn declared(program: &Program, id: FuncId) -> Self {
        let function = &program.functions[id];
        let is_finaliser = program.is_finaliser(id);
        let is_foreign = matches!(function.kind, FunctionKind::Foreign(_));
        let params = function.params.iter().map(|param| {
            let passing = match param.mode {
                Mode::Inout => Passing::Inout,
                Mode::Sink => Passing::Sink,
                Mode::Default if is_finaliser => Passing::Sink,
                Mode::Default => Passing::Lent,
            };
            let replaced =
                passing == Passing::Inout && matches!(function.kind, FunctionKind::Closure);
            Parameter { passing, replaced, ..Parameter::default() }
        });
        let mut result = Returns::default();
        match &function.kind {
            FunctionKind::Foreign(foreign)
                if function.result == Ty::TEXT && !foreign.fresh_result =>
            {
                result.add_lent(Whole::No);
                // `strstr` and its like point into their first argument.
                result.lenders.extend(
                    function
                        .params
                        .first()
                        .filter(|first| first.ty == Ty::TEXT && !first.may_be_kept)
                        .map(|_| 0),
                );
            }
            _ => result.owned = is_foreign || matches!(function.kind, FunctionKind::Closure),
        }
        Self { params: params.collect(), result }
    }

    /// Widens this to serve `other` too, as the methods behind one slot of a trait object must.
    pub fn unite(&mut self, other: &Convention) {
        for (ours, theirs) in self.params.iter_mut().zip(&other.params) {
            ours.passing = ours.passing.max(theirs.passing);
            ours.replaced |= theirs.replaced;
            ours.sent |= theirs.sent;
            ours.retained |= theirs.retained;
        }
        self.result.owned |= other.result.owned;
        self.result.empty |= other.result.empty;
        if other.result.lent {
            self.result.add_lent(Whole::No);
        }
        other.result.lenders.iter().for_each(|&param| self.result.add_lender(param));
    }
}
