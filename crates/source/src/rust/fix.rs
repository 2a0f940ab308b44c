//! Fixes as attributes and doc comments.

use toolvet_core::Json;

use super::attributes::renamed;
use super::schema::Derive;
use crate::compiled::{Slot, literal, written_list};
use crate::edit;
use crate::eval::{At, Env, Machine};
use crate::ir::Expr;

/// rustfmt breaks the arguments of an attribute that are longer than this over lines.
const ATTRIBUTE_WIDTH: usize = 70;

fn option(key: &str, value: &Json) -> Option<String> {
    Some(format!("{} = {}", renamed(key, Some("snake_case")), literal(value)?))
}

/// The options of `#[tool]` or `#[mcp_tool]`, or of the `annotations` among them.
pub fn in_attribute(machine: &Machine<'_>, env: Env, attribute: &Expr, nests_hints: bool) -> Option<Slot> {
    let whole = machine.span(env.at(attribute.range))?;
    let list = attribute.as_call().and_then(|call| {
        Some(written_list(machine.span(env.at(call.brackets))?, call.arguments.iter().map(|it| it.range)))
    });
    Some(Slot::object(move |key, value| {
        let hints =
            || value.members().iter().map(|hint| option(&hint.key, &hint.value)).collect::<Option<Vec<_>>>();
        let added = match key {
            "annotations" if nests_hints => format!("annotations({})", hints()?.join(", ")),
            "annotations" => hints()?.join(", "),
            _ => option(key, value)?,
        };
        let Some(list) = &list else {
            return Some(edit::insert(&whole.file, whole.range.end, format!("({added})")));
        };
        let (file, written) = (&whole.file, list.span.text());
        let is_outermost = file.text()[..whole.range.start].ends_with("#[");
        if written.contains('\n') || written.len() + added.len() <= ATTRIBUTE_WIDTH || !is_outermost {
            return Some(list.append(&added));
        }
        let indent = format!("{}{}", file.newline(), file.indent_at(whole.range.start));
        let items: Vec<&str> =
            list.items.iter().map(|item| &file.text()[item.clone()]).chain([&*added]).collect();
        Some(edit::replace(
            &list.span,
            format!("({indent}    {}{indent})", items.join(&format!(",{indent}    "))),
        ))
    }))
}

/// A line above a struct's field.
pub fn on_field(machine: &Machine<'_>, field: At, derive: Derive) -> Option<Slot> {
    let span = machine.span(field)?;
    let indent = span.file.indent_at(span.range.start).to_owned();
    span.file.text()[..span.range.start].strip_suffix(&indent)?.ends_with('\n').then_some(())?;
    Some(Slot::object(move |key, value| {
        let line = match (key, derive) {
            ("description", _) => {
                format!("/// {}", value.as_str().filter(|text| !text.contains(char::is_control))?)
            }
            ("minimum" | "maximum", Derive::Schemars) => {
                format!("#[schemars(range({} = {}))]", &key[..3], literal(value)?)
            }
            ("minLength" | "maxLength" | "minItems" | "maxItems", Derive::Schemars) => {
                format!("#[schemars(length({} = {}))]", &key[..3], literal(value)?)
            }
            ("minimum" | "maximum" | "minLength" | "maxLength" | "format", Derive::Own) => {
                format!("#[json_schema({})]", option(key, value)?)
            }
            _ => return None,
        };
        // A derive refuses, or drops, an option that is given twice.
        let above =
            span.file.text()[..span.range.start].lines().rev().map(str::trim).skip_while(|it| it.is_empty());
        let mut attributes = above.take_while(|it| it.starts_with(['#', '/']));
        let name = line.rsplit('(').nth(1).filter(|_| line.starts_with('#')).map(|it| format!("{it}("));
        if name.is_some_and(|name| attributes.any(|it| it.contains(&name))) {
            return None;
        }
        Some(edit::insert(&span.file, span.range.start, format!("{line}{}{indent}", span.file.newline())))
    }))
}
