//! Frames as the sanitizers and NURL's runtime print them.

use nurl_wb_model::Frame;
use nurl_wb_symbols::Binary;
use rustc_hash::FxHashMap;

/// `#3 0x55d0 in parse src/a.c:9:28 (/bin/app+0x1f59) (BuildId: 11f2)`; all but `#3` is optional.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct FrameText<'a> {
    pub number: u32,
    pub function: Option<&'a str>,
    pub source: Option<SourceText<'a>>,
    pub module: Option<(&'a str, u64)>,
    pub build_id: Option<&'a str>,
}

/// `src/a.c:9:28`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceText<'a> {
    pub file: &'a str,
    pub line: u32,
    pub column: Option<u32>,
}

/// A binary as a trace names it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleName {
    pub path: String,
    pub build_id: Option<String>,
}

impl ModuleName {
    /// True where the trace gives no build id.
    pub fn is_build_of(&self, binary: &Binary) -> bool {
        self.build_id.is_none() || self.build_id == binary.build_id()
    }
}

/// NURL's runtime names each binary once, in full, and then by its file name.
#[derive(Default)]
pub struct KnownModules(FxHashMap<String, ModuleName>);

impl KnownModules {
    /// Reads `binary PATH (BuildId: HEX)`.
    pub fn learn(&mut self, text: &str) {
        let Some((path, id)) = text.strip_prefix("binary ").map(split_build_id) else { return };
        let module = ModuleName { path: path.into(), build_id: id.map(Into::into) };
        self.0.insert(file_name(path).into(), module);
    }

    pub fn complete(&self, name: &str, build_id: Option<&str>) -> ModuleName {
        let known = self.0.get(name).filter(|_| build_id.is_none()).cloned();
        known
            .unwrap_or_else(|| ModuleName { path: name.into(), build_id: build_id.map(Into::into) })
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn hex(text: &str) -> Option<u64> {
    u64::from_str_radix(text.strip_prefix("0x")?, 16).ok()
}

/// Splits `TEXT (BuildId: HEX)`.
pub fn split_build_id(text: &str) -> (&str, Option<&str>) {
    match text.strip_suffix(')').and_then(|text| text.rsplit_once(" (BuildId: ")) {
        Some((before, id)) => (before, Some(id)),
        None => (text, None),
    }
}

impl<'a> FrameText<'a> {
    /// Reads text that starts at the `#`.
    pub fn parse(text: &'a str) -> Option<Self> {
        let (number, rest) = text.trim_end().strip_prefix('#')?.split_once(' ')?;
        let number = number.parse().ok()?;
        let (rest, build_id) = split_build_id(rest.trim_start());
        let (mut rest, module) = split_module(rest);
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        if hex(first).is_some() {
            rest = after.strip_prefix("in ").unwrap_or(after);
        } else if module.is_none() && SourceText::parse(rest).is_none() {
            return None;
        }
        let rest = rest.trim().trim_end_matches("(<unknown module>)").trim_end_matches(" <null>");
        let (function, source) = split_source(rest.trim_end());
        let function = Some(function).filter(|name| !matches!(*name, "" | "<null>"));
        Some(Self { number, function, source, module, build_id })
    }

    /// What the text itself says.
    pub fn to_frame(&self) -> Frame {
        Frame {
            file: self.source.map(|source| source.file.into()),
            line: self.source.map(|source| source.line),
            column: self.source.and_then(|source| source.column),
            module: self.module.map(|(module, _)| module.into()),
            offset: self.module.map(|(_, offset)| offset),
            ..Frame::named(nurl_wb_symbols::demangle(
                self.function.unwrap_or(Frame::UNKNOWN_FUNCTION),
            ))
        }
    }
}

impl<'a> SourceText<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let numbered = |text: &'a str| {
            let (before, number) = text.rsplit_once(':')?;
            Some((before, number.parse().ok()?))
        };
        let (before, last) = numbered(text)?;
        Some(match numbered(before) {
            Some((file, line)) => Self { file, line, column: Some(last) },
            None => Self { file: before, line: last, column: None },
        })
    }
}

/// Splits `TEXT (MODULE+0xOFFSET)`. The module's path may have brackets of its own.
fn split_module(text: &str) -> (&str, Option<(&str, u64)>) {
    let split = || {
        let (before, offset) = text.strip_suffix(')')?.rsplit_once('+')?;
        let open = before.find("(/").or_else(|| before.rfind('('))?;
        Some((before[..open].trim_end(), Some((&before[open + 1..], hex(offset)?))))
    };
    split().unwrap_or((text, None))
}

/// Splits `FUNCTION FILE:LINE`. Both may have spaces, but only a path has one before a slash.
fn split_source(text: &str) -> (&str, Option<SourceText<'_>>) {
    let split = || {
        let source = SourceText::parse(text)?;
        let space = source.file.find(" /").or_else(|| source.file.rfind(' '))?;
        Some((&text[..space], Some(SourceText { file: &source.file[space + 1..], ..source })))
    };
    split().unwrap_or((text, None))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(line: &str) -> Option<String> {
        FrameText::parse(line).map(|text| text.to_frame().to_string())
    }

    #[test]
    fn every_sanitizers_form_is_read() {
        for (line, frame) in [
            ("#0 0x55e3 in main /my app/a.c:9:28", "main at /my app/a.c:9"),
            ("#0 0x55e3 in f(int, char) const a.cc:9", "f(int, char) const at a.cc:9"),
            ("#1 0x55 in free (/tmp/app (2)/a+0xcb) (BuildId: 11f2)", "free in /tmp/app (2)/a"),
            ("#2 0x7ff8  (/lib/libstdc++.so.6+0x27249)\r", "?? in /lib/libstdc++.so.6"),
            ("#0 nu.work /a/b.nu:5:41 (app+0xe45c1)", "work at /a/b.nu:5"),
            ("#0 malloc <null> (app+0x60330)", "malloc in app"),
            ("#0 <null> <null> (app+0x60330)", "?? in app"),
            ("#0 0x0  (<unknown module>)", "??"),
        ] {
            assert_eq!(shown(line).as_deref(), Some(frame), "{line}");
        }
        assert_eq!(shown("#1 is the first issue"), None);
    }
}
