//! The tools, prompts and resources that a document or the workspace defines.

use rustc_hash::FxHashSet;
use toolvet_core::text::{printable, shorten};
use toolvet_core::{Part, Pointer, Subject, SubjectKind};
use tower_lsp::ls_types::{DocumentSymbol, DocumentSymbolResponse, SymbolInformation, SymbolKind};

use crate::text::Text;
use crate::view::{Place, View};
use crate::workspace::Workspace;

pub struct Symbol<'w> {
    pub subject: &'w Subject,
    pub name: Place,
    whole: Place,
}

pub fn of<'w>(view: &mut View<'w>, text: &Text) -> Vec<Symbol<'w>> {
    let readings = view.workspace.unit_of(text.path()).into_iter().flat_map(|unit| &unit.readings);
    let subjects = readings
        .flat_map(|reading| reading.catalog.subjects.iter().enumerate().map(move |each| (reading, each)));
    let symbols = subjects.filter_map(|(reading, (index, subject))| {
        let name = view.place_in(text, &reading.locate(Some(index), &Pointer::ROOT, &Part::Value)?)?;
        let definition = reading.locator.span(subject.definition.anchor, None);
        let mut whole =
            definition.and_then(|span| view.place_in(text, &span)).unwrap_or_else(|| name.clone());
        whole.bytes = whole.bytes.start.min(name.bytes.start)..whole.bytes.end.max(name.bytes.end);
        Some(Symbol { subject, name, whole })
    });
    symbols.collect()
}

#[expect(deprecated, reason = "the protocol's types have a deprecated field and no default")]
pub fn document_symbols(view: &mut View<'_>, text: &Text) -> DocumentSymbolResponse {
    let symbols = of(view, text).into_iter();
    if !view.workspace.features.nested_symbols {
        let flat = symbols.map(|symbol| SymbolInformation {
            name: title(symbol.subject.kind, symbol.subject.name()),
            kind: kind(symbol.subject.kind),
            location: symbol.whole.location(),
            container_name: None,
            tags: None,
            deprecated: None,
        });
        return DocumentSymbolResponse::Flat(flat.collect());
    }
    let nested = symbols.map(|symbol| DocumentSymbol {
        name: title(symbol.subject.kind, symbol.subject.name()),
        detail: Some(format!("MCP {}", symbol.subject.kind.as_str())),
        kind: kind(symbol.subject.kind),
        range: symbol.whole.range(),
        selection_range: symbol.name.range(),
        children: None,
        tags: None,
        deprecated: None,
    });
    DocumentSymbolResponse::Nested(nested.collect())
}

/// Those whose names have the letters of `query`, in order.
#[expect(deprecated, reason = "the protocol's types have a deprecated field and no default")]
pub fn workspace_symbols(workspace: &mut Workspace, query: &str) -> Vec<SymbolInformation> {
    let (entries, query) = (workspace.definitions(), query.to_lowercase());
    let (mut view, mut seen) = (View::of(workspace), FxHashSet::default());
    let matching = entries.iter().filter(|entry| {
        let mut letters = entry.name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    });
    let symbols = matching.filter_map(|entry| {
        let place = view.place(&entry.span)?;
        seen.insert((entry.span.file.path(), place.bytes.start, &entry.name)).then(|| SymbolInformation {
            name: title(entry.kind, &entry.name),
            kind: kind(entry.kind),
            location: place.location(),
            container_name: Some(format!("MCP {}", entry.kind.as_str())),
            tags: None,
            deprecated: None,
        })
    });
    symbols.collect()
}

/// The protocol forbids a blank one.
fn title(kind: SubjectKind, name: &str) -> String {
    match name.trim() {
        "" => format!("unnamed {}", kind.as_str()),
        name => printable(&shorten(name, 200)).into(),
    }
}

fn kind(kind: SubjectKind) -> SymbolKind {
    match kind {
        SubjectKind::Tool => SymbolKind::FUNCTION,
        SubjectKind::Prompt => SymbolKind::STRING,
        SubjectKind::Resource | SubjectKind::Template => SymbolKind::FILE,
    }
}
