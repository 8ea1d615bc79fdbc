//! The intermediate representation: a graph of blocks, with every intermediate value in a local.

mod notes;
mod walk;

use cranelift_entity::{PrimaryMap, entity_impl};
pub use nurl_sema::typed::{BinaryOp, MachineOp};
use nurl_sema::{FuncId, Hook, Program, Ty, VtableId};
pub use nurl_syntax::ast::Simd;
use nurl_syntax::{Span, Symbol};
use thin_vec::ThinVec;

pub use self::notes::{Effect, Move, Note, RawLoan, Vacancy};

macro_rules! ids {
    ($($name:ident $prefix:literal)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}
ids!(FnId "fn" StaticId "static" BlockId "bb" Local "_");

#[derive(Default)]
pub struct Module {
    pub functions: PrimaryMap<FnId, Function>,
    pub statics: PrimaryMap<StaticId, Static>,
    /// What the program reaches, callees before their callers.
    pub live_functions: Vec<FnId>,
    pub live_statics: Vec<StaticId>,
    /// The `.gcno` file of a coverage build.
    pub coverage_notes: Option<Vec<u8>>,
    pub inlined: crate::InlinedSpans,
    /// A panic may return, because something recovers.
    pub unwinds: bool,
    /// Of a shared library.
    pub library: Option<crate::Library>,
}

impl Module {
    /// Leaves an empty function in its place for a while.
    pub(crate) fn take(&mut self, id: FnId) -> Function {
        let Function { origin, span, .. } = self.functions[id];
        let empty = Function::declared(origin, String::new(), span, Ty::VOID);
        std::mem::replace(&mut self.functions[id], empty)
    }
}

/// What a function is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Instance(FuncId),
    Glue(Glue),
    /// C's `main`, or a library's constructor.
    Entry,
    /// One of the functions that a shared library's host calls, by its number.
    Export(u32),
    /// A function of the runtime that no library file declares.
    Runtime(&'static str),
    /// A copy of a `simd` function, for one level of x86-64.
    SimdCopy(FnId, Simd),
}

/// A function that the compiler writes for a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Glue {
    Drop(Ty),
    /// Without the type's own destructor or hook.
    DropFields(Ty),
    /// Takes an address, and a count of values there.
    DropRange(Ty),
    Clone(Ty),
    Visit(Hook, Ty),
    /// What a closure's environment does for a hook; `Clone` returns the copy.
    Environment(Hook, FuncId),
    /// The same for the box of a trait object.
    Object(Hook, VtableId),
}

