//! Edits to object, array and string literals.

use toolvet_core::json::Kind;
use toolvet_core::{Json, Operation, Span, TextEdit};

use super::{Editor, Syntax, is_reused};
use crate::edit::{self, List};
use crate::eval::common_ends;

/// A value as an expression, in the quotes of the file that it goes `near`.
pub fn written(value: &Json, near: &Span) -> String {
    match &value.kind {
        Kind::String(text) => edit::quote(text, quote_mark(near)),
        Kind::Array(items) => {
            format!("[{}]", items.iter().map(|item| written(item, near)).collect::<Vec<_>>().join(", "))
        }
        Kind::Object(object) if !object.members().is_empty() => {
            let members =
                object.members().iter().map(|member| property(&member.key, &member.value, near, false));
            format!("{{ {} }}", members.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}

fn is_json(span: &Span) -> bool {
    span.file.path().extension().is_some_and(|extension| extension == "json")
}

fn quote_mark(near: &Span) -> char {
    if is_json(near) { '"' } else { edit::usual_quote(&near.file) }
}

fn key_text(key: &str, near: &Span, quoted: bool) -> String {
    let is_name = !key.starts_with(|first: char| first.is_ascii_digit())
        && key.chars().all(|character| character.is_ascii_alphanumeric() || "_$".contains(character));
    if is_name && !key.is_empty() && !quoted && !is_json(near) {
        key.into()
    } else {
        edit::quote(key, quote_mark(near))
    }
}

fn property(key: &str, value: &Json, near: &Span, quoted: bool) -> String {
    format!("{}: {}", key_text(key, near, quoted), written(value, near))
}

/// A regular expression literal for `pattern`.
pub fn regex(pattern: &str) -> String {
    let (mut literal, mut escaped) = (String::from("/"), false);
    for character in pattern.chars() {
        match character {
            '/' if !escaped => literal.push_str("\\/"),
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => {
                literal.push_str(&edit::escape(&character.to_string(), '/')[usize::from(escaped)..])
            }
            _ => literal.push(character),
        }
        escaped = !escaped && character == '\\';
    }
    literal + if pattern.is_empty() { "(?:)/" } else { "/" }
}

/// The description after the name, or the annotations before the handler.
pub fn argument(list: &List, key: &str, value: &Json) -> Option<TextEdit> {
    let before = match key {
        "description" => list.items.get(1)?,
        "annotations" => list.items.last().filter(|_| list.items.len() > 1)?,
        _ => return None,
    };
    let file = &list.span.file;
    let indent = file.indent_at(before.start);
    let starts_line = file.line_range(file.line_of(before.start)).start + indent.len() == before.start;
    let gap = if starts_line { format!("{}{indent}", file.newline()) } else { " ".into() };
    Some(edit::insert(file, before.start, format!("{},{gap}", written(value, &list.span))))
}

impl Editor<'_> {
    pub(super) fn in_object(
        &self,
        object: &Json,
        (list, keys): (&List, &[Option<String>]),
        key: &str,
        value: Option<&Json>,
    ) -> Option<TextEdit> {
        let (index, text) =
            (keys.iter().rposition(|known| known.as_deref() == Some(key)), list.span.file.text());
        let Some(value) = value else { return list.remove(index?) };
        let quoted = !list.items.is_empty()
            && list.items.iter().all(|item| text[item.clone()].starts_with(['"', '\'']));
        let item = property(key, value, &list.span, quoted);
        let old = object.get(key);
        if let Some(edit) =
            old.filter(|old| old.as_str().is_some()).and_then(|old| self.rewritten(old, value))
        {
            return Some(edit);
        }
        match (old, index) {
            (Some(old), Some(index)) if old.is_certain() => {
                Some(edit::replace(&Span::new(&list.span.file, list.items.get(index)?.clone()), item))
            }
            // Written, but as something that may be nothing, such as a wrapper's argument.
            (_, Some(_)) => None,
            _ if list.span.text() == "{}" => Some(list.append(&format!(" {item} "))),
            _ => Some(list.append(&item)),
        }
    }

    /// The removal of one key and the addition of another with its value, as a change of the key alone.
    pub(super) fn renamed(&self, a: &Operation, b: &Operation) -> Option<TextEdit> {
        let ((Operation::Remove { path: old }, Operation::Add { path: new, value })
        | (Operation::Add { path: new, value }, Operation::Remove { path: old })) = (a, b)
        else {
            return None;
        };
        let ((pointer, old), (other, new)) = (old.split_last()?, new.split_last()?);
        let parent = self.definition.pointer(pointer).filter(|_| pointer == other)?;
        let (member, Syntax::Object { list, keys, reuse }) = (parent.member(&old)?, self.syntax(parent)?)
        else {
            return None;
        };
        let item = list
            .items
            .get(keys.iter().rposition(|key| key.as_deref() == Some(&old))?)
            .filter(|_| !is_reused(reuse))?;
        let key = self
            .anchors
            .get(member.anchor)
            .map(|place| &place.span)
            .filter(|key| member.value == *value && key.range != *item);
        Some(match key {
            Some(key) => edit::replace(key, key_text(&new, key, key.text().starts_with(['"', '\'']))),
            None => edit::replace(
                &Span::new(&list.span.file, item.clone()),
                property(&new, value, &list.span, false),
            ),
        })
    }

    /// Changes a value where it is written.
    pub(super) fn rewritten(&self, old: &Json, new: &Json) -> Option<TextEdit> {
        let place = self.anchors.get(old.anchor)?;
        let (span, text) = (&place.span, place.span.text());
        match (place.payload.as_ref()?, old.as_str().zip(new.as_str())) {
            (Syntax::Regex, _) if text.starts_with('/') => {
                Some(edit::replace(span, regex(new.as_str()?) + text.rsplit('/').next()?))
            }
            (Syntax::Scalar | Syntax::Regex, Some((old, new))) => {
                let (start, end) = common_ends(old, new);
                let (removed, added) = (start..old.len() - end, &new[start..new.len() - end]);
                let is_plain = !added
                    .contains(|character: char| "\"'`\\$".contains(character) || character.is_control());
                let part =
                    place.text.as_ref()?.locate(removed.clone()).filter(|_| is_plain && !removed.is_empty());
                // Across two literals, the part holds the code between them.
                let part = part.filter(|part| {
                    !part.text().contains(['"', '\'', '`', '{', '}'])
                        && span.file.text().get(part.range.clone()).is_some_and(|written| {
                            written == &old[removed.clone()]
                                || written.contains('\\') && written.len() <= 12 * removed.len()
                        })
                });
                part.map(|part| edit::replace(&part, added)).or_else(|| {
                    let mark =
                        text.chars().next().filter(|&mark| "\"'".contains(mark) && text.ends_with(mark))?;
                    (!old.contains(toolvet_core::json::HOLE))
                        .then(|| edit::replace(span, edit::quote(new, mark)))
                })
            }
            (Syntax::Scalar, None)
                if old.is_certain() && (old.as_str().is_some() || text == old.to_string()) =>
            {
                Some(edit::replace(span, written(new, span)))
            }
            (Syntax::Array { reuse, .. }, _) if !is_reused(reuse) && old.is_wholly_certain() => {
                Some(edit::replace(span, written(new, span)))
            }
            _ => None,
        }
    }
}
