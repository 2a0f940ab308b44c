//! Where a definition can be edited, and a fix's operations as edits there.

use toolvet_core::{Fix, Json, Operation, Span, TextEdit};

use crate::anchors::{Anchors, Payload};
use crate::edit::{self, List, Reviewer};
use crate::ir::Range;

/// Writes a key and its value into the syntax that makes an object. `required` is asked of a property.
type Adder = Box<dyn Fn(&str, &Json) -> Option<TextEdit> + Send + Sync>;

/// Only what is written in the definition itself has one, so no edit reaches a shared constant.
pub enum Slot {
    Literal,
    Object(Adder),
}

impl Slot {
    pub fn object(add: impl Fn(&str, &Json) -> Option<TextEdit> + Send + Sync + 'static) -> Self {
        Self::Object(Box::new(add))
    }
}

/// Two insertions at one place. Attributes of one name become one, with the options of both.
fn joined(first: &str, second: &str) -> String {
    let merged = || {
        let ((head, _), (other, option)) = (first.rsplit_once('(')?, second.rsplit_once('(')?);
        let kept = first.trim_end().trim_end_matches([')', ']']);
        (head == other && head.starts_with("#[")).then(|| format!("{kept}, {option}"))
    };
    merged().unwrap_or_else(|| [first, second].concat())
}

impl Payload for Slot {
    const REVIEWER: Option<Reviewer> = None;

    fn edits(anchors: &Anchors<Self>, definition: &Json, fix: &Fix) -> Option<Vec<TextEdit>> {
        let edits = fix.patch.iter().map(|operation| edits(anchors, definition, operation));
        let mut merged: Vec<TextEdit> = Vec::new();
        for edit in edits.collect::<Option<Vec<_>>>()?.concat() {
            match merged
                .iter_mut()
                .find(|it| it.span.range == edit.span.range && it.span.file.path() == edit.span.file.path())
            {
                Some(earlier) if earlier.span.range.is_empty() => {
                    earlier.text = joined(&earlier.text, &edit.text)
                }
                Some(_) => return None,
                None => merged.push(edit),
            }
        }
        Some(merged)
    }
}

fn edits(anchors: &Anchors<Slot>, definition: &Json, operation: &Operation) -> Option<Vec<TextEdit>> {
    let ((parent, key), value) = (operation.path().split_last()?, operation.value()?);
    let add = |object: &Json, key: &str, value: &Json| match anchors.payload(object.anchor)? {
        Slot::Object(add) => add(key, value),
        Slot::Literal => None,
    };
    if let Some(holder) = parent.strip_suffix("/required").or((key == "required").then_some(parent)) {
        let properties = definition.pointer(holder)?.get("properties")?;
        let names = value.as_array().unwrap_or(std::slice::from_ref(value));
        return names
            .iter()
            .map(|name| add(properties.get(name.as_str()?)?, "required", &true.into()))
            .collect();
    }
    let old = definition.pointer(operation.path()).and_then(|old| anchors.get(old.anchor));
    Some(vec![match old {
        Some(old) if matches!(old.payload, Some(Slot::Literal)) => edit::replace(&old.span, literal(value)?),
        Some(_) => return None,
        // What is not written is absent, or the SDK's own default.
        None => add(definition.pointer(parent)?, &key, value)?,
    }])
}

/// A string, a number or a flag, as Go and Rust both write it.
pub fn literal(value: &Json) -> Option<String> {
    let is_plain = |text: &str| !text.contains(|it: char| it.is_control() && !"\n\t".contains(it));
    match value.as_str() {
        Some(text) => is_plain(text).then(|| edit::quote(text, '"')),
        None => (value.as_bool().is_some() || value.as_f64().is_some()).then(|| value.to_string()),
    }
}

pub fn written_list(whole: Span, items: impl IntoIterator<Item = Range>) -> List {
    List { span: whole, items: items.into_iter().map(Range::bytes).collect() }
}
