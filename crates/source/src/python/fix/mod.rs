//! A fix's operations as edits in Python's idiom.

mod code;
mod dependencies;
mod field;
mod imports;
mod literal;
mod load;
mod outline;
mod site;

use toolvet_core::{Anchor, Fix, Json, Operation, Span, TextEdit};

use super::json::camel_case;
use crate::anchors::{Anchors, Payload};
use crate::edit::{self, Reviewer};
pub use imports::{Imports, is_standard};
use literal::python;
pub use literal::{remove_entry, remove_with_space};
pub use site::{
    Entries, Field, Options, Site, Spelling, bracketed, is_in_loop, list, subscript, type_name, value,
};

/// Each bound of pydantic's `Field`, its keyword in a schema, and the type that it has that keyword on.
pub const CONSTRAINTS: &[(&str, &str, &str)] = &[
    ("ge", "minimum", ""),
    ("le", "maximum", ""),
    ("gt", "exclusiveMinimum", ""),
    ("lt", "exclusiveMaximum", ""),
    ("multiple_of", "multipleOf", ""),
    ("pattern", "pattern", ""),
    ("min_length", "minLength", "string"),
    ("max_length", "maxLength", "string"),
    ("min_length", "minItems", "array"),
    ("max_length", "maxItems", "array"),
    ("min_length", "minProperties", "object"),
    ("max_length", "maxProperties", "object"),
];

struct Editor<'e> {
    anchors: &'e Anchors<Site>,
    definition: &'e Json,
    edits: Vec<TextEdit>,
    /// The keywords to add to each field, which go in together.
    additions: Vec<(&'e Field, Vec<String>)>,
}

impl Payload for Site {
    const REVIEWER: Option<Reviewer> =
        Some(Reviewer { language: &super::LANGUAGE, outline: outline::outline, faults: load::faults });

    fn code_edits(span: &Span, change: toolvet_core::CodeChange) -> Option<Vec<TextEdit>> {
        code::edits(span, change)
    }

    fn edits(anchors: &Anchors<Self>, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>> {
        let mut editor = Editor { anchors, definition, edits: Vec::new(), additions: Vec::new() };
        if editor.rename(&fix.patch).is_none() {
            fix.patch.iter().try_for_each(|operation| editor.apply(operation))?;
        }
        editor.add_keywords()?;
        let mut edits = editor.edits;
        literal::remove_empty_headings(&mut edits);
        edits.sort_by_key(|edit| {
            (edit.span.file.path().to_path_buf(), edit.span.range.start, edit.span.range.end)
        });
        let mut merged: Vec<TextEdit> = Vec::new();
        for edit in edits {
            match merged.last_mut().filter(|last| last.span.file.path() == edit.span.file.path()) {
                Some(last) if last.span.range.end > edit.span.range.start => return None,
                // Two items for a list that was empty.
                Some(last)
                    if last.span.range == edit.span.range
                        && edit.span.file.text()[..edit.span.range.start].ends_with(['(', '[', '{']) =>
                {
                    last.text = format!("{}, {}", last.text, edit.text);
                }
                _ => merged.push(edit),
            }
        }
        Some(merged)
    }
}

impl<'e> Editor<'e> {
    fn site(&self, anchor: Anchor) -> Option<&'e Site> {
        self.anchors.payload(anchor)
    }

    /// A removal and an addition that only change a key.
    fn rename(&mut self, patch: &[Operation]) -> Option<()> {
        let ([Operation::Remove { path: old }, Operation::Add { path: new, value }]
        | [Operation::Add { path: new, value }, Operation::Remove { path: old }]) = patch
        else {
            return None;
        };
        let ((parent, old_key), (new_parent, new_key)) = (old.split_last()?, new.split_last()?);
        let entries = self
            .entries(self.definition.pointer(parent)?)
            .filter(|_| parent == new_parent && self.definition.pointer(old) == Some(value))?;
        let (_, range) = entries.keys.get(entries.position(&old_key)?)?.as_ref()?;
        self.edits
            .push(edit::replace(&Span::new(&entries.list.span.file, range.clone()), entries.key(&new_key)?));
        Some(())
    }

