//! Writes well-typed safe programs with no regard for ownership. The compiler is to refuse the unsound ones.

use fastrand::Rng;

use crate::templates::{EXPRESSIONS, STATEMENTS, TYPES};

type Type = &'static str;

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    mutable: bool,
}

struct Function {
    name: String,
    /// Each with its mode.
    params: Vec<(&'static str, Type)>,
    result: Type,
}

pub struct Generator {
    random: Rng,
    /// A few types, so that a program's values meet one another.
    types: Vec<Type>,
    functions: Vec<Function>,
    variables: Vec<Variable>,
    result: Type,
    /// Defers cannot return, and closures cannot defer.
    may_return: bool,
    may_defer: bool,
    recovers: bool,
    names: usize,
    /// The templates still to be used, which bounds the program's size.
    fuel: usize,
}

/// The program's entry is `run`. Unless it `recovers`, the compiler leaves its unwinding code out.
pub fn program(seed: u64, recovers: bool) -> String {
    let mut random = Rng::with_seed(seed);
    let mut types: Vec<_> = (0..3).map(|_| TYPES[random.usize(..TYPES.len())].0).collect();
    types.extend(["String", TYPES[random.usize(..7)].0]);
    let (functions, variables) = Default::default();
    let mut generator = Generator {
        random,
        types,
        functions,
        variables,
        result: "v",
        may_return: true,
        may_defer: true,
        recovers,
        names: 0,
        fuel: 0,
    };
    let mut text = "$ `support.nu`\n".to_owned();
    for index in 0..generator.random.usize(0..3) {
        let params = (0..generator.random.usize(1..3))
            .map(|_| {
                (["", "", "", "sink ", "inout "][generator.random.usize(..5)], generator.any_type())
            })
            .collect();
        let result = if generator.random.u8(..4) == 0 { "v" } else { generator.any_type() };
        text += &generator.function(Function { name: format!("helper{index}"), params, result }, 6);
    }
    text + &generator.function(Function { name: "run".into(), params: Vec::new(), result: "v" }, 14)
}

impl Generator {
    fn any_type(&mut self) -> Type {
        self.types[self.random.usize(..self.types.len())]
    }

    fn bind(&mut self, ty: Type, mutable: bool) -> String {
        self.names += 1;
        let name = format!("x{}", self.names);
        self.variables.push(Variable { name: name.clone(), ty, mutable });
        name
    }

    fn variable(&mut self, ty: &str, mutable: bool) -> Option<String> {
        let fitting: Vec<_> = self
            .variables
            .iter()
            .filter(|variable| variable.ty == ty && (variable.mutable || !mutable))
            .collect();
        self.random.choice(fitting).map(|variable| variable.name.clone())
    }

    fn function(&mut self, function: Function, fuel: usize) -> String {
        (self.result, self.fuel) = (function.result, fuel);
        self.variables.clear();
        let params: Vec<_> = function
            .params
            .iter()
            .map(|&(mode, ty)| format!("{mode}{ty} {}", self.bind(ty, mode == "inout ")))
            .collect();
        let mut bindings: String =
            (0..if params.is_empty() { 3 } else { 1 }).map(|_| self.binding()).collect();
        bindings.pop();
        let text = format!(
            "\n@ {} {} → {} {{\n{bindings}\n{}\n}}\n",
            function.name,
            params.join(" "),
            function.result,
            self.body(function.result, 4)
        );
        self.functions.push(function);
        text
    }

    /// Statements, a look at some of what they leave, and a value unless the type is `v`.
    fn body(&mut self, ty: &str, most: usize) -> String {
        let outer = self.variables.len();
        let mut text: String = (0..self.random.usize(1..=most)).map(|_| self.statement()).collect();
        for variable in &self.variables {
            if self.random.u8(..8) < most as u8 {
                text += &format!("( see {} )\n", variable.name);
            }
        }
        text += &if ty == "v" { String::new() } else { self.expression(ty) };
        self.variables.truncate(outer);
        text
    }

    fn binding(&mut self) -> String {
        let (ty, mutable) = (self.any_type(), self.random.bool());
        let value = self.expression(ty);
        format!(": {}{ty} {} {value}\n", if mutable { "~ " } else { "" }, self.bind(ty, mutable))
    }