#[derive(Clone)]
pub struct Function {
    pub origin: Origin,
    /// As NURL users know it.
    pub name: String,
    pub symbol: String,
    /// Of its name; none for glue.
    pub span: Span,
    pub linkage: Linkage,
    pub attributes: Attributes,
    pub locals: PrimaryMap<Local, LocalInfo>,
    pub params: Vec<Local>,
    pub result: Local,
    /// Returned beside the result where only a run can tell whether the caller owns it.
    pub result_flag: Option<Local>,
    /// The first is the entry. None for a foreign function.
    pub blocks: PrimaryMap<BlockId, Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    Internal,
    Exported,
    /// Runs when a library is loaded.
    Constructor,
    Foreign {
        library: Option<String>,
        variadic: bool,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub inline: bool,
    pub cold: bool,
    pub never_returns: bool,
    /// The instructions that this copy may use.
    pub features: Simd,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn ty(&self, local: Local) -> Ty {
        self.locals[local].ty
    }

    pub fn is_foreign(&self) -> bool {
        matches!(self.linkage, Linkage::Foreign { .. })
    }

    /// Whether the compiler wrote it, so that it has no place in any source.
    pub fn is_generated(&self) -> bool {
        self.span == Span::NONE
    }

    /// Whether the program's author wrote it.
    pub(crate) fn is_own(&self, program: &Program) -> bool {
        !self.is_generated() && !program.sources.in_library(self.span)
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.values().flat_map(|block| &block.statements)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct LocalInfo {
    pub ty: Ty,
    pub role: Role,
    /// Some run may leave it owning its value.
    pub may_own: bool,
    /// Its variable has an address, but is reached only by this name and by the calls that it is passed to.
    pub is_exclusive: bool,
}

impl LocalInfo {
    pub fn is_indirect(&self) -> bool {
        matches!(self.role, Role::Variable(Variable { indirect: true, .. }))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Lasts for one statement of the source.
    Temporary,
    /// Unnamed, but longer-lived.
    Hidden,
    /// Holds one of [`flag`]'s values.
    Flag,
    Variable(Variable),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Symbol,
    pub ty: Ty,
    pub span: Span,
    /// The block that it is bound in.
    pub scope: Span,
    /// The local is the address of the variable: it is `inout`, or captured by reference.
    pub indirect: bool,
}

/// What a variable's flag says of the value in it.
pub mod flag {
    /// Borrowed, or moved out.
    pub const NOT_OWNED: u8 = 0;
    pub const OWNED: u8 = 1;
    /// Borrowed, and still the very value of the place that it was bound to.
    pub const ALIASED: u8 = 2;
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: BlockKind,
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
    /// Of the terminator.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// Entering it is a decision of the program's.
    Source,
    /// Part of a check or of ownership's bookkeeping, and no branch of the user's.
    Generated,
    /// Runs only while a panic unwinds.
    Cleanup,
    /// The header of a loop that runs only when its copy without checks cannot.
    Fallback,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    pub base: Base,
    pub path: ThinVec<Projection>,
    pub ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Local(Local),
    Static(StaticId),
}

/// One step into a place, with the type found there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Projection {
    Field(u32, Ty),
    /// A slot of an enum.
    Payload(u32, Ty),
    /// Through the pointer to a boxed payload.
    Unbox(Ty),
    Deref(Ty),
}

impl Projection {
    pub fn ty(self) -> Ty {
        let (Self::Field(_, ty) | Self::Payload(_, ty) | Self::Unbox(ty) | Self::Deref(ty)) = self;
        ty
    }
}

impl Place {
    pub fn project(mut self, projection: Projection) -> Place {
        self.ty = projection.ty();
        self.path.push(projection);
        self
    }

    /// The local, if the place is all of one.
    pub fn as_local(&self) -> Option<Local> {
        self.local().filter(|_| self.path.is_empty())
    }

    pub fn local(&self) -> Option<Local> {
        match self.base {
            Base::Local(local) => Some(local),
            Base::Static(_) => None,
        }
    }

    /// Whether it lies behind a pointer, and not in its base's own storage.
    pub fn is_indirect(&self) -> bool {
        self.path.iter().any(|step| matches!(step, Projection::Deref(_) | Projection::Unbox(_)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Local(Local),
    /// An integer, `b` or address.
    Int(i64, Ty),
    Float(f64, Ty),
    Text(Symbol),
    Zero(Ty),
    Function(FnId),
    /// Its address.
    Static(StaticId),
}

impl Operand {
    pub const VOID: Operand = Operand::Zero(Ty::VOID);

    pub fn int(value: i64) -> Operand {
        Operand::Int(value, Ty::INT)
    }

    pub fn flag(value: u8) -> Operand {
        Operand::Int(value.into(), Ty::BYTE)
    }

    pub fn local(self) -> Option<Local> {
        match self {
            Operand::Local(local) => Some(local),
            _ => None,
        }
    }

    pub fn function(self) -> Option<FnId> {
        if let Operand::Function(id) = self { Some(id) } else { None }
    }

    pub fn ty(self, function: &Function) -> Ty {
        match self {
            Operand::Local(local) => function.ty(local),
            Operand::Int(_, ty) | Operand::Float(_, ty) | Operand::Zero(ty) => ty,
            Operand::Text(_) => Ty::TEXT,
            Operand::Function(_) | Operand::Static(_) => Ty::ADDRESS,
        }
    }
}

/// To a back end `Use`, `Read`, `Take` and `Bits` all copy bits. They differ in who owns the value afterwards.
#[derive(Clone, Debug)]
pub enum Rvalue {
    /// A temporary passes on all that it owns and borrows.
    Use(Operand),
    /// Borrows what the place owns.
    Read(Place),
    Take(Place, Vacancy),
    /// Bookkeeping that the ownership check does not see.
    Bits(Place),
    Address(Place),
    /// The parts not listed are zero. With none, it erases a place whose value was taken.
    Aggregate(Vec<(Projection, Operand)>),
    /// Unchecked; both operands have one type.
    Binary(BinaryOp, Operand, Operand),
    Not(Operand),
    /// Between scalars, unchecked.
    Convert(Operand),
    /// A pointer moved on by a count of its elements.
    Offset(Operand, Operand),
    Machine(MachineOp, ThinVec<Operand>),
}

impl From<Base> for Operand {
    fn from(base: Base) -> Self {
        match base {
            Base::Local(local) => Self::Local(local),
            Base::Static(id) => Self::Static(id),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

// A program has about four for each line, and keeps them all.
const _: () = assert!(size_of::<Statement>() <= 72);

#[derive(Clone, Debug)]
pub enum StatementKind {
    Assign(Place, Rvalue),
    Call(Box<Call>),
    /// A variable's storage starts or ends.
    Live(Local),
    Dead(Local),
    /// Adds one to a word of a static.
    Count(StaticId, u32),

    // The passes replace the rest before a back end sees them.
    /// If the flag says that it is owned.
    Drop {
        place: Place,
        flag: Option<Local>,
        fields_only: bool,
        unwind: Option<BlockId>,
    },
    Clone {
        to: Local,
        from: Place,
        unwind: Option<BlockId>,
    },
    Note(Note),
    /// A new source line starts to run.
    Line,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    pub args: Vec<Operand>,
    pub result: Local,
    pub result_flag: Option<Local>,
    /// Where to go on if the callee panicked.
    pub unwind: Option<BlockId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Callee {
    Function(FnId),
    Pointer(Operand),
    /// The code of this closure value. Its environment is the first argument.
    Closure {
        code: Operand,
        closure: Local,
    },
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Goto(BlockId),
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    Switch {
        value: Operand,
        cases: Vec<(i64, BlockId)>,
        otherwise: BlockId,
    },
    Return,
    /// Returns with a panic under way, and no result.
    Resume,
    Unreachable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StaticOrigin {
    Global(nurl_sema::GlobalId),
    /// 32 words for each thread. The first is set while a panic unwinds.
    ThreadWords,
    Vtable(VtableId),
    /// The hooks of one closure's environment.
    EnvironmentTable(FuncId),
    Counters,
    /// The `.gcda` file with every counter zero, then its path.
    CoverageTemplate,
}

#[derive(Clone, Debug)]
pub struct Static {
    pub origin: StaticOrigin,
    pub symbol: String,
    pub contents: Contents,
}

#[derive(Clone, Debug)]
pub enum Contents {
    /// One constant operand, which the program may overwrite.
    Variable(Operand, Ty),
    ZeroedWords(u32),
    /// Read-only addresses.
    Table(Vec<Operand>),
    Bytes(Vec<u8>),
}
