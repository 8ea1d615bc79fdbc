//! How arguments and results travel: between NURL functions, and by the x86-64 C convention for foreign and exported ones.

use std::rc::Rc;

use nurl_mir::{FnId, Function, Linkage};
use nurl_sema::{Ty, TyKind};

use super::Unit;
use super::shapes::{Leaf, Leaves, Scalar};
use super::text::{Commas, Piece};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

#[derive(Clone, Copy)]
pub(super) enum Passing {
    /// As its own leaves, with an attribute that C wants on a narrow integer.
    Leaves(Leaves, &'static str),
    /// As these scalars, read from its bytes.
    Words(Leaves),
    /// By address. A NURL callee copies it before any change.
    Address,
    /// As a copy on the stack.
    Stack,
}

pub(super) struct Signature {
    pub params: Vec<(Passing, Ty)>,
    pub result: (Passing, Ty),
    /// Such a pointer is never null, unless a panic may leave by that return.
    pub returns_control_block: bool,
    /// What comes back in registers, and its type.
    pub returned: Vec<Scalar>,
    pub return_type: String,
    /// The hidden first parameter, for a result in memory.
    pub result_parameter: Option<String>,
    /// The LLVM type and attributes of each parameter that carries some of an argument.
    pub parameter_types: Vec<String>,
    /// How many parameters come before a `...`.
    pub fixed_params: Option<usize>,
}

impl Unit<'_> {
    pub fn signature_of(&mut self, id: FnId) -> Rc<Signature> {
        if let Some(known) = self.signatures.get(&id) {
            return known.clone();
        }
        let function = &self.module.functions[id];
        let params: Vec<_> = function.params.iter().map(|&param| function.ty(param)).collect();
        let (result, has_flag) = (function.ty(function.result), function.result_flag.is_some());
        let signature = self.signature(Some(function), &params, result, has_flag);
        self.signatures.entry(id).or_insert(signature).clone()
    }

    /// Without a callee, the call is through a pointer to a NURL function.
    pub fn signature(
        &mut self,
        callee: Option<&Function>,
        args: &[Ty],
        result: Ty,
        has_result_flag: bool,
    ) -> Rc<Signature> {
        let linkage = callee.map_or(&Linkage::Internal, |callee| &callee.linkage);
        let fixed_params = callee
            .filter(|_| matches!(linkage, Linkage::Foreign { variadic: true, .. }))
            .map(|callee| callee.params.len());
        let mut free = (INTEGER_REGISTERS, FLOAT_REGISTERS);
        let result_passing = match self.passing(result, linkage, &mut free.clone()) {
            Passing::Stack => Passing::Address,
            passing => passing,
        };
        free.0 -= usize::from(matches!(result_passing, Passing::Address));
        let params: Vec<_> =
            args.iter().map(|&ty| (self.passing(ty, linkage, &mut free), ty)).collect();
        let leaves = match result_passing {
            Passing::Leaves(leaves, _) | Passing::Words(leaves) => leaves,
            _ => Leaves::NONE,
        };
        let flag = has_result_flag.then_some(Scalar::Int(8));
        let returned: Vec<_> = leaves.iter().map(|leaf| leaf.scalar).chain(flag).collect();
        let return_type = match &returned[..] {
            [] => "void".into(),
            [only] => only.text(),
            several => ("{ ", Commas(several.iter()), " }").text(),
        };
        // LLVM allows `sret` only where nothing else is returned.
        let marker =
            (!has_result_flag).then(|| ("sret([", self.program.types.size(result), " x i8]) "));
        Rc::new(Signature {
            result_parameter: matches!(result_passing, Passing::Address)
                .then(|| ("ptr noalias ", marker).text()),
            parameter_types: params.iter().flat_map(|param| self.parameter_types(param)).collect(),
            params,
            result: (result_passing, result),
            returns_control_block: matches!(self.program.types[result], TyKind::Pointer(target) if self.program.is_control_block(target))
                && !has_result_flag
                && !self.module.unwinds,
            returned,
            return_type,
            fixed_params,
        })
    }

    fn passing(&mut self, ty: Ty, linkage: &Linkage, free: &mut (usize, usize)) -> Passing {
        let types = &self.program.types;
        let meets_c = matches!(linkage, Linkage::Foreign { .. } | Linkage::Exported);
        if meets_c && !types.is_scalar(ty) && types.size(ty) > 0 {
            return self.classify(ty, free);
        }
        let register = if ty.is_float() { &mut free.1 } else { &mut free.0 };
        *register = register.saturating_sub(1);
        let extension = match types.size(ty) {
            1 | 2 if meets_c && types.is_scalar(ty) => {
                ["zeroext ", "signext "][usize::from(ty.is_signed())]
            }
            _ => "",
        };
        // Which registers carry a wide vector depends on the instructions that each side may use.
        let is_wide = |leaf: &Leaf| matches!(leaf.scalar, Scalar::Vector(256..));
        self.shape(ty)
            .filter(|leaves| !leaves.iter().any(is_wide))
            .map_or(Passing::Address, |leaves| Passing::Leaves(leaves, extension))
    }

    /// A struct of up to 16 bytes goes in registers if they are free: each 8 bytes as floats if that is all they hold.
    fn classify(&self, ty: Ty, free: &mut (usize, usize)) -> Passing {
        let size = self.program.types.size(ty);
        let Some(leaves) = self.leaves(ty, 16).filter(|_| size <= 16) else {
            return Passing::Stack;
        };
        let word = |offset: u32| {
            let scalars: Vec<_> = leaves
                .iter()
                .filter(|leaf| leaf.offset / 8 == offset / 8)
                .map(|leaf| leaf.scalar)
                .collect();
            let scalar = match scalars[..] {
                [] => return None,
                [only @ (Scalar::Float(_) | Scalar::Pointer | Scalar::Vector(_))] => only,
                [Scalar::Float(_), Scalar::Float(_)] => Scalar::FloatPair,
                _ => Scalar::Int(64),
            };
            Some(Leaf { offset, scalar })
        };
        let words: Leaves = [0, 8].into_iter().filter_map(word).collect();
        let integers = words
            .iter()
            .filter(|word| matches!(word.scalar, Scalar::Int(_) | Scalar::Pointer))
            .count();
        match (free.0.checked_sub(integers), free.1.checked_sub(words.len() - integers)) {
            (Some(integers), Some(floats)) => {
                *free = (integers, floats);
                Passing::Words(words)
            }
            _ => Passing::Stack,
        }
    }

    pub fn parameter_types(&self, (passing, ty): &(Passing, Ty)) -> Vec<String> {
        let layout = self.program.types.layout(*ty);
        match passing {
            Passing::Leaves(leaves, extension) => {
                leaves.iter().map(|leaf| (leaf.scalar, " ", extension).text()).collect()
            }
            Passing::Words(words) => words.iter().map(|word| (word.scalar, " ").text()).collect(),
            Passing::Address => vec!["ptr noalias ".into()],
            Passing::Stack => {
                vec![format!("ptr byval([{} x i8]) align {} ", layout.size, layout.align.max(8))]
            }
        }
    }
}

impl Signature {
    pub fn return_attribute(&self) -> &'static str {
        if let Passing::Leaves(_, extension) = self.result.0 { extension } else { "" }
    }
}
