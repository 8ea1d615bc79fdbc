//! Declarations of functions, and calls. The C compiler knows the platform's calling convention.

use nurl_mir::*;
use nurl_sema::{FunctionKind, Ty};

use super::function::Printer;
use super::{Unit, names};

const X86_V3: &str = "avx2,bmi,bmi2,f16c,fma,lzcnt,movbe,popcnt";
const X86_V4: &str = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl";

/// Functions of the C library that a compiler may expand in place, with their result and parameters: `p` is an address.
const BUILT_IN: [(&str, &str); 10] = [
    ("memcpy", "pppi"),
    ("memmove", "pppi"),
    ("memset", "ppni"),
    ("memcmp", "nppi"),
    ("strlen", "ip"),
    ("sqrt", "ff"),
    ("fabs", "ff"),
    ("floor", "ff"),
    ("ceil", "ff"),
    ("trunc", "ff"),
];

impl Unit<'_> {
    /// Closures, method tables and hooks are called through pointers, whose types must match theirs exactly.
    pub fn shows_parameters(&self, function: &Function) -> bool {
        matches!(function.origin, Origin::Instance(id) if matches!(self.program.functions[id].kind, FunctionKind::Source))
    }

    pub fn local_type(&mut self, function: &Function, local: Local, is_shown: bool) -> String {
        match function.locals[local].role {
            Role::Variable(variable) if is_shown && variable.indirect => {
                self.shown_pointer_to(variable.ty)
            }
            Role::Variable(_) if is_shown => self.shown_type(function.ty(local)),
            _ => self.c_type(function.ty(local)),
        }
    }

    /// `RESULT name(PARAMETERS)`. The flag beside a result is written through a last parameter.
    pub fn declarator(
        &mut self,
        function: &Function,
        name: &str,
        mut name_parameter: impl FnMut(Local) -> String,
    ) -> String {
        let (mut params, is_shown) = (Vec::new(), self.shows_parameters(function));
        for &param in &function.params {
            if !self.is_empty(function.ty(param)) {
                params.push(self.local_type(function, param, is_shown) + &name_parameter(param));
            }
        }
        params.extend(function.result_flag.map(|_| "u8 *$owned".into()));
        if let Linkage::Foreign { variadic: true, .. } = function.linkage {
            // C wants a parameter before `...`. A declaration with none leaves them all open.
            params.push(if params.is_empty() { "" } else { "..." }.into());
        }
        format!("{} {name}({})", self.c_type(function.ty(function.result)), listed(&params))
    }

    fn prototype(&mut self, function: &Function, name: &str, symbol: &str) -> String {
        let returns =
            |block: &Block| matches!(block.terminator, Terminator::Return | Terminator::Resume);
        let Attributes { cold, never_returns, .. } = function.attributes;
        let mut text = self.declarator(function, name, |_| String::new());
        text += &format!(" __asm__(\"{symbol}\")");
        if cold {
            text += " __attribute__((cold))";
        }
        if never_returns && !function.blocks.values().any(returns) {
            text += " __attribute__((noreturn))";
        }
        text
    }

    /// For a function that this part defines. One that nothing here names is kept all the same.
    pub fn declare_own(&mut self, id: FnId, is_named: bool) {
        let function = &self.module.functions[id];
        let name = match function.linkage {
            Linkage::Exported if function.is_generated() => {
                names::identifier(&own_symbol(function))
            }
            Linkage::Exported => names::variant(&function.name, "exported"),
            _ if function.is_generated() => names::identifier(&function.symbol),
            _ => names::function_identifier(&function.name, &function.symbol),
        };
        let stays_apart = self.partition.inlining[id] == Inlining::Never;
        // gcc finds out too late which closure is called, unless this is inlined first. The plan has no cycle.
        let is_closure = |&param: &Local| self.program.types.is_closure(function.ty(param));
        let reveals_closure = self.partition.inlining[id] == Inlining::Allowed
            && self.shows_parameters(function)
            && function.params.iter().any(is_closure);
        let attributes = [
            (reveals_closure, "always_inline".into()),
            (!is_named, "used".into()),
            (stays_apart, "noinline".into()),
            (function.linkage == Linkage::Constructor, "constructor".into()),
            (function.attributes.features == Simd::V3, format!("target(\"{X86_V3}\")")),
            (function.attributes.features == Simd::V4, format!("target(\"{X86_V3},{X86_V4}\")")),
        ];
        let attributes: String = (attributes.iter().filter(|attribute| attribute.0))
            .map(|(_, attribute): &(_, String)| format!(" __attribute__(({attribute}))"))
            .collect();
        // gcc inlines much less than LLVM does, unless it is asked to.
        let hint = if self.options.optimised && !stays_apart { "inline " } else { "" };
        let prototype = self.prototype(function, &name, &own_symbol(function));
        put!(self.declarations, "static {hint}{prototype}{attributes};");
        self.functions[id] = Some(name);
    }

    /// Gives a function the name by which other parts or programs know it, if they do.
    pub fn publish(&mut self, id: FnId) {
        let function = &self.module.functions[id];
        if function.linkage == Linkage::Exported || self.partition.is_shared[id] {
            let ((_, declaration), own) = (self.outer_function(function), own_symbol(function));
            put!(self.declarations, "{declaration} __attribute__((alias(\"{own}\")));");
        }
    }

    fn outer_function(&mut self, function: &Function) -> (String, String) {
        let name = names::variant(&function.symbol, "shared");
        let (symbol, visibility) = match function.linkage {
            Linkage::Exported => (function.symbol.clone(), "default"),
            _ => (names::symbol(&function.symbol) + ".shared", "hidden"),
        };
        let prototype = self.prototype(function, &name, &symbol);
        (name, format!("{prototype} __attribute__((visibility(\"{visibility}\")))"))
    }

    /// One that this part does not define is declared here, on first mention.
    pub fn function_name(&mut self, id: FnId) -> String {
        if let Some(name) = &self.functions[id] {
            return name.clone();
        }
        let function = &self.module.functions[id];
        let (name, declaration) = if function.is_foreign() {
            let count = self.foreign_symbols.entry(&function.symbol).or_default();
            *count += 1;
            let name = names::variant(&function.symbol, format_args!("c{count}"));
            let prototype = self.prototype(function, &name, &function.symbol);
            (name, prototype)
        } else {
            self.outer_function(function)
        };
        put!(self.declarations, "{declaration};");
        self.functions[id].insert(name).clone()
    }

    /// A sanitizer has to see the call.
    fn is_built_in(&self, function: &Function) -> bool {
        let letter = |&local: &Local| match function.ty(local) {
            Ty::INT => 'i',
            Ty::I32 => 'n',
            Ty::FLOAT => 'f',
            ty if self.program.types.is_address(ty) => 'p',
            _ => '?',
        };
        let letters = || [&function.result].into_iter().chain(&function.params).map(letter);
        self.options.optimised
            && !self.options.frame_pointers
            && function.is_foreign()
            && BUILT_IN
                .iter()
                .any(|&(name, types)| name == function.symbol && letters().eq(types.chars()))
    }
}

