//! Edits to a parameter or a model's field: its annotation, its `Field(...)` and its default.

use toolvet_core::{Json, Span, TextEdit};

use super::literal::python;
use super::{Editor, Field, Site, field_keyword, mark};
use crate::edit;
use crate::python::schema::is_nullable;

/// The line length that Python's formatters default to.
const MAX_LINE: usize = 88;

const TYPES: [(&str, &str); 4] =
    [("string", "str"), ("integer", "int"), ("number", "float"), ("boolean", "bool")];

impl<'e> Editor<'e> {
    /// Sets `key` of the schema at `path`, or with `None` removes it.
    pub(super) fn apply_to_field(&mut self, path: &str, key: &str, value: Option<&Json>) -> Option<()> {
        let node = self.definition.pointer(path)?;
        match (key, value) {
            ("required", Some(names)) if node.get("required").is_none() => {
                return names.items().iter().try_for_each(|name| self.require(node, name));
            }
            ("-", Some(name)) => {
                return self.require(self.definition.pointer(path.strip_suffix("/required")?)?, name);
            }
            ("enum", Some(values)) => return self.make_literal(node, values),
            _ => {}
        }
        // A bound on `T | None` is written outside the union.
        let outer = path
            .strip_suffix("/anyOf/0")
            .and_then(|outer| self.definition.pointer(outer))
            .filter(|outer| is_nullable(outer));
        let holder = outer.filter(|_| self.site(node.anchor).is_none()).unwrap_or(node);
        match (self.site(holder.anchor)?, key, value) {
            (Site::Field(field), "type", Some(name)) => self.retype(field, node, name),
            (Site::Field(field), "default", None) if node.get("default")?.is_null() => self.allow_none(field),
            (Site::Field(field), _, Some(value)) if node.get(key).is_none() && key != "default" => {
                self.add_keyword(field, key, value)
            }
            (Site::Entries(call), _, Some(value)) if node.get(key).is_none() => {
                self.add_entry(call, key, value)
            }
            (_, _, None) => {
                let call = self.entries(holder)?;
                self.edits.push(call.list.remove(call.position(key)?)?);
                Some(())
            }
            _ => None,
        }
    }

    fn make_literal(&mut self, node: &Json, values: &Json) -> Option<()> {
        let whole = self.site(node.anchor);
        let node = if is_nullable(node) { node.pointer("/anyOf/0")? } else { node };
        // Pydantic cannot put these on a `Literal`.
        if ["pattern", "minLength", "maxLength", "minimum", "maximum", "format"]
            .iter()
            .any(|key| node.get(key).is_some())
        {
            return None;
        }
        let place = node.get("type").and_then(|name| self.anchors.get(name.anchor));
        let members = values.items().iter().filter(|value| !value.is_null());
        let literal = |span: &Span| {
            format!("Literal[{}]", members.map(|it| python(it, mark(span))).collect::<Vec<_>>().join(", "))
        };
        match (place.and_then(|place| place.payload.as_ref()), self.site(node.anchor)) {
            (Some(Site::Type(imports)), _) if TYPES.iter().any(|it| node.get_str("type") == Some(it.0)) => {
                imports.require("typing", "Literal", &mut self.edits)?;
                let (span, text) = (&place?.span, literal(&place?.span));
                if let Some(Site::Field(field)) = whole
                    && let Some(annotated) = &field.annotated
                {
                    self.edits
                        .extend(annotated.spread(MAX_LINE.saturating_sub(text.len()) + span.range.len()));
                }
                self.edits.push(edit::replace(span, text));
            }
            (_, Some(Site::Field(field))) if field.annotation.is_none() => {
                field.imports.require("typing", "Literal", &mut self.edits)?;
                self.annotate(field, &literal(&field.name));
            }
            _ => return None,
        }
        Some(())
    }

