//! Writes well-typed programs from a vocabulary of templates. Between `«` and `»` stands a hole:
//!
//! | Hole | Filled with |
//! |---|---|
//! | `«T»` | an expression of the type |
//! | `«$T»`, `«~T»` | a variable of it; a mutable one |
//! | `«+T»`, `«&T»` | a new name for the rest of the template; a mutable one |
//! | `«:T»` | a block that gives it |
//! | `«\T»` | a closure's body that gives it |
//! | `«#T»` | a literal that fits it |
//! | `«.»` | some statements |
//! | `«^»` | a return |
//!
//! `X` stands for one type throughout a template.

use fastrand::Rng;

type Type<'v> = &'v str;

/// What one program is made of.
#[derive(Default)]
pub struct Vocabulary {
    /// What comes before its functions.
    pub declarations: String,
    /// C that defines its foreign functions.
    pub foreign: String,
    /// Each with an expression that needs no variable.
    pub types: Vec<(String, String)>,
    /// A few of them, so that the program's values meet one another.
    pub chosen: Vec<String>,
    /// Each with the type that it gives.
    pub expressions: Vec<(String, String)>,
    pub statements: Vec<String>,
    /// What may stand before a function.
    pub prefixes: &'static [&'static str],
    pub most_params: usize,
    /// How many templates the entry may use, which bounds the program's size.
    pub fuel: usize,
    /// How deep templates nest, so that the first statement does not use all the fuel.
    pub most_depth: usize,
    /// Whether to avoid the templates that need other types.
    pub keeps_to_chosen: bool,
}

#[derive(Clone)]
struct Variable<'v> {
    name: String,
    ty: Type<'v>,
    mutable: bool,
}

struct Function<'v> {
    name: String,
    /// Each with its mode.
    params: Vec<(&'static str, Type<'v>)>,
    result: Type<'v>,
}

struct Generator<'v> {
    random: Rng,
    vocabulary: &'v Vocabulary,
    functions: Vec<Function<'v>>,
    variables: Vec<Variable<'v>>,
    result: Type<'v>,
    /// Defers cannot return, and closures cannot defer.
    may_return: bool,
    may_defer: bool,
    recovers: bool,
    names: usize,
    depth: usize,
    /// The templates still to be used.
    fuel: usize,
}

/// The program's entry is `run`. Unless it `recovers`, it does not panic, and the compiler leaves its unwinding code out.
pub fn program(vocabulary: &Vocabulary, random: Rng, recovers: bool) -> String {
    let (functions, variables) = Default::default();
    let mut generator = Generator {
        random,
        vocabulary,
        functions,
        variables,
        result: "v",
        may_return: true,
        may_defer: true,
        recovers,
        names: 0,
        depth: 0,
        fuel: 0,
    };
    let mut text = String::from(if recovers { "$ `recovering.nu`\n" } else { "" });
    text += &vocabulary.declarations;
    for index in 0..generator.random.usize(0..3) {
        let params = (0..generator.random.usize(1..=vocabulary.most_params))
            .map(|_| {
                (["", "", "", "sink ", "inout "][generator.random.usize(..5)], generator.any_type())
            })
            .collect();
        let result = if generator.random.u8(..4) == 0 { "v" } else { generator.any_type() };
        let helper = Function { name: format!("helper{index}"), params, result };
        text += &generator.function(helper, vocabulary.fuel / 2 - 1);
    }
    let entry = Function { name: "run".into(), params: Vec::new(), result: "v" };
    text + &generator.function(entry, vocabulary.fuel)
}

impl<'v> Generator<'v> {
    fn any_type(&mut self) -> Type<'v> {
        self.random.choice(&self.vocabulary.chosen).unwrap()
    }

    /// The type as the vocabulary has it, and its simplest expression.
    fn known_type(&self, ty: &str) -> &'v (String, String) {
        let found = self.vocabulary.types.iter().find(|known| known.0 == ty);
        found.unwrap_or_else(|| panic!("a template names the unknown type {ty}"))
    }

    fn bind(&mut self, ty: Type<'v>, mutable: bool) -> String {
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

    fn function(&mut self, function: Function<'v>, fuel: usize) -> String {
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
            "\n{}@ {} {} → {} {{\n{bindings}\n{}\n}}\n",
            self.random.choice(self.vocabulary.prefixes).unwrap(),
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
                        (self.random.choice(&self.vocabulary.statements).unwrap(), self.any_type());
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
                    let fitting: Vec<_> = self
                        .vocabulary
                        .expressions
                        .iter()
                        .filter(|entry| entry.0 == if roll < 7 { "X" } else { ty })
                        .collect();
                    self.random.choice(fitting).and_then(|entry| self.fill(&entry.1, ty))
                }
            };
            if let Some(expression) = made {
                return expression;
            }
        }
        self.known_type(ty).1.clone()
    }

    fn allows(&self, template: &str, ty: &str) -> bool {
        let tried = [("\\ «?", "?"), ("\\ «!", "!")]
            .into_iter()
            .find(|(form, _)| template.starts_with(form));
        // Most types that a template needs should be ones that the program has.
        let Vocabulary { types, chosen, keeps_to_chosen, .. } = self.vocabulary;
        let is_foreign = *keeps_to_chosen
            && types.iter().any(|(other, _)| {
                template.contains(&format!("«{other}»"))
                    && !chosen.contains(other)
                    && !["i", "s"].contains(&&**other)
            });
        self.fuel > 0
            && self.depth < self.vocabulary.most_depth
            && (!is_foreign || self.names.is_multiple_of(3))
            && (self.may_return || !template.contains("«^»"))
            && (self.may_defer || !template.starts_with(';'))
            && (self.recovers || !["caught", "fail", "risky"].iter().any(|it| template.contains(it)))
            && tried.is_none_or(|(_, sigil)| self.may_return && self.result.starts_with(sigil))
            // A bare slice cannot be a type argument.
            && !(template.contains("[X]") && ty.starts_with('['))
    }

    /// `None` if the template does not fit here.
    fn fill(&mut self, template: &str, ty: &str) -> Option<String> {
        if !self.allows(template, ty) {
            return None;
        }
        (self.fuel, self.depth) = (self.fuel - 1, self.depth + 1);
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
        (self.may_return, self.depth) = (may_return, self.depth - 1);
        text
    }

    fn hole(&mut self, hole: &str) -> Option<String> {
        let (mark, ty) = hole.split_at(1);
        Some(match mark {
            "$" | "~" => self.variable(ty, mark == "~")?,
            "+" | "&" => self.bind(&self.known_type(ty).0, mark == "&"),
            ":" => format!("{{ {} }}", self.body(ty, 1)),
            "#" => crate::numbers::literal(&mut self.random, ty),
            "." => self.body("v", 2),
            "^" if self.result == "v" => "^ {}".into(),
            "^" => format!("^ {}", self.expression(self.result)),
            "\\" => {
                let outer = (self.result, self.may_return, self.may_defer);
                (self.result, self.may_return, self.may_defer) =
                    (if ty == "v" { "v" } else { &self.known_type(ty).0 }, true, false);
                let body = self.body(ty, 2);
                (self.result, self.may_return, self.may_defer) = outer;
                format!("{{ {body} }}")
            }
            _ => self.expression(hole),
        })
    }
}
