use std::io::{self, Write};

use toolvet_core::Outcome;
use toolvet_core::checklist::{Checklist, ItemStatus};
use toolvet_core::text::shorten;

use super::{MAX_CHARACTERS, step, verdict, word};
use crate::Options;
use crate::markup::markdown_sentence;

pub fn write(
    checklist: &Checklist,
    outcome: &Outcome,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "### Checklist\n\n**{}**\n", verdict(checklist))?;
    for section in checklist.sections() {
        writeln!(out, "- **{}**", section[0].section)?;
        for item in section {
            let colon = if item.detail.is_empty() { "" } else { ": " };
            let detail = shorten(&item.detail, MAX_CHARACTERS);
            writeln!(
                out,
                "  - {} {} ({}){colon}{}",
                icon(item.status),
                item.title,
                word(item.status),
                markdown_sentence(&detail)
            )?;
        }
    }
    if !checklist.next.is_empty() {
        writeln!(out, "\n### Next\n")?;
    }
    for (position, next) in checklist.next.iter().enumerate() {
        writeln!(out, "{}. {}", position + 1, markdown_sentence(&step(next, outcome, options)))?;
    }
    writeln!(out)
}

fn icon(status: ItemStatus) -> &'static str {
    match status {
        ItemStatus::Pass => "✅",
        ItemStatus::Info => "🔵",
        ItemStatus::Warn => "🟡",
        ItemStatus::Fail => "❌",
        ItemStatus::NotChecked => "❔",
        ItemStatus::NotApplicable => "➖",
    }
}
