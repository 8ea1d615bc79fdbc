//! MIR as text, for `nurlc --emit=mir`.

use std::fmt::Write;

use nurl_sema::Program;

use crate::ir::*;

pub fn print(module: &Module, program: &Program) -> String {
    let mut text = String::new();
    for function in module
        .live_functions
        .iter()
        .map(|&id| &module.functions[id])
        .filter(|function| !function.is_foreign())
    {
        // Writing to a `String` cannot fail.
        let _ = Printer { module, program, function }.function(&mut text);
    }
    text
}

struct Printer<'a> {
    module: &'a Module,
    program: &'a Program<'a>,
    function: &'a Function,
}

impl Printer<'_> {
    fn function(&self, text: &mut String) -> std::fmt::Result {
        let typed = |&local: &Local| {
            format!("{}: {}", self.local(local), self.program.spell(self.function.ty(local)))
        };
        let params: Vec<_> = self.function.params.iter().map(typed).collect();
        let results: Vec<_> =
            [self.function.result].iter().chain(&self.function.result_flag).map(typed).collect();
        writeln!(text, "{}({}) → {}", self.function.symbol, params.join(", "), results.join(", "))?;
        for (id, block) in self.function.blocks.iter() {
            writeln!(text, "  {id}:")?;
            for statement in &block.statements {
                writeln!(text, "    {}", self.statement(&statement.kind))?;
            }
            writeln!(text, "    {}", self.terminator(&block.terminator))?;
        }
        writeln!(text)
    }

    fn local(&self, local: Local) -> String {
        match self.function.locals[local].role {
            Role::Variable(variable) => format!("{}{local}", &self.program.names[variable.name]),
            Role::Flag => format!("flag{local}"),
            _ => local.to_string(),
        }
    }

    fn operand(&self, operand: &Operand) -> String {
        match *operand {
            Operand::Local(local) => self.local(local),
            Operand::Int(value, _) => value.to_string(),
            Operand::Float(value, _) => format!("{value:?}"),
            Operand::Text(text) => format!("{:?}", &self.program.names[text]),
            Operand::Zero(_) => "zero".into(),
            Operand::Function(id) => self.module.functions[id].symbol.clone(),
            Operand::Static(id) => self.module.statics[id].symbol.clone(),
        }
    }

    fn list(&self, operands: &[Operand]) -> String {
        operands.iter().map(|operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    fn step(step: &Projection) -> String {
        match step {
            Projection::Field(index, _) => format!(".{index}"),
            Projection::Payload(slot, _) => format!(".slot{slot}"),
            Projection::Unbox(_) | Projection::Deref(_) => ".*".into(),
        }
    }

    fn place(&self, place: &Place) -> String {
        let base = match place.base {
            Base::Local(local) => self.local(local),
            Base::Static(id) => self.operand(&Operand::Static(id)),
        };
        place.path.iter().fold(base, |text, step| text + &Self::step(step))
    }

    fn rvalue(&self, value: &Rvalue) -> String {
        match value {
            Rvalue::Use(operand) => self.operand(operand),
            Rvalue::Read(place) | Rvalue::Bits(place) => self.place(place),
            Rvalue::Take(place, _) => format!("take {}", self.place(place)),
            Rvalue::Address(place) => format!("&{}", self.place(place)),
            Rvalue::Aggregate(parts) => {
                let parts: Vec<_> = parts
                    .iter()
                    .map(|(step, operand)| {
                        format!("{} = {}", Self::step(step), self.operand(operand))
                    })
                    .collect();
                format!("{{{}}}", parts.join(", "))
            }
            Rvalue::Binary(op, left, right) => {
                format!("{} {} {}", self.operand(left), op.spelling(), self.operand(right))
            }
            Rvalue::Not(operand) => format!("not {}", self.operand(operand)),
            Rvalue::Convert(operand) => format!("convert {}", self.operand(operand)),
            Rvalue::Offset(pointer, index) => {
                format!("&{}[{}]", self.operand(pointer), self.operand(index))
            }
            Rvalue::Machine(op, operands) => format!("{op:?}({})", self.list(operands)),
        }
    }

    fn statement(&self, statement: &StatementKind) -> String {
        match statement {
            StatementKind::Assign(to, value) => {
                format!("{} = {}", self.place(to), self.rvalue(value))
            }
            StatementKind::Call(call) => {
                let callee = match call.callee {
                    Callee::Function(id) => Operand::Function(id),
                    Callee::Pointer(code) | Callee::Closure { code, .. } => code,
                };
                let results: Vec<_> =
                    [call.result].into_iter().chain(call.result_flag).map(Operand::Local).collect();
                format!(
                    "{} = {}({})",
                    self.list(&results),
                    self.operand(&callee),
                    self.list(&call.args)
                )
            }
            &StatementKind::Live(local) => format!("live {}", self.local(local)),
            &StatementKind::Dead(local) => format!("dead {}", self.local(local)),
            StatementKind::Count(_, counter) => format!("count {counter}"),
            other => format!("{other:?}"),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        match terminator {
            Terminator::Goto(next) => format!("goto {next}"),
            Terminator::Branch { condition, then, otherwise } => {
                format!("if {} then {then} else {otherwise}", self.operand(condition))
            }
            Terminator::Switch { value, cases, otherwise } => {
                let cases: String =
                    cases.iter().map(|(value, next)| format!("{value} → {next}, ")).collect();
                format!("switch {} {{{cases}_ → {otherwise}}}", self.operand(value))
            }
            other => format!("{other:?}").to_lowercase(),
        }
    }
}
