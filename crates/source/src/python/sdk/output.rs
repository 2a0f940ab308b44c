//! The output schema that an SDK derives from a return annotation.

use toolvet_core::Json;

use super::function::Draft;
use super::version::Sdk;
use crate::eval::{ClassId, Kind, Machine, Value};
use crate::python::json;
use crate::python::runtime::class::inherits;
use crate::python::runtime::{enums, fields};
use crate::python::schema::{Declared, Style, Titles, generate, unwrap_type};
use crate::python::symbols::{last_part, library_name, library_path, type_arguments};

/// Types that become content blocks instead of structured content.
const CONTENT: &str = "Audio AudioContent CallToolResult ContentBlock EmbeddedResource File Image ImageContent \
    ResourceLink TextContent ToolResult";

enum Shape {
    Absent,
    Unknown,
    Itself,
    /// Under the key `result`.
    Wrapped,
}

pub(super) fn output_schema(machine: &mut Machine<'_>, draft: &Draft<'_>) -> Option<Json> {
    if let Some(given) = draft.options.entry("output_schema") {
        return (!given.value.is_nullish()).then(|| json::of(machine, given.value));
    }
    if !draft.sdk.has_output_schemas()
        || draft.options.option("structured_output").and_then(Value::as_bool) == Some(false)
    {
        return None;
    }
    let Some(signature) = draft.signature else { return Some(Json::UNKNOWN) };
    let (annotation, at) = signature.returns?;
    let (plain, _) = unwrap_type(machine, signature.env, annotation);
    let style =
        Style { uses_aliases: !draft.sdk.is_fastmcp_from((4, 0)), reads_strings: false, ..draft.sdk.style() };
    let (mut schema, suffix) = match shape(machine, draft.sdk, plain) {
        Shape::Absent => return None,
        Shape::Unknown => {
            machine.settled(plain);
            return Some(Json::UNKNOWN);
        }
        Shape::Itself => (generate(machine, style, &|generator| generator.root(plain)), "DictOutput"),
        Shape::Wrapped => {
            let result = [Declared::new("result", at, signature.env, Some(annotation))];
            let mut schema = generate(machine, style, &|generator| generator.object(&result, at));
            if !draft.sdk.is_official() {
                schema.set("x-fastmcp-wrap-result", true);
            }
            (schema, "Output")
        }
    };
    if style.titles == Titles::Everywhere && draft.sdk.is_official() && schema.get("title").is_none() {
        schema.set("title", format!("{}{suffix}", draft.own_name));
    }
    if let Kind::Class(class) = plain.kind {
        as_rebuilt_model(machine, draft.sdk, class, &mut schema);
    }
    Some(schema.at(json::anchor(machine, at, None)))
}

fn shape(machine: &Machine<'_>, sdk: Sdk, plain: Value) -> Shape {
    let (path, arguments) =
        (library_path(machine, plain).unwrap_or_default(), type_arguments(machine, plain));
    let (name, is_bare) = (last_part(&path), plain.is_unknown());
    let is_loose_list = matches!(name, "list" | "List")
        && arguments.iter().all(|&it| library_name(machine, it) == Some("Any"));
    let has_string_keys = arguments.first().is_some_and(|&key| library_name(machine, key) == Some("str"));
    if let Some(content) = content_in(machine, plain, 8) {
        let is_a_model = !matches!(content, "Image" | "Audio" | "CallToolResult");
        return match (sdk.is_official_1() && is_a_model, content) {
            (false, _) => Shape::Absent,
            (true, "ContentBlock" | "ResourceLink") => Shape::Unknown,
            (true, _) => {
                if is_bare {
                    Shape::Itself
                } else {
                    Shape::Wrapped
                }
            }
        };
    }
    match (machine.plain(plain).kind, sdk.is_official()) {
        (Kind::Class(class), _) if fields::has_fields(machine, class) => Shape::Itself,
        (Kind::Class(class), true) if enums::is_enum(machine, class) => Shape::Absent,
        (Kind::Class(class), false) if enums::is_enum(machine, class) => Shape::Wrapped,
        (Kind::Null, true) => Shape::Wrapped,
        (Kind::Null, false) => Shape::Absent,
        _ if path.is_empty() => Shape::Unknown,
        _ if name == "Any" => Shape::Absent,
        (_, true) if is_bare && ["dict", "list", "tuple", "set", "object"].contains(&path.as_str()) => {
            Shape::Absent
        }
        (_, true) if (path == "dict" || name == "Dict" && !sdk.is_official_1()) && has_string_keys => {
            Shape::Itself
        }
        (_, false) if matches!(name, "dict" | "Dict" | "Mapping") => Shape::Itself,
        (_, false) if sdk.is_on_mcp_2() && (name == "bytes" || is_loose_list) => Shape::Absent,
        _ if is_bare && !path.starts_with("typing.") && !crate::python::runtime::is_builtin_type(&path) => {
            Shape::Unknown
        }
        _ => Shape::Wrapped,
    }
}

/// The official SDK copies the fields of a class that is not a model into a new model.
fn as_rebuilt_model(machine: &Machine<'_>, sdk: Sdk, class: ClassId, schema: &mut Json) {
    let is_dataclass = fields::is_dataclass(machine, class);
    if !(is_dataclass && sdk.is_official() || inherits(machine, class, "TypedDict") && sdk.is_official_1()) {
        return;
    }
    schema.remove("description");
    let mut required = schema.remove("required").unwrap_or_default().into_items();
    if let Some(properties) = schema.get_mut("properties") {
        properties.edit_members(|members| {
            if is_dataclass {
                required = members
                    .iter()
                    .filter(|it| it.value.get("default").is_none())
                    .map(|it| it.key.as_str().into())
                    .collect();
                return;
            }
            let optional =
                members.iter_mut().filter(|it| required.iter().all(|name| name.as_str() != Some(&it.key)));
            optional.for_each(|member| member.value.set("default", Json::NULL));
        });
    }
    if !required.is_empty() {
        schema.set("required", Json::array(required));
    }
}

fn content_in(machine: &Machine<'_>, annotation: Value, depth: usize) -> Option<&'static str> {
    let path = library_path(machine, annotation).filter(|path| path.contains("mcp"));
    let own = CONTENT.split(' ').find(|&name| path.as_deref().map(last_part) == Some(name));
    let inner = type_arguments(machine, annotation).into_iter().take(depth);
    own.or_else(|| inner.into_iter().find_map(|inner| content_in(machine, inner, depth - 1)))
}
