//! mcp-go's constructors and their options. An option is the symbol that its call gave, and is
//! read when it is applied.

use toolvet_core::SubjectKind;

use super::{COMMUNITY, Found, Raw, define, sdk_name};
use crate::eval::{At, Call, Entry, Kind, Machine, ObjectId, Value};
use crate::go::lower::TYPES;

/// Each option of a parameter that sets one keyword to its argument.
pub const KEYWORDS: &[(&str, &str)] = &[
    ("Description", "description"),
    ("Title", "title"),
    ("Min", "minimum"),
    ("Max", "maximum"),
    ("MultipleOf", "multipleOf"),
    ("MinLength", "minLength"),
    ("MaxLength", "maxLength"),
    ("Pattern", "pattern"),
    ("MinItems", "minItems"),
    ("MaxItems", "maxItems"),
    ("UniqueItems", "uniqueItems"),
    ("MinProperties", "minProperties"),
    ("MaxProperties", "maxProperties"),
    ("Items", "items"),
    ("Properties", "properties"),
    ("PropertyNames", "propertyNames"),
    ("AdditionalProperties", "additionalProperties"),
];

/// What `NewTool` sends unless it is told otherwise.
const HINTS: [(&str, bool); 4] =
    [("ReadOnlyHint", false), ("DestructiveHint", true), ("IdempotentHint", false), ("OpenWorldHint", true)];

pub fn call(machine: &mut Machine<'_>, callee: Value, name: &str, call: &Call) -> Option<Value> {
    let (kind, keys): (_, &[&str]) = match name {
        "NewTool" => (SubjectKind::Tool, &["Name"]),
        "NewToolWithRawSchema" => (SubjectKind::Tool, &["Name", "Description", "RawInputSchema"]),
        "NewPrompt" => (SubjectKind::Prompt, &["Name"]),
        "NewResource" => (SubjectKind::Resource, &["URI", "Name"]),
        "NewResourceTemplate" => (SubjectKind::Template, &["URITemplate", "Name"]),
        // An option that the project applies itself.
        _ if name.ends_with("()")
            && let Kind::Object(target) = call.argument(0).kind =>
        {
            apply(machine, callee, target, call.at);
            return Some(Value::UNDEFINED);
        }
        _ => return None,
    };
    let id = structure(machine, name.trim_start_matches("New").trim_end_matches("WithRawSchema"));
    keys.iter()
        .enumerate()
        .for_each(|(index, key)| machine.put(id, Entry::new(*key, At::NOWHERE, call.argument(index))));
    if name == "NewTool" {
        let (input, hints) =
            (input_of(machine, id, call.at), part(machine, id, "Annotations", "ToolAnnotation"));
        set_word(machine, input, "Type", "object", call.at);
        HINTS.iter().for_each(|(key, value)| {
            machine.put(hints, Entry::new(*key, At::NOWHERE, At::NOWHERE.value(Kind::Bool(*value))))
        });
        [id, hints]
            .into_iter()
            .for_each(|made| _ = machine.state::<Found>().calls.insert(made, call.clone()));
    }
    apply_all(machine, call.arguments.get(keys.len()..).unwrap_or_default(), id, call.at);
    let value = call.at.value(Kind::Object(id));
    define(machine, kind, value, false);
    Some(value)
}

pub fn type_argument(machine: &mut Machine<'_>, call: &Call) -> Value {
    call.option(TYPES).and_then(|types| machine.items(types).first().copied()).unwrap_or(Value::UNKNOWN)
}

fn structure(machine: &mut Machine<'_>, name: &str) -> ObjectId {
    let id = machine.new_object();
    machine.state::<Found>().types.insert(id, format!("{COMMUNITY}/mcp.{name}"));
    id
}

/// A field that is a struct, made where it is still zero.
fn part(machine: &mut Machine<'_>, owner: ObjectId, key: &str, name: &str) -> ObjectId {
    if let Some(Kind::Object(id)) = machine.entry(owner, key).map(|entry| entry.value.kind) {
        return id;
    }
    let id = structure(machine, name);
    machine.put(owner, Entry::new(key, At::NOWHERE, At::NOWHERE.value(Kind::Object(id))));
    id
}

fn input_of(machine: &mut Machine<'_>, tool: ObjectId, at: At) -> ObjectId {
    let input = part(machine, tool, "InputSchema", "ToolInputSchema");
    if machine.entry(input, "Properties").is_none() {
        let (properties, required) = (machine.map_of([], false, at), machine.new_list(Vec::new(), at));
        machine.put(input, Entry::new("Properties", At::NOWHERE, properties));
        machine.put(input, Entry::new("Required", At::NOWHERE, required));
    }
    input
}

fn set_word(machine: &mut Machine<'_>, id: ObjectId, key: &str, word: &str, at: At) {
    let word = machine.word(word, at);
    machine.put(id, Entry::new(key, At::NOWHERE, word));
}

fn apply_all(machine: &mut Machine<'_>, options: &[Value], target: ObjectId, at: At) {
    for &option in options {
        machine.perhaps(option.maybe, |machine| {
            machine.for_each_choice(option.present(), &mut |machine, option| {
                machine.nested(|machine| apply(machine, option, target, at));
                Value::UNDEFINED
            })
        });
    }
}

