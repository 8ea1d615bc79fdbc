//! Numbers to text and back.

use core::ffi::c_char;
use core::fmt::{self, Write};

use crate::{c, heap};

/// Whole floats below this print as integers.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

/// A number's text. The longest, `-2.2250738585072014e-308`, has 24 bytes.
pub struct Digits {
    buffer: [u8; 32],
    start: usize,
    end: usize,
}

impl Digits {
    fn new() -> Self {
        Self { buffer: [0; 32], start: 0, end: 0 }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    fn push(&mut self, bytes: &[u8]) {
        self.buffer[self.end..][..bytes.len()].copy_from_slice(bytes);
        self.end += bytes.len();
    }

    pub fn of_int(number: i64) -> Self {
        let mut text = Self { buffer: [b'-'; 32], start: 32, end: 32 };
        let mut rest = number.unsigned_abs();
        for byte in text.buffer.iter_mut().rev() {
            *byte = b'0' + (rest % 10) as u8;
            rest /= 10;
            text.start -= 1;
            if rest == 0 {
                break;
            }
        }
        text.start -= usize::from(number < 0);
        text
    }

    /// The shortest digits that read back to `x`, laid out as C's `%g` would at that precision.
    fn of_float(x: f64) -> Self {
        if x.abs() < EXACT_INTEGERS && x == x as i64 as f64 {
            return Self::of_int(x as i64);
        }
        let mut text = Self::new();
        if x < 0.0 {
            text.push(b"-");
        }
        if !x.is_finite() {
            text.push(if x.is_nan() { b"nan" } else { b"inf" });
            return text;
        }
        let mut scientific = Self::new();
        // Writing to `Digits` cannot fail.
        let _ = write!(scientific, "{:e}", x.abs());
        scientific.break_tie_to_even(x);
        let (mantissa, exponent) = scientific.mantissa_and_exponent();
        let (first, rest) = (&mantissa[..1], mantissa.get(2..).unwrap_or(&[]));
        if exponent < -4 || exponent > rest.len() as i32 {
            text.push(mantissa);
            text.push(if exponent < 0 { b"e-" } else { b"e+" });
            text.push(if exponent.abs() < 10 { b"0" } else { b"" });
            text.push(Self::of_int(exponent.abs().into()).bytes());
        } else if exponent < 0 {
            text.push(&b"0.000"[..(1 - exponent) as usize]);
            text.push(first);
            text.push(rest);
        } else {
            let (whole, fraction) = rest.split_at(exponent as usize);
            text.push(first);
            text.push(whole);
            text.push(if fraction.is_empty() { b"" } else { b"." });
            text.push(fraction);
        }
        text
    }

    fn mantissa_and_exponent(&self) -> (&[u8], i32) {
        let mut parts = self.bytes().split(|&byte| byte == b'e');
        let (mantissa, exponent) = (parts.next().unwrap_or(&[]), parts.next().unwrap_or(&[]));
        (mantissa, ascii(exponent).parse().unwrap_or(0))
    }

    /// When `x` lies halfway between two shortest texts, `core` rounds up, and C to the even one.
    fn break_tie_to_even(&mut self, x: f64) {
        let (mantissa, exponent) = self.mantissa_and_exponent();
        let last = mantissa.len() - 1;
        let (fraction, scale) = (x.to_bits() % (1 << 52), (x.abs().to_bits() >> 52) as i32);
        // The exact value has as many decimal places as binary ones, and the last is a 5.
        let exact_places = 1075 - scale - (fraction | 1 << 52).trailing_zeros() as i32;
        let is_tie = exact_places == last.max(1) as i32 - exponent;
        // Floats are twice as dense below a power of two, so there it takes 17 digits to read back.
        if is_tie && (fraction != 0 || last == 17) {
            self.buffer[last] &= !1;
        }
    }

    /// # Safety
    /// `out` has room for 24 bytes.
    unsafe fn store(&self, out: *mut u8) -> i64 {
        let bytes = self.bytes();
        // SAFETY: the caller's promise.
        unsafe { out.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        bytes.len() as i64
    }
}

impl Write for Digits {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}

fn ascii(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or("")
}

#[unsafe(no_mangle)]
extern "C" fn nurl_str_int(number: i64) -> *mut c_char {
    heap::owned(Digits::of_int(number).bytes())
}

#[unsafe(no_mangle)]
extern "C" fn nurl_str_float(x: f64) -> *mut c_char {
    heap::owned(Digits::of_float(x).bytes())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_format_int(number: i64, out: *mut u8) -> i64 {
    // SAFETY: the library reserves 24 bytes.
    unsafe { Digits::of_int(number).store(out) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_format_float(x: f64, out: *mut u8) -> i64 {
    // SAFETY: the library reserves 24 bytes.
    unsafe { Digits::of_float(x).store(out) }
}

/// The float at the start of some text.
struct Parsed {
    value: f64,
    /// 0 when there is no number.
    consumed: usize,
    /// It overflowed, or fell below the smallest normal.
    out_of_range: bool,
}

fn parse_float(text: &[u8]) -> Parsed {
    let after_sign = |at: usize| at + usize::from(matches!(text.get(at), Some(b'+' | b'-')));
    let after_digits = |at| at + text.iter().skip(at).take_while(|b| b.is_ascii_digit()).count();
    let value_up_to = |end: usize| ascii(&text[..end]).parse().unwrap_or(0.0);

    let start = after_sign(0);
    let mut end = after_digits(start);
    let has_point = text.get(end) == Some(&b'.');
    if has_point {
        end = after_digits(end + 1);
    }
    if end - start == usize::from(has_point) {
        let spelt = |word: &&[u8]| {
            text.get(start..start + word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word))
        };
        let word = [&b"infinity"[..], b"inf", b"nan"].into_iter().find(spelt);
        let consumed = word.map_or(0, |word| start + word.len());
        return Parsed { value: value_up_to(consumed), consumed, out_of_range: false };
    }
    let mantissa = &text[start..end];
    if matches!(text.get(end), Some(b'e' | b'E')) {
        let exponent = after_sign(end + 1);
        if after_digits(exponent) > exponent {
            end = after_digits(exponent);
        }
    }
    let value: f64 = value_up_to(end);
    let out_of_range = !value.is_normal() && mantissa.iter().any(|b| matches!(b, b'1'..=b'9'));
    Parsed { value, consumed: end, out_of_range }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_fast_atof(data: *const u8, length: i64) -> f64 {
    // SAFETY: the caller passes that many bytes.
    parse_float(unsafe { c::range_of(data, length) }).value
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_fast_atof_ex(data: *const u8, length: i64, out: *mut [i64; 2]) -> f64 {
    // SAFETY: the caller passes that many bytes, and room for two words.
    unsafe {
        let parsed = parse_float(c::range_of(data, length));
        out.write_unaligned([parsed.consumed as i64, parsed.out_of_range.into()]);
        parsed.value
    }
}
