//! One suite, with a test case for each item.

use std::io::{self, Write};

use toolvet_core::Outcome;
use toolvet_core::checklist::{Checklist, ItemStatus};

use crate::Options;
use crate::junit::details;
use crate::markup::{escaped, escaped_lines};

pub fn write(
    checklist: &Checklist,
    outcome: &Outcome,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let failures = checklist.count(ItemStatus::Fail);
    let skipped = checklist.count(ItemStatus::NotChecked) + checklist.count(ItemStatus::NotApplicable);
    let totals = format!(r#"tests="{}" failures="{failures}" errors="0""#, checklist.items.len());
    writeln!(out, r#"<testsuites name="toolvet" {totals}>"#)?;
    writeln!(out, r#"  <testsuite name="checklist" {totals} skipped="{skipped}">"#)?;
    for item in &checklist.items {
        let findings: Vec<_> =
            item.findings.iter().filter_map(|&index| outcome.diagnostics.get(index)).collect();
        let (message, details) = (escaped(&item.detail), details(&findings, options));
        let details = escaped_lines(&details);
        write!(out, r#"    <testcase classname="{}" name="{}">"#, item.section, escaped(&item.title))?;
        match item.status {
            ItemStatus::Fail => write!(out, r#"<failure message="{message}">{details}</failure>"#)?,
            ItemStatus::NotChecked | ItemStatus::NotApplicable => {
                write!(out, r#"<skipped message="{message}"/>"#)?
            }
            ItemStatus::Warn | ItemStatus::Info => write!(out, "<system-out>{details}</system-out>")?,
            ItemStatus::Pass => {}
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}
