//! The parameters of a package's tools, and the places that declare and read them.

use std::ops::Range;
use std::sync::Arc;

use toolvet_core::json::HOLE;
use toolvet_core::schema::{Keyword, Node};
use toolvet_core::{Anchor, Definition, Json, Pointer, Reading, Span};
use toolvet_language::DefinitionText;
use tower_lsp::ls_types::{Location, Position};

use crate::text::Text;
use crate::view::View;

pub struct Parameter<'r> {
    pub reading: &'r Arc<Reading>,
    pub tool: usize,
    pub name: String,
    pub pointer: Pointer,
    pub description: Description,
    is_nested: bool,
    /// Its name, and the text of its description.
    anchors: [Anchor; 2],
}

#[derive(PartialEq)]
pub enum Description {
    Missing,
    Blank,
    Written(String),
    /// It is made at run time, or stands in the tool's description, where `--fix` finds it.
    Elsewhere,
}

pub fn all(readings: &[Arc<Reading>]) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::new();
    for reading in readings {
        for (tool, subject) in reading.catalog.tools() {
            let definition = Definition::new(subject);
            parameters.extend(definition.input_nodes().filter_map(|node| {
                let (name, parent) = (node.property_name()?, node.parent()?);
                let key = parent.get(Keyword::Properties)?.member(name)?.anchor;
                let text = node.branches().find_map(|branch| branch.get(Keyword::Description));
                let is_in_prose = definition.section(name).is_some();
                Some(Parameter {
                    reading,
                    tool,
                    name: name.into(),
                    pointer: node.pointer(),
                    description: Description::of(node, text, is_in_prose),
                    is_nested: !parent.is_root(),
                    anchors: [key, text.map_or(Anchor::NONE, |text| text.anchor)],
                })
            }));
        }
    }
    parameters
}

/// Those of a document's package.
pub fn around<'w>(view: &View<'w>, text: &Text) -> Vec<Parameter<'w>> {
    view.workspace.unit_of(text.path()).map(|unit| all(&unit.readings)).unwrap_or_default()
}

/// Where the handlers first read the parameter whose name is at `position`.
pub fn reads(view: &mut View<'_>, text: &Text, position: Position) -> Option<Vec<Location>> {
    let (offset, mut locations) = (text.offset(position), Vec::new());
    for parameter in around(view, text).iter().filter(|parameter| !parameter.is_nested) {
        if !parameter.touches(parameter.anchors[0], view, text, &(offset..offset)) {
            continue;
        }
        let place = parameter.first_read().and_then(|span| view.place(&span));
        let new = place.map(|place| place.location()).filter(|it| !locations.contains(it));
        locations.extend(new);
    }
    Some(locations).filter(|locations| !locations.is_empty())
}

/// A parameter of the function itself is read by the whole function, so this finds its first use there.
fn narrowed(read: Span, declared: Option<Span>, name: &str) -> Span {
    let is_inside = |it: &Span| it.file.path() == read.file.path() && read.range.contains(&it.range.end);
    let Some(start) = declared.filter(is_inside).map(|it| it.range.end) else { return read };
    let rest = read.file.text().get(start..read.range.end).unwrap_or_default();
    let is_use = |&at: &usize| {
        let (before, after) = (&rest[..at], &rest[at + name.len()..]);
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_prose = before.matches("\"\"\"").count() % 2 == 1
            || line.trim_start().starts_with('#')
            || ['"', '\''].into_iter().any(|quote| line.matches(quote).count() % 2 == 1);
        !before.ends_with(|it| is_word(it) || it == '.')
            && !after.starts_with(|it| is_word(it) || it == '=')
            && (!is_prose || before.ends_with('{'))
    };
    let first = rest.match_indices(name).map(|(at, _)| at).find(is_use).map(|at| start + at);
    first.map_or_else(|| read.clone(), |at| Span::new(&read.file, at..at + name.len()))
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

impl Parameter<'_> {
    /// Whether a selection is on its name or its description.
    pub fn is_at(&self, view: &mut View<'_>, text: &Text, selection: &Range<usize>) -> bool {
        self.anchors.into_iter().any(|anchor| self.touches(anchor, view, text, selection))
    }

    pub fn is_undescribed(&self) -> bool {
        matches!(self.description, Description::Missing | Description::Blank)
    }

    fn first_read(&self) -> Option<Span> {
        let Reading { catalog, locator, .. } = &**self.reading;
        let code = catalog.subjects[self.tool].behaviour.as_ref()?;
        let declared = locator.span(self.anchors[0], None);
        if let Some(read) = code.reads.iter().find(|read| read.name == self.name) {
            return Some(narrowed(locator.span(read.anchor, None)?, declared, &self.name));
        }
        // An SDK that fills a struct reads the arguments itself, and the handler takes the field.
        let (handler, field) = (locator.span(code.handler, None)?, format!(".{}", declared?.text()));
        let text = handler.text();
        let (at, _) =
            text.match_indices(&field).find(|(at, _)| !text[at + field.len()..].starts_with(is_word))?;
        let start = handler.range.start + at;
        Some(Span::new(&handler.file, start + 1..start + field.len()))
    }

    fn touches(&self, anchor: Anchor, view: &mut View<'_>, text: &Text, selection: &Range<usize>) -> bool {
        let place = self.reading.locator.span(anchor, None).and_then(|span| view.place_in(text, &span));
        place.is_some_and(|place| place.touches(selection))
    }
}

impl Description {
    fn of(node: Node<'_>, text: Option<&Json>, is_in_prose: bool) -> Self {
        match text.map(|text| text.as_str().filter(|words| text.is_certain() && !words.contains(HOLE))) {
            Some(Some(words)) if !words.trim().is_empty() => Self::Written(words.into()),
            _ if is_in_prose || !node.json().is_object() || !node.json().is_certain() => Self::Elsewhere,
            Some(Some(_)) => Self::Blank,
            Some(None) => Self::Elsewhere,
            None => Self::Missing,
        }
    }
}
