//! Definitions that are written out, as in `Tool(name=..., inputSchema=...)`, and their list handlers.

use toolvet_core::{Json, SubjectKind};

use super::{Component, ComponentId, Registered, ServerId, handler, likely_sdk, registry, stdout};
use crate::eval::{At, Call, Entry, Kind, Machine, Model, ObjectId, Value};
use crate::python::json::{self, WroteAssumed, camel_case};
use crate::python::symbols::made;

/// The protocol's models that make up a definition, besides those of [`KINDS`].
const PARTS: &[&str] = &["ToolAnnotations", "Annotations", "Icon", "PromptArgument", "ToolExecution"];

const KINDS: [(&str, &str, SubjectKind); 4] = [
    ("Tool", "list_tools", SubjectKind::Tool),
    ("Prompt", "list_prompts", SubjectKind::Prompt),
    ("Resource", "list_resources", SubjectKind::Resource),
    ("ResourceTemplate", "list_resource_templates", SubjectKind::Template),
];

pub fn wire_name(field: &str) -> String {
    if field.trim_start_matches('_') == "meta" { "_meta".into() } else { camel_case(field) }
}

/// Renames the keys that are snake-case spellings of `known` ones.
fn accept_snake_case(object: &mut Json, known: &[&str]) {
    for name in known {
        if object.get(name).is_none() {
            object.edit_members(|members| {
                members
                    .iter_mut()
                    .find(|it| wire_name(&it.key) == *name)
                    .into_iter()
                    .for_each(|it| it.key = (*name).into())
            });
        }
    }
}

