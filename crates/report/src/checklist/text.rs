//! One screen.

use std::io::{self, Write};

use toolvet_core::checklist::{Checklist, Item, ItemStatus, Readiness};
use toolvet_core::text::{printable, shorten};
use toolvet_core::{Level, Outcome};

use super::{MAX_CHARACTERS, step, verdict, word};
use crate::{Options, Style, summary};

pub fn write(
    checklist: &Checklist,
    outcome: &Outcome,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (style, totals) = (options.style, outcome.summary());
    for section in checklist.sections() {
        let mut heading = section[0].section;
        // Neighbours with nothing to say, such as the clients that all pass, share a line.
        for items in
            section.chunk_by(|a, b| a.section == "Clients" && (a.status, &a.detail) == (b.status, &b.detail))
        {
            write_line(std::mem::take(&mut heading), items, style, out)?;
        }
    }
    writeln!(out, "\n{}.", summary::headline(outcome, &totals))?;
    summary::remarks(outcome, &totals)
        .iter()
        .try_for_each(|remark| writeln!(out, "{}", printable(remark)))?;
    match checklist.verdict {
        Readiness::Ready => writeln!(out, "{}", style.good(verdict(checklist)))?,
        Readiness::Incomplete => writeln!(out, "{}", style.bold(verdict(checklist)))?,
        Readiness::NotReady => writeln!(out, "{}", style.level(Level::Error, verdict(checklist)))?,
    }
    if !checklist.next.is_empty() {
        let hint = if options.verbose || outcome.diagnostics.is_empty() {
            ""
        } else {
            " (`--verbose` shows every finding)"
        };
        writeln!(out, "\n{}{}", style.bold("Next"), style.dim(hint))?;
    }
    for (position, next) in checklist.next.iter().enumerate() {
        writeln!(out, "  {}. {}", position + 1, printable(&step(next, outcome, options)))?;
    }
    Ok(())
}

fn write_line(heading: &str, items: &[Item], style: Style, out: &mut dyn Write) -> io::Result<()> {
    let Item { status, detail, .. } = &items[0];
    let mark = format!("{:<14}", word(*status));
    let mark = match status {
        ItemStatus::Pass => style.good(mark).to_string(),
        ItemStatus::Info => style.level(Level::Info, mark).to_string(),
        ItemStatus::Warn => style.level(Level::Warning, mark).to_string(),
        ItemStatus::Fail => style.level(Level::Error, mark.to_uppercase()).to_string(),
        ItemStatus::NotChecked | ItemStatus::NotApplicable => style.dim(mark).to_string(),
    };
    let title = items.iter().map(|item| item.title.as_str()).collect::<Vec<_>>().join(", ");
    write!(out, "{} {mark}  ", style.bold(format!("{heading:<14}")))?;
    if detail.is_empty() {
        return writeln!(out, "{title}");
    }
    writeln!(out, "{title:<32}  {}", style.dim(printable(&shorten(detail, MAX_CHARACTERS))))
}