    fn retype(&mut self, field: &Field, node: &Json, name: &Json) -> Option<()> {
        if name.items().iter().any(|it| it.as_str() == Some("null")) {
            return self.allow_none(field);
        }
        let (_, python) = TYPES.iter().find(|it| name.as_str() == Some(it.0))?;
        match node.get("type").and_then(|old| self.anchors.get(old.anchor)) {
            _ if field.annotation.is_none() => self.annotate(field, python),
            Some(place) if matches!(place.payload, Some(Site::Type(_))) => {
                self.edits.push(edit::replace(&place.span, *python))
            }
            _ => return None,
        }
        Some(())
    }

    /// Gives an annotation to a parameter that has none.
    fn annotate(&mut self, field: &Field, annotation: &str) {
        let (file, end) = (&field.name.file, field.name.range.end);
        let is_tight = field.default.is_some() && file.text()[end..].starts_with('=');
        let (range, rest) = if is_tight { (end..end + 1, " = ") } else { (end..end, "") };
        self.edits.push(edit::replace(&Span::new(file, range), format!(": {annotation}{rest}")));
    }

    /// Python's way to make `x: str = None` true.
    fn allow_none(&mut self, field: &Field) -> Option<()> {
        // A key that a `TypedDict` may lack is not one that may be `None`.
        (field.default.is_some() || field.call.is_some()).then_some(())?;
        let annotation = field.annotation.as_ref().filter(|it| !it.text().starts_with(['"', '\'']))?;
        let end = field
            .annotated
            .as_ref()
            .map_or(Some(annotation.range.end), |list| Some(list.items.first()?.end))?;
        self.edits.push(edit::insert(&annotation.file, end, " | None"));
        Some(())
    }

    fn require(&mut self, object: &Json, name: &Json) -> Option<()> {
        let Site::Field(field) = self.site(object.get("properties")?.get(name.as_str()?)?.anchor)? else {
            return None;
        };
        let edit = match (&field.default, &field.call) {
            (Some((default, true)), _) => {
                let start = field.annotation.as_ref().unwrap_or(&field.name).range.end;
                let is_plain = default.file.text().get(start..default.range.start)?.trim() == "=";
                is_plain.then(|| edit::replace(&Span::new(&default.file, start..default.range.end), ""))?
            }
            _ => return None,
        };
        self.edits.push(edit);
        Some(())
    }

    fn add_keyword(&mut self, field: &'e Field, key: &str, value: &Json) -> Option<()> {
        let (mark, mut written) = (mark(&field.name), None);
        if let Some((_, span, removal)) =
            field.stray.as_ref().filter(|stray| key == "description" && value.as_str() == Some(&stray.0))
        {
            let is_item = |list: &edit::List| {
                list.span.file.path() == span.file.path() && list.items.contains(&span.range)
            };
            if let Some(call) = field.call.as_ref().filter(|call| is_item(&call.list)) {
                self.edits.push(edit::insert(&call.list.span.file, span.range.start, "description="));
                return Some(());
            }
            let union = field.annotation.as_ref().and_then(|annotation| none_moved_in(annotation, span));
            if field.annotated.as_ref().is_some_and(is_item) || union.is_some() {
                self.edits.extend(union.into_iter().flatten());
                field.imports.require("pydantic", "Field", &mut self.edits)?;
                written = Some(edit::replace(span, format!("Field(description={})", span.text())));
            }
            self.edits.extend(removal.iter().cloned());
        }
        let keyword = match field_keyword(key) {
            _ if written.is_some() => return written.map(|edit| self.edits.push(edit)),
            Some(keyword) => format!("{keyword}={}", python(value, mark)),
            None if field.call.as_ref().is_some_and(|call| call.position("json_schema_extra").is_some()) => {
                return None;
            }
            None => format!("json_schema_extra={}", python(&Json::object([(key, value.clone())]), mark)),
        };
        if let Some(call) = field.call.as_ref().filter(|call| call.position(key).is_some()) {
            self.edits.push(call.put(key, &keyword)?);
            return Some(());
        }
        match self.additions.iter_mut().find(|it| std::ptr::eq(it.0, field)) {
            Some((_, keywords))
                if keyword.starts_with("json_") && keywords.iter().any(|it| it.starts_with("json_")) =>
            {
                return None;
            }
            Some((_, keywords)) => keywords.push(keyword),
            None => self.additions.push((field, vec![keyword])),
        }
        Some(())
    }

