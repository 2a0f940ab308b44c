//! Ignores a finding with a `toolvet-ignore` comment.

use std::path::Path;

use toolvet_core::{IgnoreComment, Outcome, Part, Pointer, export};

use super::edits::Edits;
use crate::diagnostics::Mark;
use crate::view::View;

/// Each costs a lint.
const MAX_ATTEMPTS: usize = 5;

/// How a comment starts. Plain JSON has none.
pub fn opening(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "py" | "yaml" | "yml" => Some("#"),
        "jsonc" => Some("//"),
        _ => toolvet_project::manifests(path).map(|_| "//"),
    }
}

/// A line may be inside a docstring, a template or a block scalar, where a comment would become
/// part of the text. So each candidate is linted, and taken only if all it does is ignore.
pub fn ignore(view: &View<'_>, mark: &Mark<'_>) -> Option<Edits> {
    let (text, found) = (&mark.place.text, mark.found);
    let opening = opening(text.path()).filter(|_| !mark.is_live())?;
    let unit = view
        .workspace
        .units()
        .find(|unit| unit.findings.as_ptr_range().contains(&std::ptr::from_ref(found)))?;
    let definitions = |readings: &[std::sync::Arc<toolvet_core::Reading>]| {
        export::list(readings.iter().map(|reading| &reading.catalog)).to_string()
    };
    let (before, fingerprint) = (definitions(&unit.readings), found.fingerprint());
    let only_ignores = |outcome: Outcome| {
        outcome.diagnostics.iter().all(|left| left.fingerprint().as_str() != fingerprint.as_str())
            && toolvet_project::broken_files(&outcome.readings).iter().all(|file| unit.is_broken(file))
            && definitions(&outcome.readings) == before
    };
    let file = &text.file;
    let commented = lines(mark).into_iter().take(MAX_ATTEMPTS).map(|line| {
        let start = file.line_range(line).start;
        let (above, below) = file.text().split_at(start);
        let (indent, marker, rule) = (file.indent_at(start), IgnoreComment::MARKER, found.finding.rule.id);
        file.with_text(format!("{above}{indent}{opening} {marker} {rule}{}{below}", file.newline()))
    });
    let commented = commented.into_iter().find(|commented| {
        let inputs = unit.inputs(view.workspace.inputs().buffer(commented.clone()));
        toolvet_project::lint(&inputs, &unit.config).is_ok_and(only_ignores)
    })?;
    let mut edits = Edits::default();
    edits.rewrite(text, commented.text());
    Some(edits)
}

/// The lines to try a comment above: the finding's own, then those of what holds it, inside out.
fn lines(mark: &Mark<'_>) -> Vec<usize> {
    let (file, reading, finding) = (&mark.place.text.file, &mark.found.reading, &mark.found.finding);
    let parents = std::iter::successors(Some(finding.pointer.clone()), |pointer| {
        Some(Pointer::from(pointer.split_last()?.0))
    });
    let holders = parents.flat_map(|pointer| {
        [Part::Value, Part::Key].map(|part| reading.locate(finding.subject, &pointer, &part))
    });
    let whole = reading.locator.span(reading.catalog.definition(finding.subject).anchor, None);
    let starts = holders
        .chain([whole])
        .flatten()
        .filter(|span| span.file.path() == file.path())
        .map(|span| span.range.start);
    let own = file.line_of(mark.place.bytes.start);
    let mut lines: Vec<usize> =
        starts.map(|start| file.line_of(start)).filter(|&line| line < own).chain([own]).collect();
    lines.sort_unstable_by(|a, b| b.cmp(a));
    lines.dedup();
    lines
}
