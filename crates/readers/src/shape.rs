//! Finds the tool lists in a document, wherever they were put.

use rustc_hash::FxHashSet;
use toolvet_core::json::Member;
use toolvet_core::text::{code, list};
use toolvet_core::{Catalog, Json, Origin, Revision, Subject, SubjectKind};

use crate::spelling;

/// How much doubt a document is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// It was found in a folder, so it must hold a tool with an input schema.
    Certain,
    /// The user named it, so a list of broken tools, or of prompts alone, counts too.
    Generous,
}

const SCHEMA_KEYS: [&str; 2] = ["inputSchema", "input_schema"];

/// What an object without a proper input schema may hold and still be taken for a tool. This keeps
/// out a `package.json`, which has a name and a description too.
const TOOL_KEYS: [&str; 12] = [
    "name",
    "title",
    "description",
    "annotations",
    "outputSchema",
    "execution",
    "icons",
    "_meta",
    "parameters",
    "schema",
    "input",
    "arguments",
];

/// Each catalog is named by its label in the document, or not at all where there is only one.
pub fn catalogs(mut values: Vec<Json>, search: Search) -> Vec<Catalog> {
    let root = if values.len() == 1 { values.remove(0) } else { Json::array(values) };
    let mut found = Vec::new();
    collect(root, &Place { label: "", revision: None, search }, &mut found);
    if let [only] = &mut found[..] {
        only.name.clear();
        return found;
    }
    let mut labels = FxHashSet::default();
    for (position, catalog) in found.iter_mut().enumerate() {
        if catalog.name.is_empty() || !labels.insert(catalog.name.clone()) {
            catalog.name = format!("{}{}", catalog.name, position + 1);
        }
    }
    found
}

/// Why a value is not a tool list.
pub fn describe(value: &Json) -> String {
    if let Some(message) = value.pointer("/error/message").and_then(Json::as_str) {
        return format!("it is an error response: {}", code(message));
    }
    match (value.get("tools"), value.members()) {
        (Some(tools), _) => format!("its `tools` is {}, not an array of tools", tools.describe()),
        (None, []) => format!("it holds {} with no tool in it", value.describe()),
        (None, members) => {
            format!(
                "no tool was found under its keys {}",
                list(members.iter().map(|member| code(&member.key)), "and")
            )
        }
    }
}

#[derive(Clone, Copy)]
struct Place<'a> {
    label: &'a str,
    revision: Option<Revision>,
    search: Search,
}

fn collect(value: Json, place: &Place<'_>, found: &mut Vec<Catalog>) {
    let place = &Place { revision: named_revision(&value).or(place.revision), ..*place };
    if value.items().iter().any(|item| item.get("jsonrpc").is_some()) {
        collect_messages(value.into_items(), place, found);
    } else if is_list_result(&value, place.search) {
        found.push(catalog(value, place));
    } else if is_tool(&value, place.search) {
        found.push(catalog(Json::object([("tools", Json::array([value]))]), place));
    } else if is_tool_collection(&value, place.search) {
        found.push(catalog(Json::object([("tools", value)]), place));
    } else if value.is_object() {
        let own_label = label(&value).map(String::from);
        for Member { key, value, .. } in value.into_members() {
            let is_envelope = matches!(key.as_str(), "result" | "root");
            let label = own_label.as_deref().unwrap_or(if is_envelope { place.label } else { &key });
            collect(
                value,
                &Place { label, search: if is_envelope { place.search } else { Search::Certain }, ..*place },
                found,
            );
        }
    } else {
        let place = Place { label: "", search: Search::Certain, ..*place };
        value.into_items().into_iter().for_each(|item| collect(item, &place, found));
    }
}

/// A log of JSON-RPC messages: pages join up, and a list that starts again replaces the earlier one.
fn collect_messages(messages: Vec<Json>, place: &Place<'_>, found: &mut Vec<Catalog>) {
    let mut whole = Catalog::new(place.label, Origin::Saved);
    let mut unfinished = FxHashSet::default();
    for result in messages.into_iter().filter_map(|mut message| message.remove("result")) {
        whole.revision = named_revision(&result).unwrap_or(whole.revision);
        if !is_list_result(&result, Search::Generous) {
            if result.get("capabilities").is_some() {
                whole.server = result;
            }
            continue;
        }
        let page = catalog(result, place);
        for kind in SubjectKind::ALL.into_iter().filter(|&kind| page.of_kind(kind).next().is_some()) {
            if !unfinished.remove(&kind) {
                whole.subjects.retain(|subject| subject.kind != kind);
            }
            unfinished.extend((!page.complete).then_some(kind));
        }
        whole.subjects.extend(page.subjects);
    }
    whole.complete = unfinished.is_empty();
    let has_tool = whole.tools().any(|(_, tool)| is_tool(&tool.definition, Search::Certain));
    found.extend(
        (has_tool || (place.search == Search::Generous && !whole.subjects.is_empty())).then_some(whole),
    );
}

