//! Writing values as Python, and changing strings in place.

use toolvet_core::json::Kind;
use toolvet_core::{Json, Span, TextEdit};

use crate::edit;
use crate::python::docstring::{Docstring, Entry, is_parameter_heading};
use crate::text::Text;

/// A longer section is copied and not moved, since each removal looks at all of it.
const MAX_MOVED_ENTRIES: usize = 64;

pub fn python(json: &Json, mark: char) -> String {
    let other_mark = if mark == '"' { '\'' } else { '"' };
    match &json.kind {
        Kind::Null | Kind::Unknown => "None".into(),
        Kind::Bool(value) => if *value { "True" } else { "False" }.into(),
        Kind::Number(number) => number.to_string(),
        Kind::String(text)
            if text.contains('\\')
                && !text.ends_with('\\')
                && !text.contains(|c: char| c == mark || c.is_control()) =>
        {
            format!("r{mark}{text}{mark}")
        }
        Kind::String(text) if text.contains(mark) && !text.contains(other_mark) => {
            edit::quote(text, other_mark)
        }
        Kind::String(text) => edit::quote(text, mark),
        Kind::Array(items) => {
            format!("[{}]", items.iter().map(|item| python(item, mark)).collect::<Vec<_>>().join(", "))
        }
        Kind::Object(object) => {
            let entries = object
                .members()
                .iter()
                .map(|it| format!("{}: {}", edit::quote(&it.key, mark), python(&it.value, mark)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// Where `new` is `old` with characters left out, the edits that leave them out.
pub fn deletions(old: &Text, new: &str) -> Option<Vec<TextEdit>> {
    let (mut kept, mut edits) = (new.chars().peekable(), Vec::new());
    for (offset, character) in old.as_str().char_indices() {
        if kept.next_if_eq(&character).is_none() {
            edits.push(edit::replace(&old.locate(offset..offset + character.len_utf8())?, ""));
        }
    }
    kept.peek().is_none().then_some(edits)
}

pub fn remove_with_space(span: &Span) -> TextEdit {
    let start = span.file.text()[..span.range.start].trim_end().len();
    edit::replace(&Span::new(&span.file, start..span.range.end), "")
}

/// Takes a parameter's entry out of a docstring, unless it says more there than its text does.
pub fn remove_entry(docstring: &Docstring, entry: &Entry) -> Vec<TextEdit> {
    if docstring.entries.len() > MAX_MOVED_ENTRIES
        || !is_one_plain_section(docstring)
        || !docstring.entries.iter().all(|it| has_plain_head(docstring, it))
    {
        return Vec::new();
    }
    let removal = docstring.text.locate(entry.range.clone()).map(|span| remove_with_space(&span));
    // What is left must not run into the closing quotes.
    let is_sound = |edit: &TextEdit| {
        let (text, range) = (edit.span.file.text(), &edit.span.range);
        text[range.end..].starts_with(char::is_whitespace)
    };
    removal.filter(is_sound).into_iter().collect()
}

/// Whether no heading or remark says when an entry applies, and a summary is left without the entries.
fn is_one_plain_section(docstring: &Docstring) -> bool {
    let (text, entries) = (docstring.text.as_str(), &docstring.entries);
    let Some(first) = entries.first() else { return false };
    let mut above = text[..first.range.start]
        .lines()
        .rev()
        .filter(|line| !line.trim_matches([' ', '\t', '-']).is_empty());
    let has_own_heading = text[first.range.start..].starts_with(':')
        || above.next().is_some_and(|line| is_parameter_heading(line) && !line.starts_with([' ', '\t']));
    let mut gaps = entries.windows(2).filter_map(|pair| text.get(pair[0].range.end..pair[1].range.start));
    has_own_heading
        && above.next().is_some_and(|line| !line.trim_end().ends_with(':'))
        && gaps
            .all(|gap| gap.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with(":type ")))
}

/// Whether all that stands between the name and the text is a type, which the schema gives too.
fn has_plain_head(docstring: &Docstring, entry: &Entry) -> bool {
    let whole = &docstring.text.as_str()[entry.range.clone()];
    let first_line = entry.text.as_str().lines().next().unwrap_or_default();
    let head = whole.rsplit_once(first_line).map_or(whole, |(head, _)| head);
    let aside = head.split_once(entry.names[0].as_str()).map_or(head, |(_, aside)| aside);
    let kind = aside.trim().trim_matches([':', '(', ')', '`', '*', ' ']);
    let kind = [", optional", ", required"].iter().find_map(|end| kind.strip_suffix(end)).unwrap_or(kind);
    // A type has spaces only between its brackets and around a bar.
    let outside = kind.split('[').next().unwrap_or_default().replace(" | ", "|");
    !outside.contains([' ', ',']) && !outside.starts_with(|first: char| first.is_ascii_digit())
}

/// Also removes the heading of a docstring section whose entries `edits` remove.
pub fn remove_empty_headings(edits: &mut Vec<TextEdit>) {
    let removals =
        edits.iter().filter(|edit| edit.text.is_empty() && edit.span.text().starts_with(['\r', '\n']));
    let mut spans: Vec<Span> = removals.map(|edit| edit.span.clone()).collect();
    spans.sort_by_key(|span| span.range.start);
    for run in spans.chunk_by(|a, b| a.range.end == b.range.start) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let (file, text) = (&first.file, first.file.text());
        let line = file.line_of(first.range.start);
        let is_underline = text[file.line_range(line)].trim().bytes().all(|byte| byte == b'-');
        let heading = file.line_range(line - usize::from(is_underline));
        let next = text[last.range.end..].lines().nth(1).unwrap_or_default().trim_start();
        let is_last = next.is_empty()
            || next.starts_with(['"', '\''])
            || next.trim_end().ends_with(':') && !next.contains(' ');
        if is_last && is_parameter_heading(&text[heading.clone()]) {
            let removal = remove_with_space(&Span::new(file, heading.start..first.range.start));
            let summary = text[file.line_range(file.line_of(removal.span.range.start))].trim();
            let closing = text.len() - text[last.range.end..].trim_start().len();
            edits.push(removal);
            // A summary that is left alone takes its closing quotes onto its line.
            if summary.starts_with("\"\"\"")
                && !summary.ends_with(['"', '\\'])
                && text[closing..].starts_with("\"\"\"")
            {
                edits.push(edit::replace(&Span::new(file, last.range.end..closing), ""));
            }
        }
    }
}
