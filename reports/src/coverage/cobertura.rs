//! Cobertura XML, version 4 of its DTD. Each line and each method is written once.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use nurl_wb_model::coverage::{Coverage, FileCoverage, Ratio, Summary};
use nurl_wb_symbols::demangle;

use crate::html::escape;

/// Coverage services refuse a report whose time, `written`, is old.
pub fn write(out: &mut dyn Write, coverage: &Coverage, written: SystemTime) -> io::Result<()> {
    let summary = coverage.summary();
    let Summary { lines, branches, .. } = summary;
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE coverage SYSTEM "http://cobertura.sourceforge.net/xml/coverage-04.dtd">
<coverage {} lines-covered="{}" lines-valid="{}" branches-covered="{}" branches-valid="{}" version="nurl-wb {}" timestamp="{}">
<sources><source>{}</source></sources>
<packages>"#,
        rates(summary),
        lines.covered,
        lines.total,
        branches.covered,
        branches.total,
        env!("CARGO_PKG_VERSION"),
        written.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs(),
        escape(&coverage.root.to_string_lossy()),
    )?;
    let mut folders: BTreeMap<&str, Vec<&FileCoverage>> = BTreeMap::new();
    for file in &coverage.files {
        let folder = file.path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        folders.entry(folder).or_default().push(file);
    }
    for (folder, files) in folders {
        let summary = files.iter().map(|file| file.summary()).sum();
        writeln!(out, r#"<package name="{}" {}><classes>"#, escape(folder), rates(summary))?;
        files.iter().try_for_each(|file| write_class(out, file))?;
        writeln!(out, "</classes></package>")?;
    }
    writeln!(out, "</packages>\n</coverage>")
}

fn write_class(out: &mut dyn Write, file: &FileCoverage) -> io::Result<()> {
    let (path, class_rates) = (escape(&file.path), rates(file.summary()));
    writeln!(out, r#"<class name="{path}" filename="{path}" {class_rates}><methods>"#)?;
    // The variants of a C++ constructor or destructor demangle to one name.
    let mut methods = BTreeMap::new();
    for function in &file.functions {
        *methods.entry(demangle(&function.name)).or_insert(false) |= function.count > 0;
    }
    for (name, ran) in methods {
        let (name, rate) = (escape(&name), u8::from(ran));
        writeln!(
            out,
            r#"<method name="{name}" signature="" line-rate="{rate}" branch-rate="{rate}" complexity="0"><lines/></method>"#
        )?;
    }
    writeln!(out, "</methods><lines>")?;
    for line in file.line_views() {
        write!(out, r#"<line number="{}" hits="{}""#, line.number, line.count)?;
        if let Ratio { covered, total: total @ 1.. } = line.branch_ratio() {
            let percent = covered * 100 / total;
            write!(out, r#" branch="true" condition-coverage="{percent}% ({covered}/{total})""#)?;
        }
        writeln!(out, "/>")?;
    }
    writeln!(out, "</lines></class>")
}

fn rates(summary: Summary) -> String {
    let rate = |ratio: Ratio| {
        if ratio.total == 0 { 1.0 } else { ratio.covered as f64 / ratio.total as f64 }
    };
    let (lines, branches) = (rate(summary.lines), rate(summary.branches));
    format!(r#"line-rate="{lines}" branch-rate="{branches}" complexity="0""#)
}
