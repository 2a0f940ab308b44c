//! Definitions as their SDK sends them.

use rustc_hash::FxHashSet;
use toolvet_core::fault::{Fault, go};
use toolvet_core::{Json, Subject, SubjectKind};

use super::reflect::{self, Generator};
use super::{COMMUNITY, Definition, Found, OFFICIAL, Raw, handler, library_type, sdk_name};
use crate::compiled::{Writer, Written};
use crate::eval::{At, Kind, ObjectId, Value};
use crate::go::{Manifest, fix};

/// The fields whose key is not their name in lower camel case.
const KEYS: &[(&str, &str)] = &[
    ("URI", "uri"),
    ("URITemplate", "uriTemplate"),
    ("MIMEType", "mimeType"),
    ("Meta", "_meta"),
    ("Types", "type"),
    ("Ref", "$ref"),
    ("Defs", "$defs"),
    ("Schema", "$schema"),
    ("ID", "$id"),
    ("Comment", "$comment"),
    ("RawInputSchema", "inputSchema"),
    ("RawOutputSchema", "outputSchema"),
];
/// Fields that are pointers, and so are sent even when they are zero.
const POINTERS: &str = "Minimum Maximum ExclusiveMinimum ExclusiveMaximum MinLength MaxLength MinItems MaxItems Const Default \
    AdditionalProperties ReadOnlyHint DestructiveHint IdempotentHint OpenWorldHint";

/// The versions that decide how a type becomes a schema.
#[derive(Default)]
struct Generators {
    community: Option<Generator>,
}

pub fn definitions(writer: &mut Writer<'_, '_>, manifest: &Manifest) -> Vec<Written> {
    writer.machine.state::<Generators>().community =
        Some(Generator::of_community(manifest.version(COMMUNITY)));
    let all = std::mem::take(&mut writer.machine.state::<Found>().definitions);
    let named: Vec<_> = all.into_iter().map(|it| (it, writer.machine.get(it.value, "Name"))).collect();
    let read: FxHashSet<At> =
        named.iter().filter(|it| writer.machine.str(it.1).is_some()).map(|it| it.0.value.at).collect();
    let (mut seen, mut written) = (FxHashSet::default(), Vec::new());
    // Code that ran twice declares nothing new; the run that found the handler says more.
    let with_handler: FxHashSet<At> =
        named.iter().filter(|it| it.0.handler.is_some()).map(|it| it.1.at).collect();
    for (definition, name) in
        named.into_iter().filter(|it| it.0.handler.is_some() || !with_handler.contains(&it.1.at))
    {
        let at = definition.value.at;
        let is_broken = writer.machine.syntax(at.module).is_some_and(|module| module.has_error_in(at.range));
        match writer.machine.str(name).filter(|text| !text.is_empty()).map(String::from) {
            Some(text) if !is_broken && seen.insert((name.at, text.clone())) => {
                written.push(write(writer, definition, manifest))
            }
            None if definition.kind == SubjectKind::Tool && name.is_unknown() && !read.contains(&at) => {
                writer.machine.note_unread(at, name)
            }
            _ => {}
        }
    }
    written
}

fn write(writer: &mut Writer<'_, '_>, definition: Definition, manifest: &Manifest) -> Written {
    let mut json = writer.json(definition.value);
    let (mut assumed, takes_no_enum) = (false, definition.is_official && json.get("inputSchema").is_none());
    if definition.kind == SubjectKind::Tool {
        // What the SDK sends by default is no sign of what an unknown option does.
        if json.partial {
            for key in ["annotations", "inputSchema"] {
                json.set(
                    key,
                    Json {
                        partial: true,
                        ..json.get(key).filter(|_| key == "inputSchema").cloned().unwrap_or(Json::UNKNOWN)
                    },
                );
            }
        }
        assumed = add_schemas(writer, &mut json, definition, manifest);
        let sends_false = manifest.version(OFFICIAL).is_none_or(|version| version >= (1, 7));
        if let Some(hints) =
            json.get_mut("annotations").filter(|it| definition.is_official && sends_false && it.is_certain())
        {
            for key in ["readOnlyHint", "idempotentHint"]
                .into_iter()
                .filter(|key| hints.get(key).is_none())
                .collect::<Vec<_>>()
            {
                hints.set(key, false);
            }
        }
    }
    let handler = definition.handler.and_then(|it| handler::of(writer.machine, it, definition.is_official));
    let subject =
        Subject { conditional: true, assumed, takes_no_enum, ..Subject::new(definition.kind, json) };
    Written { subject, facts: std::mem::take(&mut writer.facts), handler }
}