fn apply(machine: &mut Machine<'_>, option: Value, target: ObjectId, at: At) {
    if let Kind::Function(_) = option.kind {
        machine.apply(option, Value::UNKNOWN, &[at.value(Kind::Object(target))]);
        return;
    }
    let made = machine
        .as_result(option)
        .and_then(|(maker, call)| Some((machine.path_of(maker)?, std::rc::Rc::clone(call))));
    let is_read = made.is_some_and(|(path, call)| {
        let name = sdk_name(&path).map_or("", |it| it.0);
        if machine[target].is_map {
            of_parameter(machine, name, &call, target)
        } else {
            of_definition(machine, name, &call, target)
        }
        .is_some()
    });
    if !is_read {
        machine.widen(target, option);
    }
}

fn of_definition(machine: &mut Machine<'_>, name: &str, call: &Call, target: ObjectId) -> Option<()> {
    let first = call.argument(0);
    let (owner, key, value) = match name.strip_prefix("With")? {
        "Description" | "PromptDescription" | "ResourceDescription" | "TemplateDescription" => {
            (target, "Description", first)
        }
        "MIMEType" | "TemplateMIMEType" => (target, "MIMEType", first),
        "ToolTitle" => (target, "Title", first),
        "ToolAnnotation" => (target, "Annotations", machine.copied(first, false)),
        "RawInputSchema" | "RawOutputSchema" => (target, &name[4..], first),
        own @ ("InputSchema" | "OutputSchema") => {
            let kind = type_argument(machine, call);
            let key = if own == "InputSchema" { "RawInputSchema" } else { "RawOutputSchema" };
            (target, key, machine.new_model(Raw::Schema(kind), call.at))
        }
        "SchemaAdditionalProperties" => (input_of(machine, target, call.at), "AdditionalProperties", first),
        "Argument" => return add_argument(machine, call, target),
        own @ ("String" | "Number" | "Integer" | "Boolean" | "Array" | "Object" | "Any") => {
            return add_parameter(machine, own, call, target);
        }
        "ToolIcons" | "DeferLoading" | "TaskSupport" | "Annotations" | "TemplateAnnotations" => {
            return Some(());
        }
        own => {
            (part(machine, target, "Annotations", "ToolAnnotation"), own.strip_suffix("Annotation")?, first)
        }
    };
    if let (Kind::Object(copy), Some(kind)) = (value.kind, super::library_type(machine, first)) {
        machine.state::<Found>().types.insert(copy, kind);
    }
    machine.put(owner, Entry { shared: !call.at.contains(value.at), ..Entry::new(key, call.at, value) });
    Some(())
}

fn schema_of(
    machine: &mut Machine<'_>,
    kind: &str,
    options: &[Value],
    call: &Call,
) -> Option<(Value, ObjectId)> {
    let schema = machine.map_of([], false, call.at);
    let Kind::Object(id) = schema.kind else { return None };
    if kind != "Any" {
        set_word(machine, id, "type", &kind.to_lowercase(), call.name_at);
    }
    if kind == "Object" {
        let properties = machine.map_of([], false, call.at);
        machine.put(id, Entry::new("properties", At::NOWHERE, properties));
    }
    apply_all(machine, options, id, call.at);
    Some((schema, id))
}

fn add_parameter(machine: &mut Machine<'_>, kind: &str, call: &Call, tool: ObjectId) -> Option<()> {
    let (name, input) = (call.argument(0), input_of(machine, tool, call.at));
    let (schema, id) = schema_of(machine, kind, call.arguments.get(1..)?, call)?;
    machine.state::<Found>().calls.insert(id, call.clone());
    let [properties, required] =
        ["Properties", "Required"].map(|key| machine.entry(input, key).map_or(Value::UNKNOWN, |it| it.value));
    if let (Some(flag), Kind::List(required)) =
        (machine.entry(id, "required").map(|it| it.value), required.kind)
        && let Kind::Bool(_) = flag.kind
    {
        machine.push(required, &[name.maybe_if(flag.maybe)]);
        machine.put(id, Entry::new("required", At::NOWHERE, Value::UNDEFINED));
    }
    machine.set_index(properties, name, schema);
    Some(())
}

fn add_argument(machine: &mut Machine<'_>, call: &Call, prompt: ObjectId) -> Option<()> {
    let argument = machine.map_of([Entry::new("name", At::NOWHERE, call.argument(0))], false, call.at);
    let Kind::Object(id) = argument.kind else { return None };
    apply_all(machine, call.arguments.get(1..)?, id, call.at);
    let mut all =
        machine.entry(prompt, "Arguments").map(|it| it.value).map(|it| machine.items(it)).unwrap_or_default();
    all.push(argument);
    let all = machine.new_list(all, call.at);
    machine.put(prompt, Entry::new("Arguments", At::NOWHERE, all));
    Some(())
}

fn of_parameter(machine: &mut Machine<'_>, name: &str, call: &Call, schema: ObjectId) -> Option<()> {
    let (key, value) = match name {
        "Required" | "RequiredArgument" => ("required", call.at.value(Kind::Bool(true))),
        "ArgumentDescription" => ("description", call.argument(0)),
        "Enum" => ("enum", machine.new_list(call.arguments.clone(), call.at)),
        "WithStringEnumItems" => {
            let (items, id) = schema_of(machine, "String", &[], call)?;
            machine.put(id, Entry::new("enum", At::NOWHERE, call.argument(0)));
            ("items", items)
        }
        _ if name.starts_with("Default") => ("default", call.argument(0)),
        _ if let Some(kind) = name.strip_prefix("With").and_then(|it| it.strip_suffix("Items")) => {
            ("items", schema_of(machine, kind, &call.arguments, call)?.0)
        }
        _ => (KEYWORDS.iter().find(|it| it.0 == name)?.1, call.argument(0)),
    };
    machine.put(schema, Entry::new(key, call.name_at, value));
    Some(())
}
