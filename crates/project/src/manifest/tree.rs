//! A manifest as a tree whose anchors lead back to its text.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toolvet_core::json::{self, Kind, Member, Syntax};
use toolvet_core::manifest::ManifestKind;
use toolvet_core::{Anchor, Fix, Json, Locator, SourceFile, Span, TextEdit};

use crate::Inputs;
use crate::files::{MAX_SOURCE_BYTES, decode_path};

pub struct Document {
    pub tree: Json,
    pub unreadable: Option<(String, Anchor)>,
    pub locator: Arc<dyn Locator>,
}

/// An anchor is an index into `ranges`.
struct Places {
    file: Arc<SourceFile>,
    ranges: Vec<Range<usize>>,
}

/// A cause, and the offset at which it shows.
type Fault = (String, usize);

pub fn read(kind: ManifestKind, path: &Path, inputs: &Inputs) -> Document {
    let file = match inputs.overlay.buffers.get(path) {
        Some(buffer) => Ok(Arc::clone(buffer)),
        None if path.exists() && !path.is_file() => Err("it is not a file".into()),
        None => decode_path(path, MAX_SOURCE_BYTES)
            .map(|(text, _)| SourceFile::new(path, text))
            .map_err(|cause| cause.to_string()),
    };
    let mut places =
        Places { file: file.clone().unwrap_or_else(|_| SourceFile::new(path, "")), ranges: Vec::new() };
    let parsed = file.map_err(|cause| (cause, 0)).and_then(|file| match kind {
        ManifestKind::Python | ManifestKind::Cargo => places.parse_toml(file.text()),
        ManifestKind::Go => places.parse_go(file.text()),
        ManifestKind::Npm | ManifestKind::Registry => places.parse_json(file.text()),
    });
    let (tree, unreadable) = match parsed {
        Ok(tree) => (tree, None),
        Err((cause, offset)) => (Json::NULL, Some((cause, places.anchor(offset..offset + 1)))),
    };
    Document { tree, unreadable, locator: Arc::new(places) }
}

impl Places {
    fn anchor(&mut self, range: Range<usize>) -> Anchor {
        self.ranges.push(range);
        Anchor::new(self.ranges.len() - 1)
    }

    /// As strictly as npm reads it.
    fn parse_json(&mut self, text: &str) -> Result<Json, Fault> {
        let mut parsed =
            json::parse(text, Syntax::Strict).map_err(|deep| (format!("it is {deep}"), deep.offset))?;
        if let Some(error) = parsed.errors.into_iter().next() {
            return Err((error.message, error.offset));
        }
        let tree = parsed.values.pop().unwrap_or_default();
        if !tree.is_object() {
            return Err((format!("it holds {}, not an object", tree.describe()), 0));
        }
        Ok(self.anchor_json(tree, text))
    }

    fn anchor_json(&mut self, value: Json, text: &str) -> Json {
        let written =
            |anchor: Anchor| anchor.index().map_or(0..0, |start| start..json::value_end(text, start));
        // Only the opening of a container is shown, and its end would take another pass to find.
        let opening = value.anchor.index().map_or(0..0, |start| start..start + 1);
        let (range, kind) = if value.is_object() {
            let members = value.into_members().into_iter().map(|member| Member {
                anchor: self.anchor(written(member.anchor)),
                value: self.anchor_json(member.value, text),
                key: member.key,
            });
            (opening, Kind::Object(members.collect()))
        } else if value.as_array().is_some() {
            (
                opening,
                Kind::Array(
                    value.into_items().into_iter().map(|item| self.anchor_json(item, text)).collect(),
                ),
            )
        } else {
            (written(value.anchor), value.kind)
        };
        Json::new(kind).at(self.anchor(range))
    }

    /// A directive is one line, or a block of lines in parentheses.
    fn parse_go(&mut self, text: &str) -> Result<Json, Fault> {
        let (mut module, mut replaced, mut block, mut end) = (None, Vec::new(), None, 0);
        for line in text.split_inclusive('\n') {
            let (start, written) = (end, line.split("//").next().unwrap_or_default().trim_end());
            end += line.len();
            let words = written.trim_start();
            let first = words.split([' ', '\t', '(']).next().unwrap_or_default();
            let (verb, rest) = block.map_or((first, words[first.len()..].trim_start()), |verb| (verb, words));
            let mut value = || {
                let range = start + written.len() - rest.len()..start + written.len();
                Json::from(rest.trim_matches(['"', '`'])).at(self.anchor(range))
            };
            match (verb, rest) {
                (_, "(") => block = Some(verb),
                (_, ")") => block = None,
                (_, "" | "()") => {}
                ("module", _) => module = Some(value()),
                ("replace", _) => replaced.push(value()),
                _ => {}
            }
        }
        let module = module.ok_or_else(|| ("it has no `module` line".to_owned(), 0))?;
        let members = [("module".to_owned(), module), ("replace".to_owned(), Json::array(replaced))];
        Ok(Json::object(members).at(self.anchor(0..0)))
    }

    fn parse_toml(&mut self, text: &str) -> Result<Json, Fault> {
        let table = DeTable::parse(text)
            .map_err(|error| (error.message().trim().to_owned(), error.span().unwrap_or_default().start))?;
        Ok(self.anchor_toml(&Spanned::new(0..0, DeValue::Table(table.into_inner()))))
    }

    fn anchor_toml(&mut self, value: &Spanned<DeValue<'_>>) -> Json {
        let json = match value.get_ref() {
            DeValue::String(text) => Json::from(text.as_ref()),
            DeValue::Boolean(value) => Json::from(*value),
            DeValue::Array(items) => Json::array(items.iter().map(|item| self.anchor_toml(item))),
            DeValue::Table(table) => {
                let members = table.iter().map(|(key, value)| Member {
                    key: key.get_ref().as_ref().into(),
                    anchor: self.anchor(key.span()),
                    value: self.anchor_toml(value),
                });
                Json::new(Kind::Object(members.collect()))
            }
            // No field that we read is a number or a date.
            _ => Json::NULL,
        };
        json.at(self.anchor(value.span()))
    }
}

impl Locator for Places {
    fn span(&self, anchor: Anchor, _: Option<(&str, Range<usize>)>) -> Option<Span> {
        Some(Span::new(&self.file, self.ranges.get(anchor.index()?)?.clone()))
    }

    fn edits(&self, _: &Json, _: &Fix) -> Option<Vec<TextEdit>> {
        None
    }
}