fn catalog(mut result: Json, place: &Place<'_>) -> Catalog {
    let mut catalog = Catalog::new(label(&result).unwrap_or(place.label), Origin::Saved);
    catalog.revision = place.revision.unwrap_or_default();
    spelling::respell_result(&mut result);
    catalog.complete = result.get("nextCursor").is_none();
    // A bundle's manifest names its tools but has no place for their schemas.
    let is_bundle = ["manifest_version", "dxt_version"].iter().any(|key| result.get(key).is_some());
    for kind in SubjectKind::ALL {
        let Some(collection) = result.remove(kind.list_key()) else { continue };
        catalog.complete &= !collection.partial;
        for definition in entries(collection) {
            let mut definition = spelling::respell(kind, definition);
            if is_bundle && kind == SubjectKind::Tool && definition.get("inputSchema").is_none() {
                definition.set("inputSchema", Json::UNKNOWN);
                catalog.complete = false;
            }
            catalog.complete &= !toolvet_core::export::restore_unknowns(&mut definition);
            let conditional = toolvet_core::export::take_alternative(&mut definition);
            catalog.subjects.push(Subject { conditional, ..Subject::new(kind, definition) });
        }
    }
    catalog.subjects.retain(|subject| !is_bundle || subject.kind == SubjectKind::Tool);
    catalog.server = result;
    catalog
}

/// The items of an array, or the values of a map with each key as the name.
fn entries(collection: Json) -> Vec<Json> {
    if !collection.is_object() {
        return collection.into_items();
    }
    let named = |Member { key, anchor, mut value }: Member| {
        if value.get("name").is_none() {
            value.edit_members(|members| {
                members.insert(0, Member::new("name", Json::from(key.as_str()).at(anchor)))
            });
        }
        value
    };
    collection.into_members().into_iter().map(named).collect()
}

fn is_list_result(value: &Json, search: Search) -> bool {
    let has_array = |key: &str| value.get(key).is_some_and(|list| list.as_array().is_some());
    let has_other_list = || {
        let is_definition = |item: &Json| item.get("name").is_some() || item.get("uri").is_some();
        let keys = ["prompts", "resources", "resourceTemplates", "resource_templates"];
        keys.iter().filter_map(|key| value.get(key)).any(|list| list.items().iter().any(is_definition))
    };
    value.get("tools").is_some_and(|tools| is_tool_collection(tools, search))
        || (search == Search::Generous && (has_array("tools") || has_other_list()))
}

fn is_tool_collection(value: &Json, search: Search) -> bool {
    let (items, members) = (value.items(), value.members());
    let is_keyed_tool = |member: &Member| {
        has_schema(&member.value) && member.value.get("description").is_none_or(|text| !text.is_object())
    };
    items.iter().any(|item| is_tool(item, Search::Certain))
        || (!items.is_empty() && items.iter().all(|item| is_tool(item, search)))
        || (members.iter().all(|member| member.value.is_object())
            && !members.iter().any(|member| member.value.get("tools").is_some())
            && members.iter().filter(|member| is_keyed_tool(member)).count() * 2 >= members.len().max(1))
}

fn is_tool(value: &Json, search: Search) -> bool {
    let value = spelling::wrapped_function(value).unwrap_or(value);
    let is_tool_key = |key: &str| TOOL_KEYS.contains(&key) || key.to_lowercase().contains("schema");
    let is_flawed_tool = || {
        let keys = || value.members().iter().map(|member| member.key.as_str());
        keys().any(|key| SCHEMA_KEYS.contains(&key))
            || (value.get("name").is_some() && keys().count() > 1 && keys().all(is_tool_key))
    };
    (value.get_str("name").is_some() && has_schema(value)) || (search == Search::Generous && is_flawed_tool())
}

fn has_schema(value: &Json) -> bool {
    SCHEMA_KEYS.iter().any(|key| value.get(key).is_some_and(Json::is_object))
        || value.get("parameters").is_some_and(|schema| schema.get_str("type") == Some("object"))
}

fn label(value: &Json) -> Option<&str> {
    ["/name", "/serverInfo/name", "/server/name", "/server"]
        .iter()
        .find_map(|place| value.pointer(place)?.as_str())
}

fn named_revision(value: &Json) -> Option<Revision> {
    ["protocolVersion", "protocol_version"].iter().find_map(|key| value.get_str(key)?.parse().ok())
}