    /// Puts each parameter on a line of its own, where their one line would grow too long.
    fn break_lines(&mut self, signature: &edit::List, added: usize) {
        let (file, range) = (&signature.span.file, &signature.span.range);
        let is_short = file.line_range(file.line_of(range.start)).len() + added <= MAX_LINE;
        if is_short || signature.span.text().contains(['\n', '\r', '/', '*']) {
            return;
        }
        let (indent, mut end) = (file.indent_at(range.start), range.start + 1);
        let body = file.text()[range.end..].split(['\n', '\r']).skip(1).find(|line| !line.trim().is_empty());
        let step = if body.unwrap_or(indent).starts_with('\t') { "\t" } else { "    " };
        for (index, item) in signature.items.iter().enumerate() {
            let gap = format!("{}{}{indent}{step}", if index > 0 { "," } else { "" }, file.newline());
            self.edits.push(edit::replace(&Span::new(file, end..item.start), gap));
            end = item.end;
        }
        self.edits
            .push(edit::replace(&Span::new(file, end..range.end), format!(",{}{indent})", file.newline())));
    }

    pub(super) fn add_keywords(&mut self) -> Option<()> {
        let additions = std::mem::take(&mut self.additions);
        let added: usize = additions
            .iter()
            .flat_map(|it| &it.1)
            .map(|keyword| keyword.len() + "Annotated[, Field()]".len())
            .sum();
        if let Some(signature) = additions.first().and_then(|it| it.0.signature.as_ref()) {
            self.break_lines(signature, added);
        }
        for (field, keywords) in additions {
            let keywords = keywords.join(", ");
            // A `Field` that is written elsewhere is shared, and one use's text does not belong in it.
            let is_own = |span: &Span| {
                span.file.path() == field.name.file.path() && span.range.start > field.name.range.start
            };
            if let Some(call) = field
                .call
                .as_ref()
                .filter(|call| is_own(&call.list.span) || !keywords.starts_with("description"))
            {
                self.edits.push(call.list.append(&keywords));
                continue;
            }
            field.imports.require("pydantic", "Field", &mut self.edits)?;
            let call = format!("Field({keywords})");
            match (&field.annotated, &field.annotation) {
                (Some(list), _) => self.edits.push(list.append(&call)),
                (None, Some(annotation)) => {
                    field.imports.require("typing", "Annotated", &mut self.edits)?;
                    self.edits
                        .push(edit::replace(annotation, format!("Annotated[{}, {call}]", annotation.text())));
                }
                // Any type that a fix chose would change what is accepted.
                (None, None) => return None,
            }
        }
        Some(())
    }
}

/// Turns `Annotated[str, text] | None` into `Annotated[str | None, text]`.
fn none_moved_in(annotation: &Span, text: &Span) -> Option<[TextEdit; 2]> {
    const NONE: &str = " | None";
    let (file, range) = (&annotation.file, &annotation.range);
    let before =
        file.text().get(range.start..text.range.start).filter(|_| file.path() == text.file.path())?;
    let after = file.text().get(text.range.end..range.end)?.strip_suffix(NONE)?;
    let kind = before.trim_end().strip_suffix(',').filter(|it| it.starts_with("Annotated["))?;
    (after.trim_start_matches([',', ' ', '\t', '\r', '\n']) == "]").then(|| {
        let end = Span::new(file, range.end - NONE.len()..range.end);
        [edit::insert(file, range.start + kind.len(), NONE), edit::replace(&end, "")]
    })
}
