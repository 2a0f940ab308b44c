//! On a name, the definition as it is sent; on a finding, its rule's page.

use toolvet_core::text::{count, mask_credentials, printable, shorten};
use toolvet_core::{Json, Rule, Subject, SubjectKind};
use tower_lsp::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::diagnostics::{self, Mark};
use crate::symbols;
use crate::text::Text;
use crate::view::View;

const MAX_JSON_CHARACTERS: usize = 20_000;

pub fn hover(view: &mut View<'_>, text: &Text, position: Position) -> Option<Hover> {
    let offset = text.offset(position);
    let cursor = offset..offset;
    let symbol = symbols::of(view, text).into_iter().find(|symbol| symbol.name.touches(&cursor));
    let mut marks = diagnostics::marks(view, Some(text.path()));
    marks.retain(|mark| mark.place.touches(&cursor));
    marks.sort_by_key(|mark| mark.found.finding.rule.id);
    marks.dedup_by_key(|mark| mark.found.finding.rule.id);

    let places = symbol.iter().map(|symbol| &symbol.name).chain(marks.iter().map(|mark| &mark.place));
    let range = places.min_by_key(|place| place.bytes.len())?.range();
    let kind = if view.workspace.features.markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    let definitions = symbol.iter().map(|symbol| definition(symbol.subject, &kind));
    let sections = definitions.chain(marks.iter().map(|mark| finding(mark, &kind)));
    let value = sections.collect::<Vec<_>>().join("\n\n---\n\n");
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(range) })
}

fn definition(subject: &Subject, kind: &MarkupKind) -> String {
    let mut heading = bold(&format!("This {} as a client receives it.", subject.kind.as_str()), kind);
    if subject.kind == SubjectKind::Tool {
        let tokens = count(subject.estimated_tokens(), "token");
        heading += &format!(" Its name, description and input schema cost the model an estimated {tokens}.");
    }
    if !subject.definition.is_wholly_certain() {
        heading += " What is made at run time is left out.";
    }
    format!("{heading}\n\n{}", block(&subject.definition, kind))
}

fn finding(mark: &Mark<'_>, kind: &MarkupKind) -> String {
    let exchange = mark.found.evidence().last().map(|exchange| {
        let reply = exchange
            .response()
            .map_or("No reply came.".into(), |reply| format!("The reply:\n\n{}", block(reply, kind)));
        format!("The probe sent:\n\n{}\n\n{reply}\n\n", block(&exchange.request, kind))
    });
    exchange.unwrap_or_default() + &page(mark.found.finding.rule, kind)
}

/// With bold lines for headings, which a hover would draw too large.
fn page(rule: &Rule, kind: &MarkupKind) -> String {
    let (mut page, mut is_code) = (String::new(), false);
    for line in rule.explanation().lines() {
        let (is_fence, title) = (line.starts_with("```"), line.trim_start_matches('#'));
        is_code ^= is_fence;
        match kind {
            MarkupKind::PlainText if is_fence => continue,
            _ if is_code => page += line,
            _ if title.len() < line.len() => page += &bold(title.trim(), kind),
            MarkupKind::Markdown => page += line,
            MarkupKind::PlainText => push_without_links(&mut page, line),
        }
        page.push('\n');
    }
    page.trim_end().into()
}

/// `[words](url)` becomes `words (url)`. The words may have started on an earlier line.
fn push_without_links(page: &mut String, mut line: &str) {
    while let Some(end) = line.find("](http") {
        page.push_str(&line[..end]);
        if let Some(start) = page.rfind('[') {
            page.remove(start);
        }
        page.push(' ');
        line = &line[end + 1..];
    }
    page.push_str(line);
}

fn bold(text: &str, kind: &MarkupKind) -> String {
    if *kind == MarkupKind::Markdown { format!("**{text}**") } else { text.into() }
}

/// No line of indented JSON starts with a backtick, so nothing in it can end the fence.
fn block(json: &Json, kind: &MarkupKind) -> String {
    let written = format!("{json:#}");
    let written = shorten(&mask_credentials(&written), MAX_JSON_CHARACTERS)
        .lines()
        .map(printable)
        .collect::<Vec<_>>()
        .join("\n");
    if *kind == MarkupKind::Markdown { format!("```json\n{written}\n```") } else { written }
}
