//! Constants and statics.

use nurl_mir::{Contents, Operand, StaticId, StaticOrigin};
use nurl_sema::Ty;

use super::{Unit, names, string_literal};

impl Unit<'_> {
    pub fn integer(&self, value: i64, ty: Ty) -> String {
        match (ty.wrap(value), ty) {
            (i64::MIN, Ty::INT) => format!("(-{}L - 1)", i64::MAX),
            (value, Ty::INT) => format!("{value}L"),
            (value, Ty::U64) => format!("{}UL", value as u64),
            (value, Ty::U32) => format!("{value}U"),
            (value, _) if self.program.types.is_address(ty) => {
                format!("(address){}UL", value as u64)
            }
            (value, _) => value.to_string(),
        }
    }

    pub fn zero(&mut self, ty: Ty) -> String {
        match ty {
            _ if ty.is_float() => float(0.0, ty),
            _ if self.program.types.is_scalar(ty) => self.integer(0, ty),
            _ => format!("({}){{}}", self.c_type(ty)),
        }
    }

    /// What a variable that starts as zero is initialised with.
    pub fn zero_initialiser(&self, ty: Ty) -> &'static str {
        if self.program.types.is_scalar(ty) { "0" } else { "{}" }
    }

    /// Of any operand but a local.
    pub fn constant(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Int(value, ty) => self.integer(value, ty),
            Operand::Float(value, ty) => float(value, ty),
            Operand::Text(text) => {
                format!("(address){}", string_literal(self.program.names[text].as_bytes()))
            }
            Operand::Function(id) => format!("(address){}", self.function_name(id)),
            Operand::Static(id) => format!("(address)&{}", self.static_name(id)),
            Operand::Zero(ty) => self.zero(ty),
            Operand::Local(local) => local.to_string(),
        }
    }

    /// One that this part does not define is declared here, on first mention.
    pub fn static_name(&mut self, id: StaticId) -> String {
        if let Some(name) = &self.statics[id] {
            return name.clone();
        }
        let (name, declaration) = self.shared_static(id);
        put!(self.declarations, "{declaration};");
        self.statics[id].insert(name).clone()
    }

    fn shared_static(&mut self, id: StaticId) -> (String, String) {
        let symbol = &self.module.statics[id].symbol;
        let name = names::variant(symbol, "shared");
        let declaration = format!(
            "extern {} __asm__(\"{}.shared\") __attribute__((visibility(\"hidden\"))){}",
            self.static_declarator(id, &name),
            names::symbol(symbol),
            self.thread_model(id)
        );
        (name, declaration)
    }

    fn thread_model(&self, id: StaticId) -> &'static str {
        match self.module.statics[id].origin {
            // A library that is loaded late may find no room for that model.
            StaticOrigin::ThreadWords if self.module.library.is_none() => {
                " __attribute__((tls_model(\"initial-exec\")))"
            }
            _ => "",
        }
    }

    fn static_declarator(&mut self, id: StaticId, name: &str) -> String {
        let definition = &self.module.statics[id];
        match &definition.contents {
            &Contents::Variable(_, ty) if self.is_empty(ty) => format!("u8 {name}"),
            &Contents::Variable(_, ty) => format!("{} {name}", self.shown_type(ty)),
            Contents::ZeroedWords(count) if definition.origin == StaticOrigin::ThreadWords => {
                format!("__thread u64 {name}[{count}]")
            }
            Contents::ZeroedWords(count) => format!("u64 {name}[{}]", count.max(&1)),
            Contents::Table(entries) => format!("const address {name}[{}]", entries.len()),
            Contents::Bytes(bytes) => format!("const char {name}[{}]", bytes.len() + 1),
        }
    }

    pub fn define_static(&mut self, id: StaticId) {
        let definition = &self.module.statics[id];
        let name = match definition.origin {
            StaticOrigin::Global(global) => {
                let name = &self.program.names[self.program.globals[global].name().symbol];
                names::unique_identifier(name, &definition.symbol)
            }
            _ => names::identifier(&definition.symbol),
        };
        let value = match &definition.contents {
            &Contents::Variable(_, ty) if self.is_empty(ty) => "0".into(),
            &Contents::Variable(Operand::Zero(_), ty) => self.zero_initialiser(ty).into(),
            &Contents::Variable(value, _) => self.constant(value),
            Contents::ZeroedWords(_) => "{}".into(),
            Contents::Table(entries) => {
                let entries: Vec<_> = entries.iter().map(|&entry| self.constant(entry)).collect();
                format!("{{{}}}", entries.join(", "))
            }
            Contents::Bytes(bytes) => string_literal(bytes),
        };
        let (declarator, symbol, model) = (
            self.static_declarator(id, &name),
            names::symbol(&definition.symbol),
            self.thread_model(id),
        );
        put!(
            self.variables,
            "static {declarator} __asm__(\"{symbol}\") __attribute__((aligned(8))){model} = {value};"
        );
        if self.partition.is_shared_static[id] {
            let (_, declaration) = self.shared_static(id);
            put!(self.variables, "{declaration} __attribute__((alias(\"{symbol}\")));");
        }
        self.statics[id] = Some(name);
    }
}

/// Rust prints the shortest digits that read back as the same number.
fn float(value: f64, ty: Ty) -> String {
    let (rounded, suffix) =
        if ty == Ty::F32 { (f64::from(value as f32), "f") } else { (value, "") };
    let sign = if rounded.is_sign_negative() { "-" } else { "" };
    match rounded {
        _ if rounded.is_nan() => format!("{sign}__builtin_nan{suffix}(\"\")"),
        _ if rounded.is_infinite() => format!("{sign}__builtin_inf{suffix}()"),
        _ => format!("{rounded:e}{suffix}"),
    }
}