    fn entries(&self, node: &Json) -> Option<&'e Entries> {
        match self.site(node.anchor)? {
            Site::Entries(entries) => Some(entries),
            Site::Field(field) => field.call.as_ref(),
            Site::Options(options) => options.call.as_ref(),
            _ => None,
        }
    }

    fn apply(&mut self, operation: &Operation) -> Option<()> {
        let (parent_path, key) = operation.path().split_last()?;
        let (parent, value) = (self.definition.pointer(parent_path)?, operation.value());
        if let (Some(old), Some(new)) = (parent.child(&key), value)
            && self.replace(old, new).is_some()
        {
            return Some(());
        }
        let edit = match (self.site(parent.anchor), value) {
            (Some(Site::Items(list)), Some(value)) if key == "-" => {
                list.append(&python(value, mark(&list.span)))
            }
            (Some(Site::Items(list)), None) => list.remove(key.parse().ok()?)?,
            (Some(Site::Entries(entries)), _) if entries.spelling == Spelling::Verbatim => match value {
                Some(value) => {
                    return self.add_entry(entries, &key, value).filter(|()| parent.get(&key).is_none());
                }
                None => entries.list.remove(entries.position(&key)?)?,
            },
            (Some(Site::Options(options)), Some(value)) if parent.get(&key).is_none() => {
                self.add_option(options, &key, value)?
            }
            _ => return self.apply_to_field(parent_path, &key, value),
        };
        self.edits.push(edit);
        Some(())
    }

    fn replace(&mut self, old: &Json, new: &Json) -> Option<()> {
        let place = self.anchors.get(old.anchor)?;
        let is_literal = match place.payload.as_ref()? {
            Site::Entries(entries) => !entries.is_call,
            Site::Items(list) => list.span.range == place.span.range,
            site => matches!(site, Site::Value),
        };
        if !is_literal || !old.is_wholly_certain() {
            return None;
        }
        match place.text.as_ref().zip(new.as_str()) {
            // Rewriting a long or built-up string would lose its layout.
            Some((text, new))
                if place.span.text().contains('\n')
                    || !place.span.text().trim_start_matches('r').starts_with(['"', '\'']) =>
            {
                self.edits.extend(literal::deletions(text, new)?);
            }
            Some((text, _))
                if text.as_str() != old.as_str()? || !place.span.text().ends_with(['"', '\'']) =>
            {
                return None;
            }
            _ => self.edits.push(edit::replace(&place.span, python(new, mark(&place.span)))),
        }
        Some(())
    }

    fn add_entry(&mut self, entries: &Entries, key: &str, value: &Json) -> Option<()> {
        let is_snake_case = entries.keys.iter().flatten().any(|(key, _)| key.contains('_'));
        let value = match key {
            "annotations" if entries.is_call => self.hints(value, is_snake_case, &entries.imports)?,
            _ => python(value, mark(&entries.list.span)),
        };
        let separator = if entries.is_call { "=" } else { ": " };
        self.edits.push(entries.put(key, &format!("{}{separator}{value}", entries.key(key)?))?);
        Some(())
    }

    fn add_option(&mut self, options: &Options, key: &str, value: &Json) -> Option<TextEdit> {
        let value = match key {
            "annotations" if options.is_official => {
                self.hints(value, options.is_snake_case, &options.imports)?
            }
            "annotations" | "title" | "description" => python(value, mark(&options.span)),
            _ => return None,
        };
        match &options.call {
            Some(call) => call.put(key, &format!("{key}={value}")),
            None => {
                Some(edit::insert(&options.span.file, options.span.range.end, format!("({key}={value})")))
            }
        }
    }

    fn hints(&mut self, hints: &Json, is_snake_case: bool, imports: &Imports) -> Option<String> {
        imports.require("mcp.types", "ToolAnnotations", &mut self.edits)?;
        let keywords = hints.members().iter().map(|hint| {
            let name = if is_snake_case { snake_case(&hint.key) } else { hint.key.to_string() };
            format!("{name}={}", python(&hint.value, edit::usual_quote(&imports.file)))
        });
        Some(format!("ToolAnnotations({})", keywords.collect::<Vec<_>>().join(", ")))
    }
}

impl Entries {
    /// The item that gives this key of the JSON.
    fn position(&self, key: &str) -> Option<usize> {
        let gives = |written: &str| {
            written == key
                || self.is_call && camel_case(written) == key
                || self.spelling == Spelling::Field && Some(written) == field_keyword(key)
        };
        self.keys.iter().position(|written| written.as_ref().is_some_and(|(written, _)| gives(written)))
    }

    /// Adds `item`, which gives `key`, in place of one that gives it as `None`.
    fn put(&self, key: &str, item: &str) -> Option<TextEdit> {
        let Some(position) = self.position(key) else { return Some(self.list.append(item)) };
        let old = Span::new(&self.list.span.file, self.list.items.get(position)?.clone());
        (old.text().split_once(['=', ':'])?.1.trim() == "None").then(|| edit::replace(&old, item))
    }

    /// How a key of the JSON is written here.
    fn key(&self, key: &str) -> Option<String> {
        let is_snake_case = self
            .keys
            .iter()
            .flatten()
            .any(|(written, _)| written.contains('_') && camel_case(written) != key);
        match self.spelling {
            Spelling::Field => field_keyword(key).map(String::from),
            _ if !self.is_call => Some(edit::quote(key, mark(&self.list.span))),
            _ if !key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_') => None,
            _ => Some(if is_snake_case { snake_case(key) } else { key.into() }),
        }
    }
}

fn field_keyword(key: &str) -> Option<&str> {
    let own = ["description", "title", "examples", "default", "deprecated"].contains(&key).then_some(key);
    own.or(CONSTRAINTS.iter().find(|it| it.1 == key).map(|it| it.0))
}

fn snake_case(name: &str) -> String {
    name.chars()
        .flat_map(|it| it.is_ascii_uppercase().then_some('_').into_iter().chain(it.to_lowercase()))
        .collect()
}

fn mark(span: &Span) -> char {
    edit::usual_quote(&span.file)
}
