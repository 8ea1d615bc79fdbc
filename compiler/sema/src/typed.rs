//! The typed tree of one function instance. Every name is resolved and every conversion is written out.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
pub use nurl_syntax::ast::BinaryOp;
use nurl_syntax::{Span, Symbol};
use thin_vec::ThinVec;

use crate::{FuncId, GlobalId, Hook, Marker, Ty, VtableId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(u32);
entity_impl!(VarId, "var");

#[derive(Debug, Default)]
pub struct Body {
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub vars: PrimaryMap<VarId, Var>,
    pub params: Vec<VarId>,
    /// A closure's captures, as first mentioned.
    pub captures: Vec<Capture>,
    /// Its value is the function's result. Always there once the body is checked.
    pub root: Option<ExprId>,
    /// Kept out of line.
    pub is_cold: bool,
}

impl Body {
    pub(crate) fn add(&mut self, kind: ExprKind, ty: Ty, span: Span) -> ExprId {
        self.exprs.push(Expr { kind, ty, span })
    }

    /// The statement that gives a block its value, or else the expression itself.
    pub fn tail(&self, mut value: ExprId) -> ExprId {
        while let ExprKind::Block(statements) = &self[value].kind
            && let Some(&last) = statements.last()
        {
            value = last;
        }
        value
    }
}

impl Index<ExprId> for Body {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

#[derive(Clone, Debug)]
pub struct Var {
    pub name: Symbol,
    pub ty: Ty,
    pub span: Span,
    pub mutable: bool,
    /// Assigned as a whole, or passed `inout`.
    pub reassigned: bool,
    /// A closure that captures it by reference writes to it.
    pub written_by_closure: bool,
    /// Reassigned, or stored into.
    pub(crate) written: bool,
    pub(crate) read: bool,
    /// Its type is written `*A`, so a selector on it is always an index.
    pub(crate) points_to_type_param: bool,
}

impl Var {
    pub(crate) fn new(name: Symbol, ty: Ty, span: Span, mutable: bool) -> Self {
        let (reassigned, written_by_closure, written, read, points_to_type_param) =
            Default::default();
        Self {
            name,
            ty,
            span,
            mutable,
            reassigned,
            written_by_closure,
            written,
            read,
            points_to_type_param,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Capture {
    /// In the closure's body.
    pub inner: VarId,
    /// In the enclosing body.
    pub outer: VarId,
    pub by_reference: bool,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub span: Span,
}

// A program has about seven for each line, and keeps them all.
const _: () = assert!(size_of::<Expr>() <= 40);

#[derive(Debug)]
pub enum ExprKind {
    /// An integer literal, which adapts to the other operand of its operator.
    Literal(i64),
    /// Any other integer, `b` or address that is known.
    Const(i64),
    Float(f64),
    Text(Symbol),
    Zero,
    Var(VarId),
    Global(GlobalId),
    /// By index into `Types::fields`.
    Field(ExprId, u32),
    /// What a pointer points at, or the element at an index from there.
    Deref(ExprId, Option<ExprId>),
    /// A checked element of a built-in slice.
    Element(ExprId, ExprId),
    /// The value inside a trait object.
    Unbox(ExprId),

    Binary(BinaryOp, ExprId, ExprId),
    /// Of a `b` or an integer's bits, or the negation of a float.
    Not(ExprId),
    /// Between scalars; or from an expression that never finishes, to any type.
    Convert(ExprId),

    /// Fields by index; the others are zero.
    Aggregate(ThinVec<(u32, ExprId)>),
    Variant(u32, ThinVec<ExprId>),
    Slice(ThinVec<ExprId>),
    Closure(FuncId),
    Dyn(ExprId, VtableId),
    /// The arguments in the order of evaluation, each with its parameter's index.
    Call {
        callee: Callee,
        args: ThinVec<(usize, ExprId)>,
    },
    Intrinsic(Intrinsic, ThinVec<ExprId>),

    Block(ThinVec<ExprId>),
    Let(VarId, ExprId),
    Assign(ExprId, ExprId),
    If(ExprId, ExprId, ExprId),
    Match {
        scrutinee: ExprId,
        arms: ThinVec<Arm>,
        exhaustive: bool,
    },
    While(ExprId, ExprId),
    /// `over` is a built-in slice.
    Foreach {
        var: VarId,
        over: ExprId,
        body: ExprId,
    },
    /// The block, and the bindings from outside it that it mentions.
    Defer(ExprId, ThinVec<VarId>),
    Try(ExprId),
    Return(Option<ExprId>),
    Break,
    Continue,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Function(FuncId),
    Closure(ExprId),
}

#[derive(Debug)]
pub struct Arm {
    /// The tags or values that select it. Empty for `_`.
    pub values: Vec<i64>,
    /// Payloads, by position, that must equal an integer.
    pub tests: Vec<(u32, i64)>,
    pub bindings: Vec<(u32, VarId)>,
    pub guard: Option<ExprId>,
    pub body: ExprId,
    pub span: Span,
}

impl Arm {
    /// One with no test, binding or guard.
    pub(crate) fn plain(values: Vec<i64>, body: ExprId, span: Span) -> Self {
        Self { values, tests: Vec::new(), bindings: Vec::new(), guard: None, body, span }
    }
}

/// See docs/library-internals.md.
#[derive(Clone, Debug, PartialEq)]
pub enum Intrinsic {
    Dup,
    Forget,
    Take,
    PutBack,
    Address,
    DropRange,
    MoveDrop,
    Visit(Hook),
    ElementOf,
    ViewOf,
    TakenFrom,
    StoredIn,
    Exchange,
    Reallocates,
    Replaces(Ty),
    /// `Replaces`, of the bytes behind a view.
    WritesBytes,
    Removes(Ty),
    Crosses(Marker),
    Catch,
    Unwind,
    Unwinds,
    ThreadWords,
    FunctionAddress(FuncId),
    /// A borrowed value, put together from its first fields.
    Assemble,
    Machine(MachineOp),
}

/// An operation on scalars or vectors that a back end prints as it stands.
#[derive(Clone, Debug, PartialEq)]
pub enum MachineOp {
    Reinterpret,
    Bits(BitOp),
    Atomic(AtomicOp, Ordering),
    Lanes(LaneOp, u8),
    Shuffle(u8, ThinVec<u8>),
    Splat(u8),
    Lane(u8),
    WithLane(u8),
    LaneMask,
}

macro_rules! named_ops {
    ($($name:ident { $($variant:ident $text:literal)* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            pub(crate) fn named(text: &str) -> Option<Self> {
                [$(($text, Self::$variant)),*].into_iter().find(|entry| entry.0 == text).map(|entry| entry.1)
            }
        }
    )*};
}

named_ops! {
    BitOp {
        TrailingZeros "ctz" LeadingZeros "clz" Ones "popcnt" SwapBytes "bswap" RotateLeft "rotl" RotateRight "rotr"
        MulHigh "mulhi" MulOverflows "mul_overflows" AddOverflows "add_overflows"
    }
    AtomicOp { Load "load" Store "store" Add "add" Sub "sub" Swap "swap" Max "max" CompareSwap "cas" }
    Ordering { Relaxed "relaxed" Acquire "acquire" Release "release" AcquireRelease "acq_rel" Sequential "seq_cst" }
    LaneOp {
        Add "add" Sub "sub" Mul "mul" And "and" Or "or" Xor "xor" Shl "shl" ShrUnsigned "lshr" ShrSigned "ashr"
        MulHigh "mulhi" Eq "eq" LessUnsigned "ult"
    }
}
