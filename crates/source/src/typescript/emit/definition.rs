//! A registration as its SDK lists it.

use toolvet_core::fault::typescript::Fault;
use toolvet_core::json::Member;
use toolvet_core::{Anchor, Fact, Json, Pointer, SubjectKind};

use super::losses::{doc_comment, is_told, new_fact};
use super::schema::{Options, json_schema};
use super::{Output, anchor, json_of, note_open, object, object_anchor, plain_list, put, reuse};
use crate::eval::{At, Entry, Kind, Machine};
use crate::typescript::find::{Found, Registration, Route, Sdk};
use crate::typescript::fix::Syntax;
use crate::typescript::zod::{Form, Wrapper, is_optional, layers, zod_of};

/// A definition that is being written.
pub struct Draft<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub registration: &'m Registration,
    pub name: String,
    pub json: Json,
    /// The schema that is being written.
    pub pointer: Pointer,
    pub facts: Vec<Fact>,
}

/// The definition, and the facts about it, with pointers into it.
pub fn definition(machine: &mut Machine<'_>, registration: &Registration) -> (Json, Vec<Fact>) {
    let name = machine.text_of(registration.name).map(|name| name.as_str().to_owned()).unwrap_or_default();
    let json = Json::object([("name", json_of(machine, registration.name, &name))]);
    let mut draft = Draft { machine, registration, name, json, pointer: Pointer::ROOT, facts: Vec::new() };
    match (registration.route, registration.kind) {
        (Route::Listed, _) => draft.listed(),
        (_, SubjectKind::Tool) => draft.tool(),
        (_, SubjectKind::Prompt) => draft.prompt(),
        (_, SubjectKind::Resource | SubjectKind::Template) => draft.resource(),
    }
    draft.json.anchor = draft.root_anchor();
    let Draft { json, mut facts, .. } = draft;
    facts.retain(|fact| !is_told(fact, &json));
    (json, facts)
}

/// What is known of the result of `initialize`.
pub fn server_json(machine: &mut Machine<'_>) -> Json {
    let mut json = Json::empty_object();
    if let Some((info, options)) = machine.state::<Found>().server {
        let instructions = machine.get(options, "instructions");
        let info = ["name", "version"]
            .map(|key| (key, machine.get(info, key)))
            .map(|(key, value)| (key, json_of(machine, value, key)));
        json.set("serverInfo", Json::object(info.into_iter().filter(|(_, value)| !value.is_null())));
        if machine.text_of(instructions).is_some() {
            json.set("instructions", json_of(machine, instructions, "instructions"));
        }
    }
    json
}

impl Draft<'_, '_> {
    pub fn sdk(&self) -> Option<Sdk> {
        if let Route::Sdk(sdk) | Route::Alike(sdk) = self.registration.route { Some(sdk) } else { None }
    }

    pub fn field(&mut self, key: &str) -> Entry {
        let fields = self.registration.fields;
        let written = if let Kind::Object(id) = fields.kind { self.machine.entry(id, key) } else { None };
        Entry::new(key, written.map_or(At::NOWHERE, |entry| entry.key_at), self.machine.get(fields, key))
    }

    pub fn put(&mut self, key: &str, key_at: At, value: Json) {
        put(&mut self.json, key, anchor(self.machine, key_at, None), value);
    }

    /// Passes fields on as they are. An unknown one counts only where it is known to be there, or
    /// where a rule would take its absence for a fault.
    pub fn copy(&mut self, keys: &[&str]) {
        for &key in keys {
            let field = self.field(key);
            let matters =
                field.key_at != At::NOWHERE || matches!(key, "description" | "annotations" | "arguments");
            if field.value.kind != Kind::Undefined && (matters || !field.value.is_unknown()) {
                let json = json_of(self.machine, field.value, &self.name);
                self.put(key, field.key_at, json);
            }
        }
    }

    /// Takes over the facts about the schema under `key`.
    pub fn adopt(&mut self, key: &str, notes: Vec<Fact>) {
        let moved = |note: Fact| Fact { pointer: format!("/{key}{}", note.pointer).as_str().into(), ..note };
        self.facts.extend(notes.into_iter().map(moved));
    }

    fn root_anchor(&mut self) -> Anchor {
        let (fields, at) = (self.registration.fields, self.registration.statement);
        let Some(call) = &self.registration.positional else {
            return object_anchor(self.machine, fields, &self.name);
        };
        let list = plain_list(self.machine, at, &call.arguments);
        let syntax = list.map(|list| Syntax::Arguments { list, reuse: reuse(self.machine, at, &self.name) });
        anchor(self.machine, at, syntax)
    }

