//! Sizes as people write them.

use std::str::FromStr;

/// A number and a unit, such as `64MiB` or `1.5 GB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ByteSize(pub u64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("`{0}` has no unit; write `{0}MiB`, or `{0}B` for bytes")]
    NoUnit(String),
    #[error(
        "`{number}{prefix}` is ambiguous; write `{number}{prefix}iB` (powers of 1024) or `{number}{prefix}B` (powers of 1000)"
    )]
    Ambiguous { number: String, prefix: char },
    #[error(
        "`{0}` is not a size such as 64MiB; the units are B, KiB, MiB, GiB, TiB, kB, MB, GB and TB"
    )]
    Malformed(String),
}

impl FromStr for ByteSize {
    type Err = SizeError;

    fn from_str(text: &str) -> Result<Self, SizeError> {
        let malformed = || SizeError::Malformed(text.to_owned());
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit = text.trim()[number.len()..].to_ascii_uppercase();
        let number = number.trim_end();
        let is_decimal = number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let value: f64 = number.parse().ok().filter(|_| is_decimal).ok_or_else(malformed)?;
        let mut letters = unit.chars();
        let prefix = letters.next().ok_or_else(|| SizeError::NoUnit(number.to_owned()))?;
        let factor = match ("KMGT".find(prefix), letters.as_str()) {
            (None, "") if prefix == 'B' => 1.0,
            (Some(power), "IB" | "I") => 1024f64.powi(power as i32 + 1),
            (Some(power), "B") => 1000f64.powi(power as i32 + 1),
            (Some(_), "") => {
                return Err(SizeError::Ambiguous { number: number.to_owned(), prefix });
            }
            _ => return Err(malformed()),
        };
        let bytes = (value * factor).round();
        (bytes < u64::MAX as f64).then_some(ByteSize(bytes as u64)).ok_or_else(malformed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binary_and_decimal_units_differ() {
        for (text, bytes) in [
            ("64MiB", 64 << 20),
            (" 1.5 gib ", 3 << 29),
            ("64MB", 64_000_000),
            ("2kB", 2000),
            ("512Mi", 512 << 20),
            ("7B", 7),
        ] {
            assert_eq!(text.parse(), Ok(ByteSize(bytes)), "{text}");
        }
    }

    #[test]
    fn a_size_that_could_mean_two_things_is_refused() {
        assert_eq!("64".parse::<ByteSize>(), Err(SizeError::NoUnit("64".into())));
        assert_eq!(
            "64m".parse::<ByteSize>(),
            Err(SizeError::Ambiguous { number: "64".into(), prefix: 'M' })
        );
        for text in ["", "MiB", "-1MiB", "1,5MiB", "1e3MiB", "64 Mö", "99999999999TiB", "1.2.3MiB"]
        {
            assert_eq!(text.parse::<ByteSize>(), Err(SizeError::Malformed(text.into())));
        }
    }
}
