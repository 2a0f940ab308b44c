use std::io::{self, Write};

use toolvet_core::Outcome;
use toolvet_core::checklist::{Checklist, ItemStatus};
use toolvet_core::text::shorten;

use super::{MAX_CHARACTERS, step, verdict, word};
use crate::Options;
use crate::markup::{escaped, html_sentence};

pub fn write(
    checklist: &Checklist,
    outcome: &Outcome,
    options: &Options,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, r#"<section id="checklist"><h2>{}</h2><table>"#, verdict(checklist))?;
    for section in checklist.sections() {
        write!(out, "<tbody>")?;
        for (position, item) in section.iter().enumerate() {
            let heading = if position == 0 { item.section } else { "" };
            let (tone, word, detail) =
                (tone(item.status), word(item.status), shorten(&item.detail, MAX_CHARACTERS));
            write!(
                out,
                r#"<tr><th scope="row">{heading}</th><td><span class="tag {tone}">{word}</span></td>"#
            )?;
            writeln!(out, "<td>{}</td><td>{}</td></tr>", escaped(&item.title), html_sentence(&detail))?;
        }
        write!(out, "</tbody>")?;
    }
    let heading = if checklist.next.is_empty() { "" } else { "<h3>Next</h3>" };
    write!(out, r#"</table>{heading}<ol aria-label="Next steps">"#)?;
    for next in &checklist.next {
        writeln!(out, "<li>{}</li>", html_sentence(&step(next, outcome, options)))?;
    }
    writeln!(out, "</ol></section>")
}

fn tone(status: ItemStatus) -> &'static str {
    match status {
        ItemStatus::Pass => "passed",
        ItemStatus::Info => "info",
        ItemStatus::Warn => "warning",
        ItemStatus::Fail => "error",
        ItemStatus::NotChecked | ItemStatus::NotApplicable => "skipped",
    }
}