    fn statement(&mut self) -> String {
        for _ in 0..20 {
            let made = match self.random.u8(..10) {
                0..2 => return self.binding(),
                2..4 => self.call(None),
                _ => {
                    let (template, ty) =
                        (STATEMENTS[self.random.usize(..STATEMENTS.len())], self.any_type());
                    self.fill(template, ty)
                }
            };
            if let Some(statement) = made {
                return statement + "\n";
            }
        }
        String::new()
    }

    fn call(&mut self, result: Option<&str>) -> Option<String> {
        let fitting: Vec<_> = self
            .functions
            .iter()
            .filter(|function| result.is_none_or(|ty| function.result == ty))
            .collect();
        let function = self.random.choice(fitting)?;
        let holes: String = function
            .params
            .iter()
            .map(|&(mode, ty)| format!(" «{}{ty}»", if mode == "inout " { "~" } else { "" }))
            .collect();
        self.fill(&format!("( {}{holes} )", function.name), "v")
    }

    fn expression(&mut self, ty: &str) -> String {
        for _ in 0..4 {
            let made = match self.random.u8(..10) {
                0..4 => self.variable(ty, false),
                4 => self.call(Some(ty)),
                roll => {
                    let fitting: Vec<_> = EXPRESSIONS
                        .iter()
                        .filter(|entry| entry.0 == if roll < 7 { "X" } else { ty })
                        .collect();
                    self.random.choice(fitting).and_then(|entry| self.fill(entry.1, ty))
                }
            };
            if let Some(expression) = made {
                return expression;
            }
        }
        known_type(ty).1.into()
    }

    fn allows(&self, template: &str, ty: &str) -> bool {
        let tried = [("\\ «?", "?"), ("\\ «!", "!")]
            .into_iter()
            .find(|(form, _)| template.starts_with(form));
        // Most types that a template needs should be ones that the program has.
        let is_foreign = TYPES.iter().any(|(other, _)| {
            template.contains(&format!("«{other}»"))
                && !self.types.contains(other)
                && !["i", "s"].contains(other)
        });
        self.fuel > 0
            && (!is_foreign || self.names.is_multiple_of(3))
            && (self.may_return || !template.contains("«^»"))
            && (self.may_defer || !template.starts_with(';'))
            && (self.recovers || !template.contains("caught") && !template.contains("fail"))
            && tried.is_none_or(|(_, sigil)| self.may_return && self.result.starts_with(sigil))
            // A bare slice cannot be a type argument.
            && !(template.contains("[X]") && ty.starts_with('['))
    }

    /// `None` if the template does not fit here.
    fn fill(&mut self, template: &str, ty: &str) -> Option<String> {
        if !self.allows(template, ty) {
            return None;
        }
        self.fuel -= 1;
        let (outer, may_return) = (self.variables.len(), self.may_return);
        self.may_return &= !template.starts_with(';');
        let template = template.replace("X", ty);
        let pieces = template.split(['«', '»']).enumerate().map(|(index, piece)| {
            if index % 2 == 0 { Some(piece.to_owned()) } else { self.hole(piece) }
        });
        // A block straight after `??` would open a select, and `?` after a backslash a closure's parameter.
        let text = pieces
            .collect::<Option<String>>()
            .filter(|text| !text.starts_with("?? {") && !text.starts_with("\\ ?"));
        self.variables.truncate(outer);
        self.may_return = may_return;
        text
    }

    fn hole(&mut self, hole: &str) -> Option<String> {
        let (mark, ty) = hole.split_at(1);
        Some(match mark {
            "$" | "~" => self.variable(ty, mark == "~")?,
            "+" | "&" => self.bind(known_type(ty).0, mark == "&"),
            ":" => format!("{{ {} }}", self.body(ty, 1)),
            "." => self.body("v", 2),
            "^" if self.result == "v" => "^ {}".into(),
            "^" => format!("^ {}", self.expression(self.result)),
            "\\" => {
                let outer = (self.result, self.may_return, self.may_defer);
                (self.result, self.may_return, self.may_defer) =
                    (if ty == "v" { "v" } else { known_type(ty).0 }, true, false);
                let body = self.body(ty, 2);
                (self.result, self.may_return, self.may_defer) = outer;
                format!("{{ {body} }}")
            }
            _ => self.expression(hole),
        })
    }
}

fn known_type(ty: &str) -> (Type, &'static str) {
    *TYPES
        .iter()
        .find(|known| known.0 == ty)
        .unwrap_or_else(|| panic!("a template names the unknown type {ty}"))
}
