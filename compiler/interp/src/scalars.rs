//! Arithmetic, comparisons and conversions. MIR has put the checks before them.

use nurl_mir::BinaryOp;
use nurl_sema::Ty;
use nurl_sema::typed::BitOp;

/// Takes two words, and the width that its result is to have.
pub type Scalar = fn(u64, u64, Width) -> u64;

/// How many bits of a word a scalar has, and what fills the rest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Width {
    pub bits: u8,
    pub signed: bool,
}

impl Width {
    pub fn of(ty: Ty) -> Self {
        let (bits, signed) = match ty {
            Ty::BOOL => (1, false),
            Ty::F32 => (32, false),
            _ => ty.integer().unwrap_or((64, false)),
        };
        Self { bits, signed }
    }

    pub fn is_word(self) -> bool {
        self.bits == 64
    }

    #[inline(always)]
    pub fn extend(self, value: u64) -> u64 {
        if self.signed { self.with_sign(value) as u64 } else { self.without_sign(value) }
    }

    #[inline(always)]
    pub fn with_sign(self, value: u64) -> i64 {
        (value << (64 - self.bits)) as i64 >> (64 - self.bits)
    }

    #[inline(always)]
    pub fn without_sign(self, value: u64) -> u64 {
        value << (64 - self.bits) >> (64 - self.bits)
    }

    fn exact(self, value: u64) -> i128 {
        if self.signed { (value as i64).into() } else { value.into() }
    }

    fn overflows(self, exact: Option<i128>) -> u64 {
        exact.is_none_or(|exact| self.exact(self.extend(exact as u64)) != exact).into()
    }
}

fn double(word: u64) -> f64 {
    f64::from_bits(word)
}

fn single(word: u64) -> f32 {
    f32::from_bits(word as u32)
}

pub fn float_word(value: f64, ty: Ty) -> u64 {
    if ty == Ty::F32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

macro_rules! comparison {
    ($op:expr, $read:expr) => {
        match $op {
            BinaryOp::Less => |a, b, _| ($read(a) < $read(b)).into(),
            BinaryOp::Greater => |a, b, _| ($read(a) > $read(b)).into(),
            BinaryOp::LessEq => |a, b, _| ($read(a) <= $read(b)).into(),
            BinaryOp::GreaterEq => |a, b, _| ($read(a) >= $read(b)).into(),
            BinaryOp::Eq => |a, b, _| ($read(a) == $read(b)).into(),
            _ => |a, b, _| ($read(a) != $read(b)).into(),
        }
    };
}

macro_rules! float_arithmetic {
    ($op:expr, $read:expr) => {
        match $op {
            BinaryOp::Add => |a, b, _| ($read(a) + $read(b)).to_bits().into(),
            BinaryOp::Sub => |a, b, _| ($read(a) - $read(b)).to_bits().into(),
            BinaryOp::Mul => |a, b, _| ($read(a) * $read(b)).to_bits().into(),
            BinaryOp::Div => |a, b, _| ($read(a) / $read(b)).to_bits().into(),
            BinaryOp::Rem => |a, b, _| ($read(a) % $read(b)).to_bits().into(),
            op => comparison!(op, $read),
        }
    };
}

/// `ty` is of the operands.
pub fn binary(op: BinaryOp, ty: Ty) -> Scalar {
    match (op, ty.is_signed()) {
        _ if ty == Ty::FLOAT => float_arithmetic!(op, double),
        _ if ty == Ty::F32 => float_arithmetic!(op, single),
        (BinaryOp::Add, _) => |a, b, width| width.extend(a.wrapping_add(b)),
        (BinaryOp::Sub, _) => |a, b, width| width.extend(a.wrapping_sub(b)),
        (BinaryOp::Mul, _) => |a, b, width| width.extend(a.wrapping_mul(b)),
        (BinaryOp::Div, true) => |a, b, _| (a as i64 / b as i64) as u64,
        (BinaryOp::Div, false) => |a, b, _| a / b,
        (BinaryOp::Rem, true) => |a, b, _| (a as i64 % b as i64) as u64,
        (BinaryOp::Rem, false) => |a, b, _| a % b,
        (BinaryOp::Shl, _) => |a, b, width| width.extend(a << b),
        (BinaryOp::Shr, true) => |a, b, _| (a as i64 >> b) as u64,
        (BinaryOp::Shr, false) => |a, b, _| a >> b,
        (BinaryOp::And | BinaryOp::LogicalAnd, _) => |a, b, _| a & b,
        (BinaryOp::Or | BinaryOp::LogicalOr, _) => |a, b, _| a | b,
        (BinaryOp::Xor, _) => |a, b, _| a ^ b,
        (_, true) => comparison!(op, u64::cast_signed),
        (_, false) => comparison!(op, u64::from),
    }
}

/// Flips an integer's bits, or a float's sign.
pub fn not(ty: Ty) -> Scalar {
    if ty.is_float() {
        |a, _, width| a ^ 1 << (width.bits - 1)
    } else {
        |a, _, width| width.extend(!a)
    }
}

/// `None` where the word only needs extending to the new width.
pub fn conversion(from: Ty, to: Ty) -> Option<Scalar> {
    Some(match (from, to, from.is_signed()) {
        _ if from == to => return None,
        (Ty::F32, Ty::FLOAT, _) => |a, _, _| f64::from(single(a)).to_bits(),
        (Ty::FLOAT, Ty::F32, _) => |a, _, _| float_word(double(a), Ty::F32),
        (Ty::F32, ..) => |a, _, width| width.extend(single(a) as i128 as u64),
        (Ty::FLOAT, ..) => |a, _, width| width.extend(double(a) as i128 as u64),
        (_, Ty::F32, true) => |a, _, _| (a as i64 as f32).to_bits().into(),
        (_, Ty::F32, false) => |a, _, _| (a as f32).to_bits().into(),
        (_, Ty::FLOAT, true) => |a, _, _| (a as i64 as f64).to_bits(),
        (_, Ty::FLOAT, false) => |a, _, _| (a as f64).to_bits(),
        _ => return None,
    })
}

/// The width is of the operands.
pub fn bits(op: BitOp) -> Scalar {
    fn rotate_left(value: u64, by: u64, width: Width) -> u64 {
        let wide = u128::from(width.without_sign(value)) << (by % u64::from(width.bits));
        width.extend((wide | wide >> width.bits) as u64)
    }
    match op {
        BitOp::TrailingZeros => |a, _, width| a.trailing_zeros().min(width.bits.into()).into(),
        BitOp::LeadingZeros => {
            |a, _, width| (a << (64 - width.bits)).leading_zeros().min(width.bits.into()).into()
        }
        BitOp::Ones => |a, _, width| width.without_sign(a).count_ones().into(),
        BitOp::SwapBytes => |a, _, width| width.extend(a.swap_bytes() >> (64 - width.bits)),
        BitOp::RotateLeft => rotate_left,
        BitOp::RotateRight => |a, b, width| rotate_left(a, b.wrapping_neg(), width),
        BitOp::MulHigh => |a, b, width| {
            width.extend((width.exact(a).wrapping_mul(width.exact(b)) >> width.bits) as u64)
        },
        BitOp::MulOverflows => {
            |a, b, width| width.overflows(width.exact(a).checked_mul(width.exact(b)))
        }
        BitOp::AddOverflows => {
            |a, b, width| width.overflows(width.exact(a).checked_add(width.exact(b)))
        }
    }
}