    fn listed(&mut self) {
        let (entries, open) = self.machine.entries(self.registration.fields);
        let sent = entries.into_iter().filter(|entry| {
            entry.key != "name" && !matches!(entry.value.kind, Kind::Undefined | Kind::Function(_))
        });
        for entry in sent {
            let json = match (entry.key.as_str(), zod_of(self.machine, entry.value)) {
                ("inputSchema", Some(_)) if self.registration.kind == SubjectKind::Tool => {
                    self.facts.push(new_fact(self.machine, Fault::ZodListed, entry.key_at));
                    Json::UNKNOWN
                }
                _ => json_of(self.machine, entry.value.present(), &self.name),
            };
            let notes = self.machine.state::<Output>().notes.get(&json.anchor).cloned().unwrap_or_default();
            self.adopt(&entry.key, notes);
            self.put(&entry.key, entry.key_at, json);
        }
        if let Kind::Object(id) = self.registration.fields.kind
            && let Some(key_at) = self.machine.entry(id, "name").map(|name| name.key_at)
            && let Some(name) = self.json.get("name").cloned()
        {
            self.put("name", key_at, name);
        }
        self.json.partial = open;
        note_open(self.machine, self.registration.fields);
    }

    fn resource(&mut self) {
        let key = if self.registration.kind == SubjectKind::Template { "uriTemplate" } else { "uri" };
        let uri = json_of(self.machine, self.registration.uri, &self.name);
        self.json.set(key, uri);
        self.copy(&["description", "mimeType"]);
        if self.sdk() != Some(Sdk::FastMcp) {
            self.copy(&["title", "icons", "size", "_meta"]);
            if !self.field("annotations").value.is_unknown() {
                self.copy(&["annotations"]);
            }
        }
    }

    fn prompt(&mut self) {
        if self.sdk() == Some(Sdk::FastMcp) {
            return self.copy(&["description", "arguments"]);
        }
        self.copy(&["title", "description"]);
        self.lost_comment();
        let field = self.field("argsSchema");
        if field.value.is_nullish() {
            return;
        }
        let shape = if zod_of(self.machine, field.value).is_some() {
            self.machine.get(field.value, "shape")
        } else {
            field.value
        };
        let (entries, open) = self.machine.entries(shape);
        note_open(self.machine, shape);
        let arguments: Vec<_> =
            entries.into_iter().enumerate().map(|(index, entry)| self.argument(index, entry)).collect();
        self.put("arguments", field.key_at, Json { partial: open, ..Json::array(arguments) });
    }

    fn argument(&mut self, index: usize, entry: Entry) -> Json {
        let (is_first, machine) = (self.sdk() == Some(Sdk::First), &mut *self.machine);
        let place = anchor(machine, entry.key_at, None);
        let mut members = vec![Member::new("name", Json::from(entry.key.as_str()).at(place))];
        let Some(zod) = zod_of(machine, entry.value).cloned() else {
            return Json { partial: true, ..object(members).at(place) };
        };
        // The first SDK looks only at the outermost call.
        let (description, optional) = if is_first {
            let outermost = Some(matches!(zod.form, Form::Wrapped(Wrapper::Optional, _)));
            let description =
                zod.description().map(|description| json_of(machine, description.value, &entry.key));
            (description, if zod.is_v4 { outermost } else { is_optional(machine, entry.value, false) })
        } else {
            (
                json_schema(machine, entry.value, Options::default()).0.remove("description"),
                is_optional(machine, entry.value, false),
            )
        };
        let hidden = layers(machine, entry.value)
            .find_map(|layer| layer.description().cloned())
            .filter(|_| description.is_none());
        members.extend(description.map(|description| Member::new("description", description)));
        members.push(Member::new("required", optional.map_or(Json::UNKNOWN, |optional| (!optional).into())));
        if let Some(hidden) = hidden {
            let fact =
                new_fact(machine, Fault::ArgumentTextHidden { name: entry.key.to_string() }, hidden.value.at);
            self.facts.push(Fact { pointer: Pointer::from("/arguments").index(index), ..fact });
        }
        Json { partial: matches!(zod.form, Form::Opaque(_)), ..object(members).at(place) }
    }

    /// A doc comment above a registration that has no description.
    pub fn lost_comment(&mut self) {
        let &Registration { statement, kind, .. } = self.registration;
        let Some((text, at)) =
            doc_comment(self.machine, statement).filter(|_| self.json.get("description").is_none())
        else {
            return;
        };
        let fault = Fault::DefinitionTextLost { kind, name: self.name.clone(), text };
        self.facts.push(new_fact(self.machine, fault, at));
    }
}