/// Adds what is derived from the handler's types. True where that it is derived so is an assumption.
fn add_schemas(
    writer: &mut Writer<'_, '_>,
    json: &mut Json,
    definition: Definition,
    manifest: &Manifest,
) -> bool {
    let input = definition.handler.and_then(|it| handler::input_type(writer.machine, it));
    match (json.get("inputSchema"), input) {
        (None, Some(input)) if definition.is_official => {
            json.set("inputSchema", reflect::root(writer, input, Generator::Official))
        }
        (None, None) if definition.is_official => json.set("inputSchema", Json::UNKNOWN),
        (None, _) => {
            json.set("inputSchema", Json::object([("type", "".into()), ("properties", Json::empty_object())]))
        }
        (Some(own), Some(input)) if definition.is_wrapped && !own.is_wholly_certain() => {
            let generator = if manifest.imports("github.com/invopop/jsonschema") {
                Generator::Invopop
            } else {
                Generator::Plain
            };
            json.set("inputSchema", reflect::root(writer, input, generator));
            return true;
        }
        _ => {}
    }
    let output = definition.handler.filter(|_| definition.is_official && json.get("outputSchema").is_none());
    if let Some(output) = output.and_then(|it| handler::output_type(writer.machine, it)) {
        let facts = writer.facts.len();
        json.set("outputSchema", reflect::root(writer, output, Generator::Plain));
        writer.facts.truncate(facts);
    }
    false
}

pub fn special_json(writer: &mut Writer<'_, '_>, value: Value) -> Option<Json> {
    if let Some(raw) = writer.machine.model::<Raw>(value) {
        return Some(match *raw {
            Raw::Text(text) => writer.parsed(text),
            Raw::Value(value) => writer.deeper(|writer| writer.json(value)),
            Raw::PlainSchema(kind) => reflect::root(writer, kind, Generator::Plain),
            Raw::Schema(kind) => {
                let generator = writer.machine.state::<Generators>().community.unwrap_or(Generator::Plain);
                reflect::root(writer, kind, generator)
            }
        });
    }
    let Kind::Object(id) = value.kind else { return None };
    let call = writer.machine.state::<Found>().calls.get(&id).cloned();
    let (json, slot) = match library_type(writer.machine, value) {
        Some(path) => {
            let slot = call.as_ref().map_or_else(
                || fix::in_struct(writer.machine, id, value.at, &path),
                |it| fix::in_options(writer.machine, it),
            );
            (writer.deeper(|writer| structure(writer, id, value, &path)), slot)
        }
        // One of the project's own structs is written by its tags, or by a method.
        None if writer.machine[id].class.is_some() => (Json::UNKNOWN, None),
        None => {
            let call = call?;
            writer.machine.state::<Found>().calls.remove(&id);
            let json = writer.json(value.present());
            let slot = fix::in_options(writer.machine, &call);
            writer.machine.state::<Found>().calls.insert(id, call);
            (json, slot)
        }
    };
    let at = if value.at == At::NOWHERE {
        writer.machine.state::<Found>().calls.get(&id).map_or(value.at, |it| it.name_at)
    } else {
        value.at
    };
    Some(json.at(writer.anchor(at, slot)))
}

/// A library's struct, as `encoding/json` writes it.
fn structure(writer: &mut Writer<'_, '_>, id: ObjectId, value: Value, path: &str) -> Json {
    let (entries, open) = writer.machine.entries(value.present());
    let mut json = Json { partial: open, ..Json::empty_object() };
    for entry in
        entries.iter().filter(|entry| !matches!(&*entry.key, "PropertyOrder" | "Extra" | "Icons" | "Meta"))
    {
        let is_zero = writer.machine.truthy(entry.value) == Some(false)
            || writer.machine.length(entry.value) == Some(0)
                && entry.key == "Required"
                && sdk_name(path).is_none();
        if entry.value.is_nullish() || is_zero && !POINTERS.split_whitespace().any(|it| it == entry.key) {
            continue;
        }
        let key = KEYS
            .iter()
            .find(|it| it.0 == entry.key)
            .map_or_else(|| lower_first(&entry.key), |it| it.1.into());
        // An option's argument is written in the option.
        let own = writer.json_in(
            entry.value,
            if entry.key_at.contains(entry.value.at) { entry.key_at } else { value.at },
        );
        // mcp-go keeps the options' schema where it cannot derive one.
        if !own.is_null() {
            writer.put(&mut json, &key, entry.key_at, own);
        }
    }
    let input = writer.machine.entry(id, "InputSchema").map(|it| it.value);
    let raw = writer.machine.entry(id, "RawInputSchema").map(|it| it.value).filter(|it| !it.maybe);
    let is_written =
        raw.filter(|&it| matches!(writer.machine.model_ref::<Raw>(it), Some(Raw::Text(_) | Raw::Value(_))));
    if let (Some(raw), Some(Kind::Object(input))) = (is_written, input.map(|it| it.kind))
        && writer.machine.entry(input, "Type").is_some_and(|it| writer.machine.truthy(it.value) == Some(true))
    {
        writer.fact(Fault::Go(go::Fault::TwoSchemas), raw.at);
    }
    match json.members() {
        _ if open || !path.ends_with("jsonschema.Schema") => json,
        [] => true.into(),
        [only] if only.key == "not" && only.value.as_bool() == Some(true) => false.into(),
        _ => json,
    }
}

fn lower_first(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}
