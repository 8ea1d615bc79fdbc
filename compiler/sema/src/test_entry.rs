//! The function that stands in for `main` in a test build: it runs the one test that the environment picks.

use std::path::PathBuf;

use nurl_syntax::{Code, Diagnostic, Span, sym};

use crate::typed::{Arm, Body, Callee, ExprId, ExprKind, Var};
use crate::{FuncId, Function, FunctionKind, Program, Ty, TyKind};

pub(crate) const MODULE: &str = "stdlib/core/test_entry.nu";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestFunction {
    /// Canonical.
    pub file: PathBuf,
    pub name: String,
}

impl Program<'_> {
    pub(crate) fn add_test_entry(&mut self) {
        if self.options.tests.is_empty() || self.has_errors() {
            return;
        }
        let Some(entry) = self.test_entry() else {
            let error = "a test function has gone from this program since it was listed";
            return self.report(Diagnostic::error(Code::BadMain, self.root_span(), error));
        };
        self.instances.roots.push(entry);
        self.instances.main = Some(entry);
    }

    fn test_entry(&mut self) -> Option<FuncId> {
        let chosen = self.library_function("__test_chosen", &[])?;
        // With its place in the library, it is no line of the program's and no frame of note.
        let span = self.functions[chosen].span;
        let mut entry = Entry { body: Body::default(), program: self, span };
        let scrutinee = entry.call(chosen, Vec::new());
        let mut arms = Vec::new();
        for (number, test) in (0..).zip(entry.program.options.tests.clone()) {
            let status = entry.status_of(&test)?;
            arms.push(entry.arm(vec![number], status));
        }
        let unknown = entry.call_library("__test_unknown", &[], Vec::new())?;
        arms.push(entry.arm(Vec::new(), unknown));
        let mut body = entry.body;
        body.root = Some(body.add(
            ExprKind::Match { scrutinee, arms: arms.into(), exhaustive: true },
            Ty::INT,
            span,
        ));
        let mut function =
            Function::new("__test_entry".into(), span, FunctionKind::Source, Vec::new(), Ty::INT);
        function.body = Some(body.into());
        Some(self.functions.push(function))
    }
}

struct Entry<'a, 'p> {
    program: &'a mut Program<'p>,
    body: Body,
    span: Span,
}

impl Entry<'_, '_> {
    /// Calls the test, and gives the exit status that its result means.
    fn status_of(&mut self, test: &TestFunction) -> Option<ExprId> {
        let (file, _) = self.program.sources.iter().find(|(_, file)| file.path == test.file)?;
        let declaration = self.program.function_in(file, &test.name)?;
        let id = self.program.instantiate(declaration, &[], Span::NONE).ok()?;
        let (ty, result) = (self.program.functions[id].result, self.call(id, Vec::new()));
        let passed = self.body.add(ExprKind::Const(0), Ty::INT, self.span);
        let kind = match self.program.types[ty] {
            TyKind::Bool => return self.call_library("__test_held", &[], vec![result]),
            TyKind::Int { .. } => return self.call_library("__test_status", &[ty], vec![result]),
            TyKind::Option(_) | TyKind::Result(..) => {
                let arms = vec![self.arm(vec![1], passed), self.failing_arm(ty)?];
                ExprKind::Match { scrutinee: result, arms: arms.into(), exhaustive: true }
            }
            _ => ExprKind::Block([result, passed].into()),
        };
        Some(self.body.add(kind, Ty::INT, self.span))
    }

    /// It shows the error where the program imports `std/testing`, which knows how.
    fn failing_arm(&mut self, result: Ty) -> Option<Arm> {
        if let TyKind::Result(_, error) = self.program.types[result]
            && error != Ty::VOID
            && let Some(report) = self.program.library_function("__test_error", &[error])
        {
            let var = self.body.vars.push(Var::new(sym::EMPTY, error, self.span, false));
            let payload = self.body.add(ExprKind::Var(var), error, self.span);
            let status = self.call(report, vec![payload]);
            return Some(Arm { bindings: vec![(0, var)], ..self.arm(vec![0], status) });
        }
        let failed = self.body.add(ExprKind::Const(0), Ty::BOOL, self.span);
        let status = self.call_library("__test_held", &[], vec![failed])?;
        Some(self.arm(vec![0], status))
    }

    fn arm(&self, values: Vec<i64>, body: ExprId) -> Arm {
        Arm::plain(values, body, self.span)
    }

    fn call(&mut self, id: FuncId, args: Vec<ExprId>) -> ExprId {
        let (callee, args) = (Callee::Function(id), args.into_iter().enumerate().collect());
        self.body.add(ExprKind::Call { callee, args }, self.program.functions[id].result, self.span)
    }

    fn call_library(&mut self, name: &str, types: &[Ty], args: Vec<ExprId>) -> Option<ExprId> {
        let id = self.program.library_function(name, types)?;
        Some(self.call(id, args))
    }
}
