//! Values, and the pieces that a line is made of. Most lines avoid `fmt`, which would cost more than the rest of printing.

use std::fmt::{self, Write};

use nurl_mir::BlockId;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Register(u32),
    /// A stack slot with its variable's name.
    Slot(&'a str, u32),
    Int(i64),
    Address(i64),
    /// The bits of a `double`, as which LLVM also writes a `float`.
    Float(u64),
    Word(&'static str),
    /// A string literal, by its number.
    Text(u32),
    Global(&'a str),
}

pub(super) trait Piece {
    fn put(&self, out: &mut String);

    fn text(&self) -> String {
        let mut text = String::new();
        self.put(&mut text);
        text
    }
}

impl Piece for Value<'_> {
    fn put(&self, out: &mut String) {
        match *self {
            Self::Register(number) => ("%v", number).put(out),
            Self::Slot(name, number) => ("%\"", name, ".", number, "\"").put(out),
            Self::Int(value) => value.put(out),
            Self::Address(value) => ("inttoptr (i64 ", value, " to ptr)").put(out),
            Self::Float(bits) => format_args!("0x{bits:016X}").put(out),
            Self::Word(word) => word.put(out),
            Self::Text(number) => ("@.text", number).put(out),
            Self::Global(symbol) => ("@\"", Escaped(symbol.as_bytes()), "\"").put(out),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text())
    }
}

/// Bytes between the quotes of a name or string.
pub(super) struct Escaped<'a>(pub &'a [u8]);

impl Piece for Escaped<'_> {
    fn put(&self, out: &mut String) {
        let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & (byte != b'"') & (byte != b'\\');
        if self.0.iter().fold(true, |all, &byte| all & is_plain(byte))
            && let Ok(text) = str::from_utf8(self.0)
        {
            return out.push_str(text);
        }
        for &byte in self.0 {
            if is_plain(byte) {
                out.push(byte.into())
            } else {
                format_args!("\\{byte:02X}").put(out)
            }
        }
    }
}

impl Piece for str {
    #[inline(always)]
    fn put(&self, out: &mut String) {
        out.push_str(self);
    }
}

impl Piece for String {
    fn put(&self, out: &mut String) {
        out.push_str(self);
    }
}

impl<T: Piece + ?Sized> Piece for &T {
    #[inline(always)]
    fn put(&self, out: &mut String) {
        (**self).put(out);
    }
}

impl<T: Piece> Piece for Option<T> {
    #[inline(always)]
    fn put(&self, out: &mut String) {
        if let Some(piece) = self {
            piece.put(out);
        }
    }
}

impl Piece for fmt::Arguments<'_> {
    fn put(&self, out: &mut String) {
        // Writing to a `String` cannot fail.
        let _ = out.write_fmt(*self);
    }
}

impl Piece for BlockId {
    fn put(&self, out: &mut String) {
        ("bb", self.as_u32()).put(out);
    }
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Piece for $ty {
            fn put(&self, out: &mut String) {
                out.push_str(itoa::Buffer::new().format(*self));
            }
        }
    )*};
}
numbers!(u16 u64 usize i64);

/// Most numbers are short, and copying a few bytes through `memcpy` costs more than pushing them.
impl Piece for u32 {
    fn put(&self, out: &mut String) {
        let digit = |value: u32| char::from(b'0' + (value % 10) as u8);
        match *self {
            ..10 => {}
            10..100 => out.push(digit(self / 10)),
            100..1000 => {
                out.push(digit(self / 100));
                out.push(digit(self / 10));
            }
            _ => return u64::from(*self).put(out),
        }
        out.push(digit(*self));
    }
}

impl Piece for u8 {
    fn put(&self, out: &mut String) {
        u32::from(*self).put(out);
    }
}

/// A tuple is its pieces, one after another.
macro_rules! tuples {
    ($only:ident) => {};
    ($first:ident $($rest:ident)*) => {
        #[allow(non_snake_case)]
        impl<$first: Piece, $($rest: Piece),*> Piece for ($first, $($rest),*) {
            #[inline(always)]
            fn put(&self, out: &mut String) {
                let ($first, $($rest),*) = self;
                $first.put(out);
                $($rest.put(out);)*
            }
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H);

/// Pieces with commas between them.
pub(super) struct Commas<I>(pub I);

impl<I: Iterator<Item: Piece> + Clone> Piece for Commas<I> {
    fn put(&self, out: &mut String) {
        for (index, piece) in self.0.clone().enumerate() {
            ((index > 0).then_some(", "), piece).put(out);
        }
    }
}