pub fn accept_snake_case_hints(definition: &mut Json) {
    if let Some(hints) = definition.get_mut("annotations") {
        accept_snake_case(hints, &["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]);
    }
}

/// An instance of one of the protocol's own models.
pub struct Message {
    /// A map.
    pub fields: ObjectId,
    pub call: Call,
    component: Option<(ComponentId, SubjectKind)>,
}

impl Message {
    pub(super) fn make(machine: &mut Machine<'_>, class: &str, call: &Call) -> Option<Value> {
        let kind = KINDS.iter().find(|it| it.0 == class).map(|it| it.2);
        (kind.is_some() || PARTS.contains(&class)).then_some(())?;
        let Kind::Object(fields) = machine.map_of(call.named.iter().cloned(), false, call.at).kind else {
            return None;
        };
        call.more_named.into_iter().for_each(|more| machine.widen(fields, more));
        Some(Self::of(machine, fields, kind, call))
    }

    fn of(machine: &mut Machine<'_>, fields: ObjectId, kind: Option<SubjectKind>, call: &Call) -> Value {
        let kind = kind.filter(|_| !machine.is_tracing());
        let component = kind.map(|kind| (Component::new(kind, call.at).add(machine), kind));
        let message = machine.new_model(Self { fields, call: call.clone(), component }, call.at);
        component.into_iter().for_each(|(id, _)| registry(machine)[id].written = Some(message));
        message
    }
}

impl Model for Message {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        let held = machine.entry(self.fields, name).map(|entry| entry.value);
        let is_field = !name.starts_with("model_") && !["copy", "dict"].contains(&name);
        held.or((is_field && !machine[self.fields].open).then(|| at.value(Kind::Null)))
    }

    fn call_method(&self, machine: &mut Machine<'_>, this: Value, name: &str, call: &Call) -> Option<Value> {
        let fields = machine.copied(this.at.value(Kind::Object(self.fields)), call.option("deep").is_some());
        match (name, fields.kind) {
            ("model_dump" | "dict", _) => Some(fields),
            ("model_copy" | "copy", Kind::Object(fields)) => {
                call.option("update").into_iter().for_each(|changes| machine.spread(fields, changes));
                registry(machine).removed.extend(self.component.map(|(id, _)| id));
                Some(Self::of(machine, fields, self.component.map(|(_, kind)| kind), &self.call))
            }
            _ => None,
        }
    }

    fn assign(&self, machine: &mut Machine<'_>, key: Value, value: Value) {
        match machine.key_of(key) {
            Some(name) => machine.put(self.fields, Entry::new(name, key.at, value)),
            None => machine.widen(self.fields, key),
        }
    }
}

pub(super) fn add_handler(
    machine: &mut Machine<'_>,
    server: ServerId,
    method: &str,
    function: Value,
    takes_request: bool,
) {
    let sdk = registry(machine)[server].sdk;
    stdout::note_handler(machine, sdk, function);
    if method == "call_tool" {
        registry(machine)[server].dispatcher = Some(handler::dispatcher(function, takes_request));
    }
    let kind = KINDS.iter().find(|it| it.1 == method);
    registry(machine).list_handlers.extend(kind.map(|it| (server, it.2, function)));
}

/// Runs the list handlers. They wait until here, because they may use names that are defined after them.
pub fn run_list_handlers(machine: &mut Machine<'_>) {
    let mut open_lists = Vec::new();
    for (server, kind, function) in std::mem::take(&mut registry(machine).list_handlers) {
        let result =
            machine.at_top(|it| it.task(|it| it.call(function, Value::UNKNOWN, &Call::unknown(function.at))));
        let choices = machine.choices(result);
        let is_uncertain = choices.len() > 1 || registry(machine)[server].made.is_none();
        for result in choices {
            let wrapper = made(machine, result);
            let wrapped = wrapper.and_then(|it| {
                it.call.named.iter().find(|it| camel_case(&it.key) == kind.list_key()).cloned()
            });
            let items = machine.items(wrapped.map_or(result, |entry| entry.value));
            registry(machine).incomplete |= items.is_empty() && kind == SubjectKind::Tool;
            let choices = |item: Value| {
                machine.choices(item).into_iter().map(move |it| it.maybe_if(!item.is_certain()))
            };
            for item in items.into_iter().flat_map(choices).collect::<Vec<_>>() {
                match component_in(machine, kind, item) {
                    Some(id) => registry(machine)[server].entries.push((id, is_uncertain || item.maybe)),
                    None => open_lists.push((kind, function, item)),
                }
            }
        }
    }
    write_definitions(machine);
    for (kind, function, item) in open_lists {
        // The search may have come to the same definitions by another way.
        if super::catalog::has_strays(registry(machine), kind) {
            registry(machine).incomplete = true;
        } else {
            let name =
                machine.closure(function).and_then(|it| Some(it.env.at(it.syntax.name.as_ref()?.range)));
            machine.note_unread(name.unwrap_or(function.at), item);
        }
    }
}

fn component_in(machine: &mut Machine<'_>, kind: SubjectKind, item: Value) -> Option<ComponentId> {
    if let Some(message) = machine.model::<Message>(item) {
        let is_named = ["name", "uri", "uriTemplate"]
            .iter()
            .any(|key| machine.entry(message.fields, key).is_some_and(|it| !it.value.is_unknown()));
        return message.component.map(|(id, _)| id).filter(|_| {
            is_named || machine.entry(message.fields, "inputSchema").is_some_and(|it| !it.value.is_unknown())
        });
    }
    if machine.object(item).is_some_and(|object| object.is_map) {
        return Some(Component { written: Some(item), ..Component::new(kind, item.at) }.add(machine));
    }
    machine.model_ref::<Registered>(item).map(|registered| registered.id)
}

fn write_definitions(machine: &mut Machine<'_>) {
    let is_on_mcp_2 = registry(machine).components.iter().any(|it| it.written.is_some())
        && likely_sdk(machine).is_on_mcp_2();
    for id in (0..registry(machine).components.len()).map(ComponentId) {
        let Component { written: Some(written), at, is_assumed, .. } = registry(machine)[id] else {
            continue;
        };
        let (definition, variants) = machine.with_variants(&mut |machine| {
            let mut definition = machine.task(|machine| json::of(machine, written));
            // Only `mcp` 2 has these spellings, so code that uses one is written for it.
            if definition.get("input_schema").is_some() || is_on_mcp_2 {
                accept_snake_case(
                    &mut definition,
                    &["inputSchema", "outputSchema", "mimeType", "uriTemplate", "_meta"],
                );
                accept_snake_case_hints(&mut definition);
            }
            definition
        });
        let is_assumed = std::mem::take(&mut machine.state::<WroteAssumed>().0) || is_assumed;
        let is_known = |key: &str| definition.get(key).is_some_and(Json::is_certain);
        let is_described = is_known("inputSchema") && is_known("description");
        // One without content is only passed along, as in a proxy.
        let has_content = is_known("name")
            || is_known("uri")
            || is_described
            || variants.iter().any(|it| it.get("name").is_some_and(Json::is_certain));
        if has_content && !machine.syntax(at.module).is_some_and(|module| module.has_error_in(at.range)) {
            let facts = super::notes::noted_facts(machine, &definition);
            let component = &mut registry(machine)[id];
            *component = Component {
                definition,
                variants,
                facts,
                is_assumed,
                written: Some(written),
                ..Component::new(component.kind, at)
            };
        }
    }
}
