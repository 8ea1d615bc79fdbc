//! The syntax tree.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::{Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

/// The index of the token at which something still to be parsed starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TokenIndex(pub(crate) u32);

#[derive(Clone, Debug)]
pub struct Type {
    pub kind: TypeKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    /// A keyword, a declared type or a type parameter, with its arguments.
    Named(Name, Vec<Type>),
    Pointer(Box<Type>),
    Option(Box<Type>),
    Slice(Box<Type>),
    Result(Box<Type>, Box<Type>),
    Dyn(Name),
    Closure {
        result: Box<Type>,
        params: Vec<(Mode, Type)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    Default,
    Inout,
    Sink,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub mode: Mode,
    /// A foreign parameter marked `in`, `sync` or `nocapture`.
    pub not_kept: bool,
    pub ty: Type,
    /// Empty where a foreign parameter has none.
    pub name: Name,
    pub default: Option<TokenIndex>,
}

#[derive(Clone, Debug)]
pub struct TypeParam {
    pub name: Name,
    pub bounds: Vec<Name>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Simd {
    #[default]
    None,
    V3,
    V4,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Prefixes {
    pub public: bool,
    pub is_unsafe: bool,
    pub raw: bool,
    pub inline: bool,
    pub simd: Simd,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub prefixes: Prefixes,
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub params: Vec<Param>,
    pub result: Type,
    pub body: FunctionBody,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum FunctionBody {
    Block(TokenIndex),
    /// A trait's method without a default.
    Required,
    Foreign {
        library: Name,
        variadic: bool,
        fresh_result: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub prefixes: Prefixes,
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub fields: Vec<(Type, Name)>,
}

#[derive(Clone, Debug)]
pub struct Enum {
    pub prefixes: Prefixes,
    pub name: Name,
    pub body: TokenIndex,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub name: Name,
    pub payloads: Vec<Type>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub prefixes: Prefixes,
    pub mutable: bool,
    pub ty: Type,
    pub name: Name,
    pub value: TokenIndex,
}

#[derive(Clone, Debug)]
pub struct Trait {
    pub name: Name,
    pub type_params: Vec<TypeParam>,
    pub supertraits: Vec<Name>,
    pub associated_types: Vec<Name>,
    pub methods: Vec<Function>,
}

#[derive(Clone, Debug)]
pub struct Impl {
    pub prefixes: Prefixes,
    pub trait_name: Name,
    pub type_params: Vec<TypeParam>,
    pub subject: Type,
    pub associated_types: Vec<(Name, Type)>,
    pub methods: Vec<Function>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Name,
    pub alias: Option<Name>,
}

/// The top level of one file.
#[derive(Debug, Default)]
pub struct Declarations {
    pub imports: Vec<Import>,
    pub functions: Vec<Function>,
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    pub globals: Vec<Global>,
    pub traits: Vec<Trait>,
    pub impls: Vec<Impl>,
    /// One `pub` makes the file's other items private.
    pub has_pub: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

/// A function's block, a default argument or a global's initialiser. Statements are expressions here.
#[derive(Debug)]
pub struct Body {
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub root: ExprId,
}

impl Index<ExprId> for Body {
    type Output = Expr;

    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id]
    }
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Int(i64),
    Float(f64),
    Str(Symbol),
    Bool(bool),
    Name(Name),
    Block(Vec<ExprId>),
    Binary(BinaryOp, ExprId, ExprId),
    Not(ExprId),
    Complement(ExprId),
    Return(Option<ExprId>),
    Try(ExprId),
    Closure { params: Vec<Param>, result: Box<Type>, body: ExprId },
    If(ExprId, ExprId, ExprId),
    Match(ExprId, Vec<Arm>),
    Select(Vec<SelectArm>, Option<ExprId>),
    Call { callee: Name, type_args: Vec<Type>, args: Vec<Argument> },
    Dyn(Name, ExprId),
    Member(ExprId, ExprId),
    Cast { ty: Box<Type>, value: ExprId, closure_part: ClosurePart },
    SizeOf(Box<Type>),
    Aggregate(Box<Type>, Vec<ExprId>),
    Slice(Box<Type>, Vec<ExprId>),
    Let { mutable: bool, ty: Option<Box<Type>>, name: Name, value: ExprId },
    Assign(ExprId, ExprId),
    Defer(ExprId),
    Foreach { name: Name, over: ExprId, body: ExprId },
    While(ExprId, ExprId),
    Break,
    Continue,
}

/// Whether a `0` or `1` after a cast belongs to it, which depends on the operand's type.
#[derive(Clone, Copy, Debug)]
pub enum ClosurePart {
    Absent,
    Left(TokenIndex),
    Taken(TokenIndex, u8),
}

#[derive(Debug)]
pub struct Argument {
    pub label: Option<Name>,
    pub value: ExprId,
}

#[derive(Debug)]
pub struct Arm {
    /// The alternatives of an or-pattern; mostly one.
    pub heads: Vec<(Atom, Span)>,
    pub slots: Vec<(Atom, Span)>,
    pub guard: Option<ExprId>,
    pub body: ExprId,
}

/// One word of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atom {
    Wildcard,
    Int(i64),
    Bool(bool),
    Name(Symbol),
}

#[derive(Debug)]
pub struct SelectArm {
    pub element: Type,
    pub channel: ExprId,
    pub name: Name,
    pub body: ExprId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    LogicalAnd,
    LogicalOr,
    Less,
    Greater,
    LessEq,
    GreaterEq,
    Eq,
    NotEq,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Less | Greater | LessEq | GreaterEq | Eq | NotEq)
    }

    pub fn spelling(self) -> &'static str {
        const SPELLINGS: [&str; 18] = [
            "+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^^", "&&", "||", "<", ">", "<=", ">=",
            "==", "!=",
        ];
        SPELLINGS[self as usize]
    }
}

impl ExprKind {
    /// The operands of a prefix operator or statement, which no bracket encloses.
    pub fn operands(&self) -> Vec<ExprId> {
        match *self {
            Self::Binary(_, a, b) | Self::Member(a, b) | Self::Assign(a, b) => vec![a, b],
            Self::If(a, b, c) => vec![a, b, c],
            Self::Not(a) | Self::Complement(a) | Self::Try(a) | Self::Return(Some(a)) => vec![a],
            Self::Cast { value, .. } | Self::Let { value, .. } => vec![value],
            _ => Vec::new(),
        }
    }
}
