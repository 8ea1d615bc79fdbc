//! What the lowering of one program shares between its functions.

use cranelift_entity::SecondaryMap;
use nurl_sema::{FuncId, Initialiser, Program, Ty};
use nurl_syntax::{Code, Diagnostic, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Options;
use crate::builder::Builder;
use crate::graph::Component;
use crate::ir::*;
use crate::lower::{Convention, Environment};

/// The words that `__thread_words` gives each thread.
const THREAD_WORDS: u32 = 32;

pub(crate) struct Context<'a, 'p> {
    pub program: &'a mut Program<'p>,
    pub options: &'a Options,
    pub module: Module,
    pub conventions: SecondaryMap<FuncId, Option<Convention>>,
    /// The instances lowered since the ownership check last ran.
    pub lowered: Vec<Component<FuncId>>,
    /// The instances whose lowering reported an error, and whose bodies are therefore incomplete.
    pub refused: FxHashSet<FuncId>,
    pub environments: FxHashMap<FuncId, Environment>,
    /// Calls that may panic have a way out, because something recovers.
    pub unwinds: bool,
    /// A `__catch` has been lowered.
    pub catches: bool,
    functions: FxHashMap<Origin, FnId>,
    statics: FxHashMap<StaticOrigin, StaticId>,
    library: FxHashMap<&'static str, Option<FuncId>>,
}

impl<'a, 'p> Context<'a, 'p> {
    pub fn new(program: &'a mut Program<'p>, options: &'a Options, unwinds: bool) -> Self {
        let (module, conventions, lowered, environments, functions, statics, library) =
            Default::default();
        Self {
            program,
            options,
            module,
            conventions,
            lowered,
            refused: FxHashSet::default(),
            environments,
            unwinds,
            catches: false,
            functions,
            statics,
            library,
        }
    }

    /// Declares the function on first mention. Its body comes later.
    pub fn function(&mut self, origin: Origin) -> FnId {
        let functions = &mut self.module.functions;
        *self.functions.entry(origin).or_insert_with(|| {
            functions.push(Function::declared(origin, String::new(), Span::NONE, Ty::VOID))
        })
    }

    pub fn instance(&mut self, id: FuncId) -> FnId {
        self.function(Origin::Instance(id))
    }

    pub fn call_glue(
        &mut self,
        builder: &mut Builder,
        glue: Glue,
        args: Vec<Operand>,
        result: Ty,
        unwind: Option<BlockId>,
    ) -> Operand {
        builder.call(Callee::Function(self.function(Origin::Glue(glue))), args, result, unwind)
    }

    /// Calls a function of the prelude that keeps none of its arguments.
    pub fn call_library(
        &mut self,
        builder: &mut Builder,
        name: &'static str,
        args: &[Operand],
        unwind: Option<BlockId>,
    ) -> Operand {
        let found =
            *self.library.entry(name).or_insert_with(|| self.program.library_function(name, &[]));
        let Some(id) = found.filter(|&id| self.program.functions[id].params.len() == args.len())
        else {
            let prelude = Span { start: 1, end: 1 };
            self.program.report(Diagnostic::error(
                Code::UnknownName,
                prelude,
                format!("the prelude lacks `{name}`, which the compiler calls"),
            ));
            return Operand::Zero(Ty::ADDRESS);
        };
        let function = &self.program.functions[id];
        let args = args
            .iter()
            .zip(&function.params)
            .map(|(&arg, param)| builder.convert(arg, param.ty))
            .collect();
        let result = function.result;
        builder.call(Callee::Function(self.instance(id)), args, result, unwind)
    }

    /// The address of new heap memory for `count` values.
    pub fn allocate(&mut self, builder: &mut Builder, ty: Ty, count: Operand) -> Operand {
        let stride = self.program.types.stride(ty) as i64;
        let bytes = match count {
            Operand::Int(count, _) => Operand::int(stride * count),
            _ => builder.binary(BinaryOp::Mul, count, Operand::int(stride)),
        };
        let block = self.call_library(builder, "nurl_alloc", &[bytes], None);
        builder.convert(block, self.program.types.pointer_to(ty))
    }

    /// A new heap block with the bits of `count` values.
    pub fn duplicate(
        &mut self,
        builder: &mut Builder,
        data: Operand,
        count: Operand,
        ty: Ty,
    ) -> Operand {
        let copy = self.allocate(builder, ty, count);
        let (index, open) = builder.enter_loop(count);
        let [to, from] =
            [copy, data].map(|block| builder.element(&mut self.program.types, block, index, ty));
        builder.assign(to, Rvalue::Bits(from));
        builder.leave_loop(open);
        copy
    }

    pub fn free(&mut self, builder: &mut Builder, block: Operand) {
        self.call_library(builder, "nurl_free", &[block], None);
    }

    pub fn declare_static(
        &mut self,
        origin: StaticOrigin,
        name: String,
        contents: impl FnOnce(&mut Self) -> Contents,
    ) -> StaticId {
        if let Some(&known) = self.statics.get(&origin) {
            return known;
        }
        let contents = contents(self);
        let id = self.module.statics.push(Static { origin, symbol: name, contents });
        self.statics.insert(origin, id);
        id
    }

    pub fn global(&mut self, id: nurl_sema::GlobalId) -> Place {
        let global = &self.program.globals[id];
        let (ty, initialiser) = global.value().unwrap_or((Ty::VOID, Initialiser::Zero));
        let value = match initialiser {
            Initialiser::Int(value) => Operand::Int(value, ty),
            Initialiser::Float(value) => Operand::Float(value, ty),
            Initialiser::Text(text) => Operand::Text(text),
            Initialiser::Zero | Initialiser::Call(_) => Operand::Zero(ty),
        };
        let name = format!("nu.{}", &self.program.names[global.name().symbol]);
        let id =
            self.declare_static(StaticOrigin::Global(id), name, |_| Contents::Variable(value, ty));
        Place { base: Base::Static(id), path: Default::default(), ty }
    }

    pub fn thread_words(&mut self) -> StaticId {
        self.declare_static(StaticOrigin::ThreadWords, "nu.gen.thread_words".into(), |_| {
            Contents::ZeroedWords(THREAD_WORDS)
        })
    }

    /// Non-zero while a panic unwinds on this thread.
    pub fn panicking(&mut self) -> Place {
        Place { base: Base::Static(self.thread_words()), path: Default::default(), ty: Ty::INT }
    }
}
