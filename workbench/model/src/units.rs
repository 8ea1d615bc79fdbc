//! Figures as people read them.

use std::time::Duration;

/// `1,234,567`
pub fn count(value: u64) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `+1,234`, `-5` or `0`
pub fn signed_count(value: i64) -> String {
    let sign = ["-", "", "+"][(value.signum() + 1) as usize];
    format!("{sign}{}", count(value.unsigned_abs()))
}

/// `+1.25%`, with as many digits as it takes not to read as no change.
pub fn signed_percent(percent: f64) -> String {
    let size = percent.abs();
    let digits = if size == 0.0 || size >= 0.01 { 2 } else { (-size.log10()).ceil() as usize };
    format!("{percent:+.digits$}%")
}

/// The same as [`duration`], for a figure from a saved run, which may be any number.
pub fn seconds(seconds: f64) -> String {
    duration(Duration::try_from_secs_f64(seconds).unwrap_or_default())
}

/// `1 leak`, `2 leaks`
pub fn plural(value: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(value), if value == 1 { "" } else { "s" })
}

/// `512 B`, `1.5 MiB`
pub fn bytes(value: u64) -> String {
    let mut scaled = value as f64;
    let mut unit = None;
    for larger in ["KiB", "MiB", "GiB", "TiB"] {
        if scaled >= 1023.95 {
            (scaled, unit) = (scaled / 1024.0, Some(larger));
        }
    }
    unit.map_or_else(|| format!("{value} B"), |unit| format!("{scaled:.1} {unit}"))
}

/// `85.7%`. Only nothing reads `0.0%`, and only everything `100.0%`.
pub fn percent(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        _ if whole == 0 => "-".to_owned(),
        ..0.05 if part > 0 => "<0.1%".to_owned(),
        99.9.. if part < whole => "99.9%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

/// `12 ms`, `1.50 s`
pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds if seconds < 0.01 => format!("{:.1} ms", seconds * 1e3),
        seconds if seconds < 0.9995 => format!("{:.0} ms", seconds * 1e3),
        seconds => format!("{seconds:.2} s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well_at_their_boundaries() {
        assert_eq!([0, 999, 1000, 1234567].map(count), ["0", "999", "1,000", "1,234,567"]);
        assert_eq!([-1000, 0, 5].map(signed_count), ["-1,000", "0", "+5"]);
        assert_eq!(
            [1023, 1024, (1 << 20) - 1, 3 << 29].map(bytes),
            ["1023 B", "1.0 KiB", "1.0 MiB", "1.5 GiB"]
        );
        assert_eq!(
            [0, 1, 99_999, 100_000].map(|part| percent(part, 100_000)),
            ["0.0%", "<0.1%", "99.9%", "100.0%"]
        );
    }
}
