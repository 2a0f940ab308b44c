//! A few lines: on a name, what a model is told and what the code does; on a finding, why it matters.

use toolvet_core::schema::Node;
use toolvet_core::text::{count, mask_credentials, printable, shorten};
use toolvet_core::{Definition, Subject, SubjectKind};
use tower_lsp::ls_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use crate::diagnostics::{self, Mark};
use crate::text::Text;
use crate::view::View;
use crate::{lens, symbols};

const MAX_LINE_CHARACTERS: usize = 240;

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
    let value = sections.collect::<Vec<_>>().join("\n\n");
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range: Some(range) })
}

fn definition(subject: &Subject, kind: &MarkupKind) -> String {
    let definition = Definition::new(subject);
    let mut lines = vec![format!("{} {}", subject.kind.as_str(), definition.name)];
    let description =
        definition.description.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.extend(description.map(|text| format!("Says: {text}")));
    if subject.kind != SubjectKind::Tool {
        return block(&lines, kind);
    }
    let parameters: Vec<String> = definition.parameters().map(parameter).collect();
    lines[0] += &format!("({})", parameters.join(", "));
    lines.extend(lens::effect(subject).map(|effect| format!("Does: {effect}")));
    let rest = if subject.definition.is_wholly_certain() { "" } else { ", and what is made at run time" };
    lines.push(format!("Costs: an estimated {}{rest}", count(subject.estimated_tokens(), "token")));
    block(&lines, kind)
}

/// As in `limit?: integer`.
fn parameter((name, node): (&str, Node<'_>)) -> String {
    let types: Vec<&str> = node.all_types().iter().map(|it| it.as_str()).collect();
    let (mark, colon) = (if node.is_required() { "" } else { "?" }, if types.is_empty() { "" } else { ": " });
    format!("{name}{mark}{colon}{}", types.join(" | "))
}

/// The editor shows the finding's own message beside this.
fn finding(mark: &Mark<'_>, kind: &MarkupKind) -> String {
    let rule = mark.found.finding.rule;
    let exchange = mark.found.evidence().last().map(|exchange| {
        let reply =
            exchange.response().map(|reply| reply.get("result").or(reply.get("error")).unwrap_or(reply));
        let params = exchange.request.get("params");
        let arguments = params.and_then(|params| params.get("arguments")).or(params);
        let method = exchange.request.get_str("method").unwrap_or_default();
        let lines = [
            format!("Sent: {method} {}", arguments.map(ToString::to_string).unwrap_or_default()),
            format!("Reply: {}", reply.map_or("none".into(), ToString::to_string)),
        ];
        format!("\n{}", block(&lines, kind))
    });
    format!("{} See `toolvet explain {}`.{}", rule.summary(), rule.id, exchange.unwrap_or_default())
}

/// Each line starts with a word of ours, so no text of a server's can end the fence.
fn block(lines: &[String], kind: &MarkupKind) -> String {
    let shown =
        |line: &String| printable(&shorten(&mask_credentials(line), MAX_LINE_CHARACTERS)).into_owned();
    let written = lines.iter().map(shown).collect::<Vec<_>>().join("\n");
    if *kind == MarkupKind::Markdown { format!("```text\n{written}\n```") } else { written }
}
