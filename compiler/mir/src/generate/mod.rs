//! The functions and tables that the compiler writes itself.

mod entry;
mod environments;
mod exports;
mod glue;
mod simd;

use nurl_sema::{FuncId, Hook, Ty, VtableId};

pub(crate) use entry::entry;
pub(crate) use exports::exports;
pub(crate) use glue::glue;
pub(crate) use simd::add_simd_copies;

use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;

/// The entries of a trait object's table that come before its methods.
pub(crate) const VTABLE_HEADER: [Hook; 3] = [Hook::Drop, Hook::Trace, Hook::SendCheck];
const ENVIRONMENT_TABLE: [Hook; 4] = [Hook::Drop, Hook::Trace, Hook::SendCheck, Hook::Clone];

impl Context<'_, '_> {
    /// Calls a NURL function, and takes its result as it comes.
    fn call_instance(
        &mut self,
        builder: &mut Builder,
        function: FuncId,
        args: &[Operand],
    ) -> Operand {
        self.lower(function);
        let id = self.instance(function);
        let callee = &self.module.functions[id];
        let args = args
            .iter()
            .zip(&callee.params)
            .map(|(&arg, &param)| builder.convert(arg, callee.ty(param)))
            .collect();
        let (result, result_flag) = (
            builder.temp(callee.ty(callee.result)),
            callee.result_flag.map(|_| builder.temp(Ty::BYTE)),
        );
        builder.emit(StatementKind::Call(Box::new(Call {
            callee: Callee::Function(id),
            args,
            result,
            result_flag,
            unwind: None,
        })));
        Operand::Local(result)
    }

    fn call_runtime(
        &mut self,
        builder: &mut Builder,
        symbol: &'static str,
        args: &[Operand],
        result: Ty,
    ) -> Operand {
        let (origin, linkage) =
            (Origin::Runtime(symbol), Linkage::Foreign { library: None, variadic: false });
        let mut function = Function {
            linkage,
            ..Function::declared(origin, symbol.into(), nurl_syntax::Span::NONE, result)
        };
        function.params =
            args.iter().map(|&arg| function.add_local(builder.ty(arg), Role::Hidden)).collect();
        let id = self.function(origin);
        self.module.functions[id] = function;
        builder.call(Callee::Function(id), args.into(), result, None)
    }

    fn table_name(&self, id: VtableId) -> String {
        let table = &self.program.vtables[id];
        format!("{} as {}", self.program.spell(table.boxed), self.program.spell(table.object))
    }

    pub fn vtable(&mut self, id: VtableId) -> StaticId {
        let thunks = self.program.vtables[id].thunks.clone();
        self.declare_static(
            StaticOrigin::Vtable(id),
            format!("nu.gen.table[{}]", self.table_name(id)),
            |context| {
                let origins = VTABLE_HEADER
                    .map(|hook| Origin::Glue(Glue::Object(hook, id)))
                    .into_iter()
                    .chain(thunks.into_iter().map(Origin::Instance));
                Contents::Table(
                    origins.map(|origin| Operand::Function(context.function(origin))).collect(),
                )
            },
        )
    }

    pub fn environment_table(&mut self, closure: FuncId) -> StaticId {
        let name = format!("nu.gen.table[{}]", self.program.functions[closure].name);
        self.declare_static(StaticOrigin::EnvironmentTable(closure), name, |context| {
            Contents::Table(
                ENVIRONMENT_TABLE
                    .map(|hook| {
                        Operand::Function(
                            context.function(Origin::Glue(Glue::Environment(hook, closure))),
                        )
                    })
                    .into(),
            )
        })
    }
}
