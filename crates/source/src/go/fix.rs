//! Fixes in Go's idiom, laid out as gofmt leaves them.

use toolvet_core::{Json, Span, TextEdit};

use crate::compiled::{Slot, literal, written_list};
use crate::edit::{self, List};
use crate::eval::{At, Call, Machine, ObjectId, Value};
use crate::ir::ItemKind;

fn upper_first(key: &str) -> String {
    let mut letters = key.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn literals(values: &Json) -> Option<String> {
    Some(values.as_array()?.iter().map(literal).collect::<Option<Vec<_>>>()?.join(", "))
}

/// The options of `mcp.NewTool`, or of `mcp.WithString` and its kin.
pub fn in_options(machine: &Machine<'_>, call: &Call) -> Option<Slot> {
    let syntax =
        call.syntax.as_ref().filter(|it| it.arguments.iter().all(|it| matches!(it.kind, ItemKind::Plain)))?;
    let package = syntax.callee.as_member()?.object.last_name()?.to_owned();
    let list =
        written_list(machine.span(call.at.on(syntax.brackets))?, syntax.arguments.iter().map(|it| it.range));
    let is_tool = syntax.callee.last_name() == Some("NewTool");
    Some(Slot::object(move |key, value| {
        let option = match key {
            "description" if is_tool => format!("WithDescription({})", literal(value)?),
            _ if is_tool => format!(
                "With{}Annotation({})",
                upper_first(Some(key).filter(|it| it.ends_with("Hint"))?),
                literal(value)?
            ),
            "required" => "Required()".into(),
            "enum" if value.items().iter().all(|it| it.as_str().is_some()) => {
                format!("Enum({})", literals(value)?)
            }
            _ => format!("{}({})", super::sdk::KEYWORDS.iter().find(|it| it.1 == key)?.0, literal(value)?),
        };
        Some(list.append(&format!("{package}.{option}")))
    }))
}

/// A literal of the official SDK's `Tool` or `ToolAnnotations`, or of `jsonschema.Schema`.
pub fn in_struct(machine: &Machine<'_>, id: ObjectId, at: At, path: &str) -> Option<Slot> {
    let syntax = machine[id].literal.as_ref().filter(|_| !path.starts_with(super::sdk::COMMUNITY))?;
    let package = syntax.class.as_ref()?.as_member()?.object.last_name()?.to_owned();
    let list = written_list(machine.span(at.on(syntax.range))?, syntax.properties.iter().map(|it| it.range));
    Some(Slot::object(move |key, value| {
        let written = match key {
            "description" | "pattern" | "format" | "title" | "readOnlyHint" | "idempotentHint" => {
                literal(value)?
            }
            "enum" => format!("[]any{{{}}}", literals(value)?),
            "minimum" | "maximum" => format!("{package}.Ptr({:?})", value.as_f64()?),
            "minLength" | "maxLength" | "minItems" | "maxItems" => {
                format!("{package}.Ptr({})", literal(value)?)
            }
            "annotations" if value.members().len() == 1 => {
                format!("&{package}.ToolAnnotations{{ReadOnlyHint: {}}}", value.get("readOnlyHint")?)
            }
            _ => return None,
        };
        Some(add_field(&list, &format!("{}: {written}", upper_first(key))))
    }))
}

/// gofmt aligns the values of neighbouring lines, so a new field goes after a blank one.
fn add_field(list: &List, field: &str) -> TextEdit {
    let mut edit = list.append(field);
    if edit.text.starts_with(['\r', '\n']) {
        edit.text.insert_str(0, list.span.file.newline());
    }
    edit
}

/// The tag of a struct's field, where it has no `jsonschema` yet.
pub fn in_tag(machine: &Machine<'_>, tag: Value, is_invopop: bool) -> Option<Slot> {
    let span: Span =
        machine.span(tag.at).filter(|it| it.text().starts_with('`') && !it.text().contains("jsonschema"))?;
    // A comment after the tag is aligned with its neighbours'.
    span.file.text()[span.range.end..].starts_with(['\r', '\n']).then_some(())?;
    Some(Slot::object(move |key, value| {
        let text = literal(value).filter(|text| key == "description" && !text.contains(['`', '=']))?;
        let name = if is_invopop { "jsonschema_description" } else { "jsonschema" };
        Some(edit::insert(&span.file, span.range.end - 1, format!(" {name}:{text}")))
    }))
}
