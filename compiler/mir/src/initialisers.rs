//! The order in which calls initialise globals: as declared, but each after those that its call may use.

use nurl_sema::{FuncId, GlobalId, Initialiser};
use nurl_syntax::{Code, Diagnostic};

use crate::context::Context;
use crate::graph::components;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Global(GlobalId),
    Function(FnId),
}

impl Context<'_, '_> {
    pub fn initialiser_of(&self, global: GlobalId) -> Option<FuncId> {
        match self.program.globals[global].value()? {
            (_, Initialiser::Call(function)) => Some(function),
            _ => None,
        }
    }

    /// Each global that a call initialises, with its function. One that may be used too soon in any order is refused.
    pub fn order_initialisers(&mut self) -> Vec<(GlobalId, FuncId)> {
        let roots = self.program.globals.keys().map(Node::Global);
        let mut order = Vec::new();
        for component in components(roots, |node| self.named_by(node)) {
            let globals = component.members.iter().filter_map(|&node| match node {
                Node::Global(global) => Some((global, self.initialiser_of(global)?)),
                Node::Function(_) => None,
            });
            let first = globals.min();
            order.extend(first);
            if let Some((global, _)) = first.filter(|_| component.is_cyclic) {
                let name = self.program.globals[global].name();
                let message = format!(
                    "the call that makes `{}` may use it, before it has a value",
                    &self.program.names[name.symbol]
                );
                let error = Diagnostic::error(Code::BadInitialiser, name.span, message);
                self.program
                    .report(error.help("make it first, and do the rest at the start of `main`"));
            }
        }
        order
    }

    /// Whatever a call through a pointer may run is named where the pointer is made.
    fn named_by(&mut self, node: Node) -> Vec<Node> {
        let id = match node {
            Node::Function(id) => id,
            Node::Global(global) => {
                let function = self.initialiser_of(global).map(|function| self.instance(function));
                return Vec::from_iter(function.map(Node::Function));
            }
        };
        let (statics, mut named) = (&self.module.statics, Vec::new());
        self.module.functions[id].for_each_input(|operand| match operand {
            Operand::Static(id) => match statics[id].origin {
                StaticOrigin::Global(global) => named.push(Node::Global(global)),
                _ => named.extend(statics[id].referenced_functions().map(Node::Function)),
            },
            _ => named.extend(operand.function().map(Node::Function)),
        });
        named
    }
}
