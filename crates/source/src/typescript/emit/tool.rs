//! What each SDK makes of a tool's schemas, and what it cannot take.

use toolvet_core::fault::typescript::{Fault, Root};
use toolvet_core::{Fact, Json, Pointer};

use super::definition::Draft;
use super::json_of;
use super::losses::new_fact;
use super::schema::{Options, json_schema};
use crate::eval::{At, Entry, Kind, Value};
use crate::typescript::find::{Route, Sdk};
use crate::typescript::schemas::Standard;
use crate::typescript::vocabulary::{HINTS, SCHEMA_KEYS};
use crate::typescript::zod::{Form, Wrapper, layers, object_schema, zod_of};

/// What was given as a schema.
#[derive(Clone, Copy, PartialEq)]
enum Given {
    Nothing,
    Zod,
    Shape,
    JsonSchema,
    Unknown,
}

fn no_parameters() -> Json {
    Json::object([("type", "object".into()), ("properties", Json::empty_object())])
}

impl Draft<'_, '_> {
    pub fn tool(&mut self) {
        let sdk = self.sdk();
        if sdk != Some(Sdk::FastMcp) {
            self.copy(&["title"]);
        }
        self.copy(&["description"]);
        self.lost_comment();
        self.schema("inputSchema", if sdk == Some(Sdk::FastMcp) { "parameters" } else { "inputSchema" });
        self.schema("outputSchema", "outputSchema");
        self.pointer = Pointer::ROOT.key("inputSchema");
        self.copy(&["annotations", "_meta"]);
        match self.registration.route {
            Route::Sdk(Sdk::First) => {
                let is_task = self.registration.is_task;
                self.copy(if is_task { &["execution"] } else { &[] });
                if self
                    .json
                    .get("execution")
                    .is_none_or(|it| it.is_certain() && it.get("taskSupport").is_none())
                {
                    let support = if is_task { "required" } else { "forbidden" };
                    self.json.set("execution", Json::object([("taskSupport", support.into())]));
                }
            }
            Route::Sdk(Sdk::Second) => self.copy(&["icons"]),
            Route::Sdk(_) | Route::Listed => {}
            // What could not be followed may add annotations, and parameters.
            Route::Alike(_) if self.json.get("annotations").is_none() => {
                self.json.set("annotations", Json::UNKNOWN)
            }
            Route::Alike(_) => {}
            Route::Wrapper => self
                .json
                .get_mut("annotations")
                .into_iter()
                .for_each(|annotations| annotations.partial = true),
        }
        self.ignored_keys();
        if let (Route::Sdk(Sdk::Second), Some(_)) = (self.registration.route, &self.registration.positional) {
            self.fault(Fault::ToolMethodOnSdk2, self.registration.name.at);
        }
    }

    /// Only a server that is known to be the SDK's is known to behave as the SDK does.
    fn fault(&mut self, fault: Fault, at: At) {
        if let Route::Sdk(_) = self.registration.route {
            let fact = new_fact(self.machine, fault, at);
            self.facts.push(Fact { pointer: self.pointer.clone(), ..fact });
        }
    }

    fn classify(&self, value: Value) -> Given {
        let Some(object) = self.machine.object(value) else {
            return match value.kind {
                _ if zod_of(self.machine, value).is_some() => Given::Zod,
                Kind::Undefined | Kind::Null => Given::Nothing,
                _ => Given::Unknown,
            };
        };
        let is_keyword = |entry: &Entry| {
            matches!(
                (entry.key.as_str(), entry.value.kind),
                ("type", Kind::Text(_)) | ("properties", Kind::Object(_))
            )
        };
        let has_zod = object.own_entries().any(|entry| zod_of(self.machine, entry.value).is_some());
        if has_zod || object.own_entries().all(|entry| entry.value.is_unknown() || entry.value.is_nullish()) {
            Given::Shape
        } else if object.own_entries().any(is_keyword) {
            Given::JsonSchema
        } else {
            Given::Unknown
        }
    }

    fn schema(&mut self, key: &str, field: &str) {
        let (field, sdk, output) = (self.field(field), self.sdk(), key == "outputSchema");
        self.pointer = Pointer::ROOT.key(key);
        let value = field.value.present();
        let at = if field.key_at == At::NOWHERE || self.registration.fields.at.contains(value.at) {
            value.at
        } else {
            field.key_at
        };
        let literal = if let Kind::Object(id) = value.kind {
            self.machine.entry(id, "jsonSchema").cloned()
        } else {
            None
        };
        let json = match (self.classify(value), sdk) {
            (Given::Nothing, _) if output => return,
            (Given::Unknown, _) if output && field.key_at == At::NOWHERE => return,
            (Given::Nothing, _) => self.closed_for_fastmcp(no_parameters()),
            (_, Some(Sdk::Second)) if let Some(literal) = literal => {
                json_of(self.machine, literal.value, &self.name)
            }
            _ if let Some(&standard) =
                self.machine.model_ref::<Standard>(value).filter(|_| sdk != Some(Sdk::First)) =>
            {
                let mut json = json_of(self.machine, standard.json, &self.name);
                if sdk == Some(Sdk::Second) {
                    json.set("$schema", "https://json-schema.org/draft/2020-12/schema");
                }
                if output { json } else { self.closed_for_fastmcp(json) }
            }
            (Given::Unknown, _) => {
                self.machine.settled(value);
                Json::UNKNOWN
            }
            (Given::JsonSchema, _) => {
                self.fault(Fault::JsonSchemaGiven { has_converter: sdk == Some(Sdk::Second) }, at);
                json_of(self.machine, value, &self.name)
            }
            (Given::Shape, _) => {
                if sdk == Some(Sdk::FastMcp) {
                    self.fault(Fault::ShapeGivenToFastMcp, at);
                }
                let schema = object_schema(self.machine, value);
                self.converted(key, schema, at)
            }
            (Given::Zod, _) if self.registration.positional.is_some() => {
                self.fault(Fault::SchemaGivenToToolMethod, at);
                self.converted(key, value, at)
            }
            (Given::Zod, _) => self.converted(key, value, at),
        };
        if !json.is_null() {
            self.put(key, field.key_at, json);
        }
    }