fn own_symbol(function: &Function) -> String {
    match function.linkage {
        Linkage::Exported if function.is_generated() => format!("nu.gen.{}", function.symbol),
        Linkage::Exported => format!("nu.{}.exported", names::symbol(&function.symbol)),
        _ => names::symbol(&function.symbol),
    }
}

fn listed(params: &[String]) -> String {
    if params.is_empty() { "void".into() } else { params.join(", ") }
}

impl Printer<'_, '_> {
    pub fn call(&mut self, call: &Call) {
        let function = self.function;
        let mut passed = call.args.clone();
        passed.retain(|arg| !self.unit.is_empty(arg.ty(function)));
        let callee = match call.callee {
            Callee::Function(id) if self.unit.is_built_in(&self.unit.module.functions[id]) => {
                format!("__builtin_{}", self.unit.module.functions[id].symbol)
            }
            Callee::Function(id) => self.unit.function_name(id),
            Callee::Pointer(code) | Callee::Closure { code, .. } => {
                let mut params: Vec<_> =
                    passed.iter().map(|arg| self.unit.c_type(arg.ty(function))).collect();
                params.extend(call.result_flag.map(|_| "u8 *".into()));
                let result = self.unit.c_type(function.ty(call.result));
                format!("(({result} (*)({})){})", listed(&params), self.operand(code))
            }
        };
        let mut args: Vec<_> = passed.iter().map(|&arg| self.operand(arg)).collect();
        args.extend(call.result_flag.map(|flag| format!("&{}", self.in_frame(flag))));
        self.set_local(call.result, &format!("{callee}({})", args.join(", ")));
    }
}
