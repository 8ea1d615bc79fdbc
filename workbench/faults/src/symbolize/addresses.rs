//! The frames of addresses, as text.

use std::io::{self, Write};

use nurl_wb_symbols::{Binary, Location};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Text,
    /// What `addr2line -a -f -i -C` prints.
    Addr2line,
}

/// Hexadecimal, with or without `0x`.
pub fn parse_address(text: &[u8]) -> Option<u64> {
    let text = str::from_utf8(text).ok()?.trim().trim_start_matches('\u{feff}');
    let digits = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")).unwrap_or(text);
    u64::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// Resolves on every core, and writes in the order given.
pub fn write_addresses(
    binary: &Binary,
    addresses: &[u64],
    format: Format,
    out: &mut dyn Write,
) -> io::Result<()> {
    /// Bounds the text that is held at once.
    const BATCH: usize = 1 << 17;
    const LARGEST_TASK: usize = 512;
    const USUAL_TEXT: usize = 1024;
    for batch in addresses.chunks(BATCH) {
        // Neighbours share their tables, so going by address halves the time spent on memory.
        let mut order: Vec<_> = batch.iter().copied().zip(0..).collect();
        order.sort_unstable();
        let render = |task: &[(u64, usize)]| {
            let mut text = Vec::with_capacity(task.len() * USUAL_TEXT);
            let mut add = |&(address, place)| {
                let (start, locations) = (text.len(), binary.locations(address));
                match format {
                    Format::Text => as_text(address, &locations, &mut text),
                    Format::Addr2line => as_addr2line(address, &locations, &mut text),
                }
                (place, start..text.len())
            };
            let pieces: Vec<_> = task.iter().map(&mut add).collect();
            (text, pieces)
        };
        let rendered: Vec<_> = match order.len() {
            1 => vec![render(&order)],
            count => order
                .par_chunks((count / 64).clamp(1, LARGEST_TASK))
                .with_max_len(1)
                .map(render)
                .collect(),
        };
        let mut in_order = vec![&[][..]; batch.len()];
        for (text, pieces) in &rendered {
            pieces.iter().for_each(|(place, range)| in_order[*place] = &text[range.clone()]);
        }
        in_order.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

fn as_text(address: u64, locations: &[Location], out: &mut Vec<u8>) {
    out.extend(format!("{address:#x} in ").bytes());
    push_frames(locations, b"\n    ", out);
    out.push(b'\n');
}

/// `inner at FILE:LINE:COLUMN`, then `separator` and `inlined into outer at ...` for each caller.
pub fn push_frames(locations: &[Location], separator: &[u8], out: &mut Vec<u8>) {
    for (index, location) in or_unknown(locations).iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(separator);
            out.extend_from_slice(b"inlined into ");
        }
        push_inert(location.function.unwrap_or("??"), out);
        if let Some(file) = location.file {
            out.extend_from_slice(b" at ");
            push_inert(file, out);
            for number in [location.line, location.column].into_iter().map_while(|number| number) {
                out.push(b':');
                push_number(number, out);
            }
        }
    }
}

fn as_addr2line(address: u64, locations: &[Location], out: &mut Vec<u8>) {
    out.extend(format!("{address:#018x}\n").bytes());
    if locations.is_empty() {
        return out.extend_from_slice(b"??\n??:0\n");
    }
    // binutils repeats the innermost frame's for the others.
    let discriminator = locations[0].discriminator;
    for location in locations {
        push_inert(location.function.unwrap_or("??"), out);
        out.push(b'\n');
        push_inert(location.file.unwrap_or("??"), out);
        out.push(b':');
        match location.line {
            Some(line) => push_number(line, out),
            None => out.push(b'?'),
        }
        if discriminator != 0 && location.line.is_some() {
            out.extend_from_slice(b" (discriminator ");
            push_number(discriminator, out);
            out.push(b')');
        }
        out.push(b'\n');
    }
}

fn or_unknown<'a>(locations: &'a [Location<'a>]) -> &'a [Location<'a>] {
    if locations.is_empty() { &[Location::UNKNOWN] } else { locations }
}

fn push_number(number: u32, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// A name from a binary must not drive the terminal or forge a line.
fn push_inert(text: &str, out: &mut Vec<u8>) {
    let is_plain = text.bytes().fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
    if is_plain {
        out.extend_from_slice(text.as_bytes());
    } else {
        out.extend(text.replace(char::is_control, "?").bytes());
    }
}
