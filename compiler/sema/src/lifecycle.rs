//! What a type owns, and how it is dropped and copied.

use std::cell::RefCell;

use nurl_syntax::{Span, sym, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declarations::{DeclId, StructId};
use crate::{FuncId, Layout, Program, Ty, TyKind};

/// A function that the compiler calls on a handle, found by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hook {
    Drop,
    Clone,
    Share,
    Trace,
    SendCheck,
}

impl Hook {
    pub fn suffix(self) -> &'static str {
        ["drop", "clone", "share", "trace", "sendck"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lifecycle {
    /// Dropping it does something. An `s` is a view here: only a binding or result can own its text.
    pub needs_drop: bool,
    /// It owns nothing but the boxes of enum payloads, so to its users it is plain data that never moves.
    pub only_boxes: bool,
    pub copyable: bool,
    /// All zero bytes drop as nothing, which lets a part of a value be taken.
    pub zero_drops_nothing: bool,
    /// All zero bytes are a value that safe code may use.
    pub zero_is_valid: bool,
    /// It can point at memory that it does not own.
    pub holds_views: bool,
    /// Dropping it may run the program's code.
    pub drop_runs_code: bool,
    pub is_handle: bool,
    /// A handle whose copies are the same object.
    pub is_shared: bool,
    pub has_destructor: bool,
}

impl Lifecycle {
    /// Whether it owns or borrows anything.
    pub fn is_tracked(self) -> bool {
        self.needs_drop || self.holds_views
    }
}

#[derive(Default)]
pub(crate) struct Cache {
    by_type: RefCell<Vec<Option<Lifecycle>>>,
    hooks: RefCell<FxHashMap<(StructId, Hook), Option<DeclId>>>,
}

impl Program<'_> {
    #[inline]
    pub fn lifecycle(&self, ty: Ty) -> Lifecycle {
        let known = self.lifecycles.by_type.borrow().get(ty.as_u32() as usize).copied().flatten();
        known.unwrap_or_else(|| self.learn_lifecycle(ty))
    }

    #[cold]
    fn learn_lifecycle(&self, ty: Ty) -> Lifecycle {
        let index = ty.as_u32() as usize;
        let lifecycle = with_stack(|| self.compute_lifecycle(ty));
        let mut cache = self.lifecycles.by_type.borrow_mut();
        if cache.len() <= index {
            cache.resize(index + 1, None);
        }
        cache[index] = Some(lifecycle);
        lifecycle
    }

    pub fn needs_drop(&self, ty: Ty) -> bool {
        self.lifecycle(ty).needs_drop
    }

    /// Whether a variable, temporary or result of this type can own something.
    pub fn can_own(&self, ty: Ty) -> bool {
        ty == Ty::TEXT || self.needs_drop(ty)
    }

    /// Whether an enum keeps this payload on the heap. One with a destructor goes there whatever its size,
    /// so that a null slot can say that it was taken.
    pub fn is_boxed(&self, payload: Ty) -> bool {
        self.types.size(payload) > Layout::SLOT || !self.lifecycle(payload).zero_drops_nothing
    }

    fn compute_lifecycle(&self, ty: Ty) -> Lifecycle {
        let has_destructor = self.destructor_of(ty).is_some();
        let is_handle = self.hook_of(ty, Hook::Drop).is_some();
        let fields = || self.types.fields(ty).iter().map(|field| self.lifecycle(field.ty));
        let payloads = || self.types.variants(ty).iter().flat_map(|variant| &variant.payloads);
        let owns_heap = |ty| {
            matches!(self.types[ty], TyKind::Slice(_) | TyKind::Closure { .. } | TyKind::Dyn(_))
        };
        let has_code =
            |ty| self.destructor_of(ty).is_some() || self.hook_of(ty, Hook::Drop).is_some();
        let needs_drop = has_destructor
            || is_handle
            || owns_heap(ty)
            || fields().any(|field| field.needs_drop)
            || payloads().any(|&payload| self.is_boxed(payload) || self.needs_drop(payload));
        let is_opaque = |ty| matches!(self.types[ty], TyKind::Closure { .. } | TyKind::Dyn(_));
        let zero_is_valid = match self.types[ty] {
            TyKind::Option(_) => true,
            TyKind::Result(_, error) => self.lifecycle(error).zero_is_valid,
            TyKind::Enum(_) => self.types.variants(ty).first().is_none_or(|first| {
                first.payloads.iter().all(|&payload| {
                    !self.is_boxed(payload) && self.lifecycle(payload).zero_is_valid
                })
            }),
            _ => !is_handle && !is_opaque(ty) && fields().all(|field| field.zero_is_valid),
        };
        let zero_drops_nothing = !has_destructor
            && match self.types[ty] {
                TyKind::Option(_) => true,
                TyKind::Result(_, error) => self.lifecycle(error).zero_drops_nothing,
                _ => is_handle || fields().all(|field| field.zero_drops_nothing),
            };
        let runs_code = |part| {
            is_opaque(part)
                || self.destructor_of(part).is_some()
                || self.hook_of(part, Hook::Drop).is_some() && !self.is_library_type(part)
        };
        Lifecycle {
            needs_drop,
            only_boxes: needs_drop && !self.contains(ty, |part| owns_heap(part) || has_code(part)),
            copyable: !needs_drop || self.uncopyable_part(ty).is_none(),
            zero_drops_nothing,
            zero_is_valid,
            holds_views: self.contains(ty, |part| self.types.is_address(part) || is_opaque(part)),
            drop_runs_code: needs_drop && self.contains(ty, runs_code),
            is_handle,
            is_shared: is_handle && self.hook_of(ty, Hook::Share).is_some(),
            has_destructor,
        }
    }

    pub fn is_library_type(&self, ty: Ty) -> bool {
        matches!(self.types[ty], TyKind::Struct(id, _) if self.sources[self.items.structs[id].file].is_library)
    }

    /// Whether spelling `ty` takes a name that the library does not declare.
    pub fn mentions_own_type(&self, ty: Ty) -> bool {
        let any = |types: &[Ty]| types.iter().any(|&ty| self.mentions_own_type(ty));
        match self.types[ty] {
            TyKind::Struct(_, ref arguments) => !self.is_library_type(ty) || any(arguments),
            TyKind::Enum(id) => !self.sources[self.items.enums[id].file].is_library,
            TyKind::Dyn(id) => !self.sources[self.items.traits[id].file].is_library,
            TyKind::Pointer(part) | TyKind::Option(part) | TyKind::Slice(part) => any(&[part]),
            TyKind::Result(ok, error) => any(&[ok, error]),
            TyKind::Closure { result, ref params } => {
                any(&[result]) || params.iter().any(|param| any(&[param.1]))
            }
            TyKind::Record(ref fields) => any(fields),
            _ => false,
        }
    }

    /// The types that a value of `ty` holds directly. A library handle holds its type arguments.
    pub fn parts(&self, ty: Ty) -> Vec<Ty> {
        let is_handle = self.hook_of(ty, Hook::Drop).is_some();
        let mut parts = if is_handle { self.types.type_arguments(ty).to_vec() } else { Vec::new() };
        match self.types[ty] {
            TyKind::Slice(element) => parts.push(element),
            TyKind::Closure { .. } | TyKind::Dyn(_) => {}
            TyKind::Enum(_) => {
                parts.extend(self.types.variants(ty).iter().flat_map(|variant| &variant.payloads))
            }
            _ if is_handle && self.is_library_type(ty) => {
                parts.extend(
                    self.types
                        .fields(ty)
                        .iter()
                        .map(|field| field.ty)
                        .filter(|&field| !self.types.is_address(field)),
                );
            }
            _ => parts.extend(self.types.fields(ty).iter().map(|field| field.ty)),
        }
        parts
    }

    /// The first type for which `visit` answers `Err`, going into those for which it answers `Ok(true)`.
    pub(crate) fn search(
        &self,
        ty: Ty,
        mut visit: impl FnMut(Ty) -> Result<bool, ()>,
    ) -> Option<Ty> {
        let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(part) = pending.pop() {
            match visit(part) {
                Err(()) => return Some(part),
                Ok(true) => {
                    pending.extend(self.parts(part).into_iter().filter(|&inner| seen.insert(inner)))
                }
                Ok(false) => {}
            }
        }
        None
    }

    /// Whether `ty`, or anything that it holds at any depth, passes `test`.
    pub fn contains(&self, ty: Ty, mut test: impl FnMut(Ty) -> bool) -> bool {
        self.search(ty, |part| if test(part) { Err(()) } else { Ok(true) }).is_some()
    }

    /// What keeps `ty` from being copied.
    pub fn uncopyable_part(&self, ty: Ty) -> Option<Ty> {
        self.search(ty, |part| {
            let has = |hook| self.hook_of(part, hook).is_some();
            match has(Hook::Drop) {
                true if has(Hook::Share) => Ok(false),
                true if has(Hook::Clone) => Ok(!self.types.type_arguments(part).is_empty()),
                true => Err(()),
                false
                    if matches!(self.types[part], TyKind::Dyn(_))
                        || self.destructor_of(part).is_some() =>
                {
                    Err(())
                }
                false => Ok(true),
            }
        })
    }

    /// Whether visiting a value with this hook can reach a shared handle that has it.
    pub fn is_visited_by(&self, ty: Ty, hook: Hook) -> bool {
        self.contains(ty, |part| {
            matches!(self.types[part], TyKind::Closure { .. } | TyKind::Dyn(_))
                || self.hook_of(part, Hook::Share).is_some() && self.hook_of(part, hook).is_some()
        })
    }

    /// Only `unsafe` code may build one or write its fields.
    pub(crate) fn is_sealed(&self, ty: Ty) -> bool {
        let TyKind::Struct(id, _) = self.types[ty] else { return false };
        let declared = &self.items.structs[id].ast;
        declared.prefixes.raw
            || declared
                .fields
                .iter()
                .any(|(written, _)| matches!(written.kind, nurl_syntax::ast::TypeKind::Pointer(_)))
            || self.is_library_type(ty) && self.lifecycle(ty).is_handle
    }

    /// A library struct named `__x`, whose fields no other access overlaps.
    pub fn is_control_block(&self, ty: Ty) -> bool {
        matches!(self.types[ty], TyKind::Struct(id, _) if self.names[self.items.structs[id].ast.name.symbol].starts_with("__"))
            && self.is_library_type(ty)
    }

    pub(crate) fn hook_of(&self, ty: Ty, hook: Hook) -> Option<DeclId> {
        let TyKind::Struct(id, _) = self.types[ty] else { return None };
        let hooks = &self.lifecycles.hooks;
        if let Some(&known) = hooks.borrow().get(&(id, hook)) {
            return known;
        }
        let declared = &self.items.structs[id];
        let name = format!("{}_{}", &self.names[declared.ast.name.symbol], hook.suffix());
        let found = self.function_in(declared.file, &name).filter(|&function| {
            use nurl_syntax::ast::{Mode, TypeKind};
            let function = &self.items.functions[function].ast;
            let is_own = |ty: &TypeKind| matches!(ty, TypeKind::Named(name, _) if name.symbol == declared.ast.name.symbol);
            let fits = match (hook, &function.params[..]) {
                (Hook::Drop, [handle]) => handle.mode == Mode::Sink,
                (Hook::Clone | Hook::Share, [handle]) => handle.mode == Mode::Default && is_own(&function.result.kind),
                (Hook::Trace | Hook::SendCheck, [handle, _]) => handle.mode == Mode::Default,
                _ => false,
            };
            fits && is_own(&function.params[0].ty.kind) && function.type_params.len() == declared.ast.type_params.len()
        });
        hooks.borrow_mut().insert((id, hook), found);
        found
    }

    /// The instance of a handle's hook.
    pub fn hook(&mut self, ty: Ty, hook: Hook) -> Option<FuncId> {
        let (declaration, arguments) =
            (self.hook_of(ty, hook)?, self.types.type_arguments(ty).to_vec());
        let instance = self.instantiate(declaration, &arguments, Span::NONE);
        self.settle(instance)
    }

    pub(crate) fn destructor_of(&self, ty: Ty) -> Option<DeclId> {
        self.impls
            .method_for(&self.types, sym::DROP_METHOD, ty)
            .filter(|method| method.trait_name == sym::DROP)
            .map(|method| method.declaration)
    }

    /// The function that takes a dying value: its `% Drop` method, or else its drop hook.
    pub fn finaliser(&mut self, ty: Ty) -> Option<FuncId> {
        if self.destructor_of(ty).is_none() {
            return self.hook(ty, Hook::Drop);
        }
        let method = self.method(sym::DROP_METHOD, ty, Span::NONE);
        self.settle(method).flatten()
    }
}