    /// Null for a schema that is dropped.
    fn converted(&mut self, key: &str, schema: Value, at: At) -> Json {
        let Some((form, is_v4)) = zod_of(self.machine, schema).map(|zod| (zod.form, zod.is_v4)) else {
            return Json::UNKNOWN;
        };
        let (sdk, output) = (self.sdk(), key == "outputSchema");
        let base = layers(self.machine, schema).last().map(|zod| zod.form);
        if let Some(Form::Opaque(source) | Form::Wrapped(_, source)) = base {
            self.machine.settled(source);
            return Json::UNKNOWN;
        }
        if self.registration.route == Route::Sdk(Sdk::First) && !matches!(form, Form::Object { .. }) {
            return self.lost(schema, form, output, at);
        }
        if sdk == Some(Sdk::Second) && !is_v4 {
            self.fault(Fault::Zod3OnSdk2, at);
        }
        let is_fastmcp = sdk == Some(Sdk::FastMcp);
        // Under a wrapper, how the schema is converted is a guess, so nothing is said to fail.
        let options = Options {
            output: output && !is_fastmcp,
            modern: sdk == Some(Sdk::Second),
            whole_pipes: is_fastmcp && !is_v4,
            inline: sdk.is_none(),
            lenient: sdk.is_none(),
        };
        let (mut json, notes) = json_schema(self.machine, schema, options);
        self.adopt(key, notes);
        let name = json.get_str("type");
        if sdk == Some(Sdk::Second) && !output && name.is_some_and(|name| name != "object") {
            self.fault(Fault::InputNotObject, at);
            return Json::UNKNOWN;
        }
        if name.is_none() && !is_fastmcp && !output {
            json.set("type", "object");
        }
        if output { json } else { self.closed_for_fastmcp(json) }
    }

    /// The first SDK converts only an object.
    fn lost(&mut self, schema: Value, form: Form, output: bool, at: At) -> Json {
        let root = match form {
            Form::Union { .. } => Root::Union,
            Form::Intersection(..) => Root::Intersection,
            Form::Wrapped(Wrapper::Refine, _) => Root::Refined,
            Form::Wrapped(..) => Root::Wrapped,
            _ => Root::Other,
        };
        let at = zod_of(self.machine, schema).map_or(at, |zod| zod.name_at);
        self.fault(Fault::RootLost { root, is_output: output }, at);
        if output { Json::NULL } else { no_parameters() }
    }

    /// fastmcp closes the root, and each object among its properties.
    fn closed_for_fastmcp(&mut self, mut json: Json) -> Json {
        if self.sdk() != Some(Sdk::FastMcp) {
            return json;
        }
        if json.get("properties").is_none() && json.get("additionalProperties").is_some_and(Json::is_object) {
            let fact = new_fact(self.machine, Fault::RecordClosed, At::NOWHERE);
            self.facts.push(Fact { anchor: json.anchor, pointer: self.pointer.clone(), ..fact });
        }
        json.set("additionalProperties", false);
        if let Some(properties) = json.get_mut("properties") {
            properties.edit_members(|members| {
                for member in
                    members.iter_mut().filter(|member| member.value.get_str("type") == Some("object"))
                {
                    let inner = self.pointer.clone().key("properties").key(&member.key);
                    let outer = std::mem::replace(&mut self.pointer, inner);
                    member.value = self.closed_for_fastmcp(std::mem::take(&mut member.value));
                    self.pointer = outer;
                }
            });
        }
        json
    }

    /// A schema or a hint under a key that the SDK does not read.
    fn ignored_keys(&mut self) {
        let expected = if self.sdk() == Some(Sdk::FastMcp) { "parameters" } else { "inputSchema" };
        let has_schema = !self.field(expected).value.is_nullish();
        let entries = self
            .machine
            .object(self.registration.fields)
            .map(|fields| fields.own_entries().cloned().collect::<Vec<_>>())
            .unwrap_or_default();
        for entry in entries.into_iter().filter(|entry| !entry.value.is_nullish()) {
            let key = entry.key.to_string();
            if !has_schema && SCHEMA_KEYS.contains(&entry.key.as_str()) {
                self.fault(Fault::SchemaKeyIgnored { key, expected }, entry.key_at);
            } else if HINTS.contains(&entry.key.as_str())
                && self.json.get("annotations").and_then(|annotations| annotations.get(&entry.key)).is_none()
            {
                self.fault(Fault::HintOutsideAnnotations { key }, entry.key_at);
            }
        }
    }
}
