//! How arguments and results travel: between NURL functions, and by the x86-64 C convention for foreign and exported ones.

use std::rc::Rc;

use nurl_mir::{Function, Linkage};
use nurl_sema::Ty;

use super::Unit;
use super::shapes::{Leaf, Scalar};

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

#[derive(Clone)]
pub(super) enum Passing {
    /// As its own leaves, with an attribute that C wants on a narrow integer.
    Leaves(Rc<[Leaf]>, &'static str),
    /// As these scalars, read from its bytes.
    Words(Rc<[Leaf]>),
    /// By address. A NURL callee copies it before any change.
    Address,
    /// As a copy on the stack.
    Stack,
}

pub(super) struct Signature {
    pub params: Vec<(Passing, Ty)>,
    pub result: (Passing, Ty),
    pub has_result_flag: bool,
    /// How many parameters come before a `...`.
    pub fixed_params: Option<usize>,
}

impl Unit<'_> {
    pub fn signature_of(&mut self, function: &Function) -> Signature {
        let params: Vec<_> = function.params.iter().map(|&param| function.ty(param)).collect();
        self.signature(
            Some(function),
            &params,
            function.ty(function.result),
            function.result_flag.is_some(),
        )
    }

    /// Without a callee, the call is through a pointer to a NURL function.
    pub fn signature(
        &mut self,
        callee: Option<&Function>,
        args: &[Ty],
        result: Ty,
        has_result_flag: bool,
    ) -> Signature {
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
        let params = args.iter().map(|&ty| (self.passing(ty, linkage, &mut free), ty)).collect();
        Signature { params, result: (result_passing, result), has_result_flag, fixed_params }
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
        let word = |offset: u64| {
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
        let words: Rc<[Leaf]> = [0, 8].into_iter().filter_map(word).collect();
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

    /// The LLVM type and attributes of each parameter that carries one value.
    pub fn parameter_types(&self, (passing, ty): &(Passing, Ty)) -> Vec<String> {
        let layout = self.program.types.layout(*ty);
        match passing {
            Passing::Leaves(leaves, extension) => {
                leaves.iter().map(|leaf| format!("{} {extension}", leaf.scalar)).collect()
            }
            Passing::Words(words) => words.iter().map(|word| format!("{} ", word.scalar)).collect(),
            Passing::Address => vec!["ptr noalias ".into()],
            Passing::Stack => {
                vec![format!("ptr byval([{} x i8]) align {} ", layout.size, layout.align.max(8))]
            }
        }
    }

    /// The hidden first parameter, for a result in memory.
    pub fn result_parameter(&self, signature: &Signature) -> Option<String> {
        let size = self.program.types.size(signature.result.1);
        // LLVM allows `sret` only where nothing else is returned.
        let marker =
            if signature.has_result_flag { String::new() } else { format!("sret([{size} x i8]) ") };
        matches!(signature.result.0, Passing::Address).then(|| format!("ptr noalias {marker}"))
    }
}

impl Signature {
    /// What comes back in registers.
    pub fn returned(&self) -> Vec<Scalar> {
        let leaves = if let Passing::Leaves(leaves, _) | Passing::Words(leaves) = &self.result.0 {
            &leaves[..]
        } else {
            &[]
        };
        leaves
            .iter()
            .map(|leaf| leaf.scalar)
            .chain(self.has_result_flag.then_some(Scalar::Int(8)))
            .collect()
    }

    pub fn return_type(&self) -> String {
        match &self.returned()[..] {
            [] => "void".into(),
            [only] => only.to_string(),
            several => format!(
                "{{ {} }}",
                several.iter().map(Scalar::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }

    pub fn return_attribute(&self) -> &'static str {
        if let Passing::Leaves(_, extension) = self.result.0 { extension } else { "" }
    }
}
