//! Arguments for a function that a tool calls. They reach it at run time, as words of the command line, so one build
//! serves any values and no optimiser knows them.

mod text;

use std::ffi::OsString;
use std::fmt::Write;

use nurl_sema::{Function, Program, Ty, TyKind};
use nurl_syntax::ast::Mode;

/// An index into [`Shapes`].
pub type ShapeId = usize;

/// How a value of one type is made.
#[derive(Clone, Debug)]
pub enum Kind {
    Integer {
        least: i128,
        greatest: i128,
    },
    Float {
        is_single: bool,
    },
    /// With the library function that makes it.
    Text(&'static str),
    Sequence(&'static str, ShapeId),
    Bool,
    Struct(Vec<ShapeId>),
    /// An enum, option or result: each tag's name and payloads.
    Cases(Vec<(String, Vec<ShapeId>)>),
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub spelling: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A `b` too.
    Integer(i128),
    Float(f64),
    Text(OsString),
    Sequence(Vec<Value>),
    /// A struct has the tag 0, which is not sent.
    Parts(usize, Vec<Value>),
}

#[derive(Default)]
pub struct Shapes {
    types: Vec<Ty>,
    shapes: Vec<Shape>,
}

/// A function whose arguments can be made.
pub struct Callee {
    pub name: String,
    pub params: Vec<Parameter>,
}

pub struct Parameter {
    pub name: String,
    pub shape: ShapeId,
    pub is_inout: bool,
}

impl std::ops::Index<ShapeId> for Shapes {
    type Output = Shape;

    fn index(&self, id: ShapeId) -> &Shape {
        &self.shapes[id]
    }
}

impl Shapes {
    /// Or why a tool cannot call the function.
    pub fn callee(&mut self, program: &Program, function: &Function) -> Result<Callee, String> {
        if function.prefixes.raw {
            return Err("it is `raw`, so only unsafe code may call it".into());
        }
        let known = self.shapes.len();
        let mut params = Vec::new();
        for param in &function.params {
            let shape = self.add(program, param.ty).map_err(|part| {
                self.types.truncate(known);
                self.shapes.truncate(known);
                format!("no `{}` can be made for it", program.spell(part))
            })?;
            let (name, is_inout) = (program.names[param.name].into(), param.mode == Mode::Inout);
            params.push(Parameter { name, shape, is_inout });
        }
        Ok(Callee { name: function.name.clone(), params })
    }

    /// The error is the part that cannot be made.
    fn add(&mut self, program: &Program, ty: Ty) -> Result<ShapeId, Ty> {
        if let Some(known) = self.types.iter().position(|&known| known == ty) {
            return Ok(known);
        }
        let (id, spelling) = (self.shapes.len(), program.spell(ty));
        self.types.push(ty);
        self.shapes.push(Shape { spelling, kind: Kind::Bool });
        self.shapes[id].kind = nurl_syntax::with_stack(|| self.kind_of(program, ty))?;
        Ok(id)
    }

    fn kind_of(&mut self, program: &Program, ty: Ty) -> Result<Kind, Ty> {
        let mut add_all = |parts: &[Ty]| {
            let parts = parts.iter().filter(|&&part| part != Ty::VOID);
            parts.map(|&part| self.add(program, part)).collect::<Result<Vec<_>, _>>()
        };
        let (types, spelling) = (&program.types, program.spell(ty));
        let library_name = spelling
            .trim_start_matches("( ")
            .split(' ')
            .next()
            .filter(|_| program.is_library_type(ty));
        Ok(match (&types[ty], library_name) {
            (TyKind::Bool, _) => Kind::Bool,
            (&TyKind::Int { bits, signed }, _) => {
                let least = if signed { -1 << (bits - 1) } else { 0 };
                Kind::Integer { least, greatest: least + (1 << bits) - 1 }
            }
            (&TyKind::Float { bits }, _) => Kind::Float { is_single: bits == 32 },
            (TyKind::Text, _) => Kind::Text("_harness_text"),
            (&TyKind::Slice(item), _) => Kind::Sequence("_harness_items", self.add(program, item)?),
            (TyKind::Struct(..), Some("String")) => Kind::Text("_harness_string"),
            (TyKind::Struct(_, items), Some("Vec")) => {
                Kind::Sequence("_harness_vec", self.add(program, items[0])?)
            }
            (TyKind::Struct(_, items), Some("Slice")) => {
                Kind::Sequence("_harness_slice", self.add(program, items[0])?)
            }
            // A handle's fields mean something only to its own functions.
            (TyKind::Struct(..), _) if !program.lifecycle(ty).is_handle => {
                let fields: Vec<_> = types.fields(ty).iter().map(|field| field.ty).collect();
                Kind::Struct(add_all(&fields)?)
            }
            (&TyKind::Option(payload), _) => {
                Kind::Cases(vec![("F".into(), Vec::new()), ("T".into(), add_all(&[payload])?)])
            }
            (&TyKind::Result(ok, error), _) => {
                Kind::Cases(vec![("F".into(), add_all(&[error])?), ("T".into(), add_all(&[ok])?)])
            }
            (TyKind::Enum(_), _) if !types.variants(ty).is_empty() => {
                let alias =
                    spelling.rsplit_once("::").map_or(String::new(), |it| it.0.to_owned() + "::");
                let case = |variant: &nurl_sema::Variant| {
                    Ok((alias.clone() + &program.names[variant.name], add_all(&variant.payloads)?))
                };
                Kind::Cases(types.variants(ty).iter().map(case).collect::<Result<_, _>>()?)
            }
            _ => return Err(ty),
        })
    }

    /// A NURL function for each shape, which makes a value from the next words.
    pub fn makers(&self) -> String {
        let make = |parts: &[ShapeId]| -> String {
            parts.iter().map(|part| format!(" ( _harness_make_{part} )")).collect()
        };
        let mut text = String::new();
        for (id, Shape { spelling, kind }) in self.shapes.iter().enumerate() {
            let body = match kind {
                Kind::Integer { .. } => format!("# {spelling} ( _harness_integer )"),
                Kind::Float { .. } => format!("# {spelling} ( _harness_float )"),
                Kind::Bool => "!= ( _harness_integer ) 0".into(),
                Kind::Text(maker) => format!("( {maker} )"),
                &Kind::Sequence(maker, item) => {
                    let (ty, item) = (&self[item].spelling, make(&[item]));
                    format!("( {maker} [{ty}] \\ → {ty} {{{item} }} )")
                }
                Kind::Struct(fields) => format!("@ {spelling} {{{} }}", make(fields)),
                Kind::Cases(cases) => {
                    let arms = cases.iter().enumerate().map(|(tag, (name, payloads))| {
                        let pattern =
                            if tag + 1 == cases.len() { "_".into() } else { tag.to_string() };
                        format!(" {pattern} → @ {spelling} {{ {name}{} }}", make(payloads))
                    });
                    format!("?? ( _harness_integer ) {{{} }}", arms.collect::<String>())
                }
            };
            let _ = writeln!(text, "@ _harness_make_{id} → {spelling} {{ {body} }}");
        }
        text
    }

    /// The shapes of a value's parts.
    pub fn parts(&self, id: ShapeId, tag: usize) -> &[ShapeId] {
        match &self[id].kind {
            Kind::Struct(fields) => fields,
            Kind::Cases(cases) => &cases[tag].1,
            Kind::Sequence(_, item) => std::slice::from_ref(item),
            _ => &[],
        }
    }

    /// Appends the words from which the shape's maker makes the value.
    pub fn encode(&self, id: ShapeId, value: &Value, words: &mut Vec<OsString>) {
        let (tag, parts) = match value {
            Value::Integer(number) => return words.push((*number as i64).to_string().into()),
            Value::Float(number) => return words.push(format!("{number:e}").into()),
            Value::Text(text) => return words.push(text.clone()),
            Value::Sequence(items) => (items.len(), items),
            Value::Parts(tag, parts) => (*tag, parts),
        };
        if !matches!(self[id].kind, Kind::Struct(_)) {
            words.push(tag.to_string().into());
        }
        for (part, &shape) in parts.iter().zip(self.parts(id, tag).iter().cycle()) {
            self.encode(shape, part, words);
        }
    }
}

impl Callee {
    /// Statements that bind the first `count` arguments as `_0` and on, and the call of the function with those.
    pub fn call(&self, shapes: &Shapes, count: usize) -> (String, String) {
        let (mut bindings, mut call) = (String::new(), format!("( {}", self.name));
        for (at, Parameter { shape, is_inout, .. }) in self.params[..count].iter().enumerate() {
            let (mutable, ty) = (if *is_inout { "~ " } else { "" }, &shapes[*shape].spelling);
            let _ = writeln!(bindings, ": {mutable}{ty} _{at} ( _harness_make_{shape} )");
            let _ = write!(call, " _{at}");
        }
        (bindings, call + " )")
    }

    /// Statements that show what the call left in its `inout` arguments.
    pub fn show_changes(&self, count: usize) -> String {
        let changed = self.params[..count].iter().enumerate().filter(|(_, param)| param.is_inout);
        changed.map(|(at, _)| format!("( _harness_show _{at} )\n")).collect()
    }
}
