//! zod to JSON Schema, as `zod-to-json-schema` does it for zod 3 and as zod 4 does it itself.

use rustc_hash::FxHashMap;
use toolvet_core::json::Member;
use toolvet_core::{Fact, Json, Pointer};

use super::losses::lost_in_conversion;
use super::{Output, anchor, close, json_of, object, open, put, reuse, value_of};
use crate::eval::{At, Kind, Machine, ModelId, Value};
use crate::ir::Name;
use crate::typescript::fix::{Chain, Syntax};
use crate::typescript::zod::{Form, Keyword, Wrapper, Zod, layers, zod_of};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub output: bool,
    /// JSON Schema 2020-12, not draft 7.
    pub modern: bool,
    /// zod 3: repeat a schema that is used twice, instead of referring to its first use.
    pub inline: bool,
    /// zod 3: give both ends of a pipe.
    pub whole_pipes: bool,
    /// zod 4: write `{}` for what JSON does not have, instead of throwing.
    pub lenient: bool,
}

pub struct Writer<'m, 'a> {
    pub machine: &'m mut Machine<'a>,
    pub options: Options,
    pub pointer: Pointer,
    /// The property that is being written.
    pub property: Name,
    /// Inside `z.preprocess`, which may turn JSON into anything.
    pub preprocessed: bool,
    /// zod 3: where each schema was first written. zod 4: the schemas that are being written.
    seen: FxHashMap<ModelId, Pointer>,
    /// zod 4: the schemas that go among the definitions.
    names: FxHashMap<ModelId, String>,
    definitions: Vec<Member>,
    /// With pointers from the schema's root.
    pub notes: Vec<Fact>,
}

pub fn json_schema(machine: &mut Machine<'_>, schema: Value, options: Options) -> (Json, Vec<Fact>) {
    let is_v4 = zod_of(machine, schema).is_some_and(|zod| zod.is_v4);
    let (seen, names, definitions, notes) = Default::default();
    let mut writer = Writer {
        machine,
        options,
        pointer: Pointer::ROOT,
        property: Name::default(),
        preprocessed: false,
        seen,
        names,
        definitions,
        notes,
    };
    let mut json = writer.schema(schema);
    let dialect = if options.modern && is_v4 {
        "https://json-schema.org/draft/2020-12/schema"
    } else {
        "http://json-schema.org/draft-07/schema#"
    };
    json.edit_members(|members| members.insert(0, Member::new("$schema", dialect.into())));
    if !writer.definitions.is_empty() {
        json.set(writer.definitions_key(), object(std::mem::take(&mut writer.definitions)));
    }
    (json, writer.notes)
}

/// What a schema accepts, for a handler that parses with it.
pub fn accepted_json(machine: &mut Machine<'_>, schema: Value) -> Json {
    json_schema(machine, schema, Options { modern: true, inline: true, lenient: true, ..Options::default() })
        .0
}

/// A call of `zodToJsonSchema` or `toJSONSchema` in the program.
pub fn convert(machine: &mut Machine<'_>, schema: Value, settings: Value, function: &str) -> Option<Value> {
    let is_native = function == "toJSONSchema";
    let mut setting = |key| {
        let value = if settings.is_nullish() { settings } else { machine.get(settings, key) };
        if value.is_nullish() { Some(String::new()) } else { machine.str(value).map(String::from) }
    };
    let places_name = setting("nameStrategy")? + &setting("definitionPath")?;
    let (Some(name), Some(target), Some(io), Some(references), Some(unrepresentable)) = (
        setting("name"),
        setting("target"),
        setting("io"),
        setting("$refStrategy"),
        setting("unrepresentable"),
    ) else {
        return None;
    };
    let zod = zod_of(machine, schema).filter(|_| name.is_empty() || !is_native && places_name.is_empty())?;
    if zod.is_v4 && function == "zodToJsonSchema" {
        return Some(lost_in_conversion(machine, schema));
    }
    let options = Options {
        output: is_native && io != "input",
        modern: is_native && (target.is_empty() || target.contains("2020")),
        inline: references == "none",
        whole_pipes: function == "zodToJsonSchema",
        lenient: unrepresentable == "any",
    };
    let (mut json, notes) = json_schema(machine, schema, options);
    if target.starts_with("open") {
        json.remove("$schema");
    }
    machine.state::<Output>().notes.insert(json.anchor, notes);
    let json = if name.is_empty() { json } else { under_name(json, &name)? };
    Some(value_of(machine, &json))
}

/// A named schema moves into `definitions`. `None` where references inside it would move too.
fn under_name(mut json: Json, name: &str) -> Option<Json> {
    if json.to_string().contains("\"$ref\"") {
        return None;
    }
    let dialect = json.remove("$schema").map(|dialect| ("$schema", dialect));
    let reference = ("$ref", format!("#/definitions/{name}").into());
    Some(Json::object([reference, ("definitions", Json::object([(name, json)]))].into_iter().chain(dialect)))
}

impl Writer<'_, '_> {
    fn definitions_key(&self) -> &'static str {
        if self.options.modern { "$defs" } else { "definitions" }
    }

    /// Writes a schema that lies some steps under the current one.
    pub fn child(&mut self, steps: &[&str], schema: Value) -> Json {
        let inner = steps.iter().fold(self.pointer.clone(), |pointer, step| pointer.key(step));
        let outer = std::mem::replace(&mut self.pointer, inner);
        let json = self.schema(schema);
        self.pointer = outer;
        json
    }

    fn schema(&mut self, schema: Value) -> Json {
        let json = self.node(schema);
        let chain = self.chain(schema);
        json.at(anchor(self.machine, schema.at, chain.map(|chain| Syntax::Zod(Box::new(chain)))))
    }

    /// What a fix needs to know of the calls that make a schema.
    fn chain(&mut self, schema: Value) -> Option<Chain> {
        let machine = &*self.machine;
        let layers: Vec<&Zod> = layers(machine, schema).collect();
        let (base, description) = (*layers.last()?, layers.iter().find_map(|zod| zod.description()));
        let start = |at: At| (at.module, at.range.start);
        // A base that another chain describes may be the base of others too.
        let is_own =
            start(base.call) == start(description.map_or(schema.at, |description| description.chain));
        let is_optional = |zod: &&&Zod| {
            matches!(zod.form, Form::Wrapped(Wrapper::Optional, _)) && schema.at.contains(zod.step)
        };
        let purpose = description
            .and_then(|description| machine.str(description.value))
            .unwrap_or(&self.property)
            .to_owned();
        let mut chain = Chain {
            whole: machine.span(schema.at)?,
            base: machine.span(base.call).zip(machine.span(base.name_at)).filter(|_| is_own && !base.coerced),
            checks: base
                .checks
                .iter()
                .map(|check| (check.name.to_string(), machine.span(check.step)))
                .collect(),
            optional: layers.iter().find(is_optional).and_then(|zod| machine.span(zod.step)),
            stray: layers[0]
                .stray
                .filter(|stray| schema.at.contains(stray.written))
                .and_then(|stray| machine.span(stray.written)),
            is_v4: base.is_v4,
            reuse: Vec::new(),
        };
        let places = [Some(schema.at), chain.base.as_ref().map(|_| base.call)];
        chain.reuse = places.into_iter().flatten().map(|at| reuse(self.machine, at, &purpose)).collect();
        Some(chain)
    }

    fn node(&mut self, schema: Value) -> Json {
        let (Kind::Model(id), Some(zod)) = (schema.kind, self.machine.model::<Zod>(schema)) else {
            self.machine.settled(schema);
            return Json::UNKNOWN;
        };
        if let Some(first) = self.seen.get(&id).cloned() {
            return self.reference(id, &zod, &first);
        }
        if !open(self.machine, schema) {
            return Json::UNKNOWN;
        }
        self.seen.insert(id, self.pointer.clone());
        self.machine.state::<Output>().is_zod_assumed |= zod.is_version_assumed;

        let mut json = self.form(&zod);
        close(self.machine);
        self.checks(&zod, &mut json);
        self.describe(id, &zod, &mut json);
        if zod.is_v4 || self.options.inline {
            self.seen.remove(&id);
        }
        let Some(name) = self.names.get(&id).cloned() else { return json };
        if !self.definitions.iter().any(|definition| definition.key == name) {
            self.definitions.push(Member::new(name.as_str(), json.at(anchor(self.machine, schema.at, None))));
        }
        self.reference(id, &zod, &Pointer::ROOT.key(&name))
    }

    fn reference(&mut self, id: ModelId, zod: &Zod, first: &Pointer) -> Json {
        let target = match zod.is_v4 {
            false if self.options.inline => return Json::empty_object(),
            true if *first != Pointer::ROOT => {
                let count = self.names.values().filter(|name| name.starts_with("__schema")).count();
                let (key, generated) = (self.definitions_key(), format!("__schema{count}"));
                Pointer::ROOT.key(key).key(self.names.entry(id).or_insert(generated))
            }
            _ => first.clone(),
        };
        Json::object([("$ref", format!("#{target}").into())])
    }

    fn describe(&mut self, id: ModelId, zod: &Zod, json: &mut Json) {
        for keyword in zod.meta.iter().filter(|keyword| !keyword.value.is_nullish()) {
            match (keyword.name.as_str(), self.machine.str(keyword.value)) {
                ("id", Some(name)) if self.pointer != Pointer::ROOT => _ = self.names.insert(id, name.into()),
                ("id", _) => {}
                ("description", Some("")) if !zod.is_v4 => {}
                _ => self.keyword(json, &keyword.name, keyword),
            }
        }
    }

    /// Sets a member from the call that gives it.
    pub fn keyword(&mut self, json: &mut Json, key: &str, keyword: &Keyword) {
        let value = json_of(self.machine, keyword.value, &self.property);
        self.keyword_as(json, key, keyword, value);
    }

    pub fn keyword_as(&mut self, json: &mut Json, key: &str, keyword: &Keyword, value: Json) {
        let step = self.machine.span(keyword.step).map(Syntax::Step);
        put(json, key, anchor(self.machine, keyword.name_at, step), value);
    }

    pub fn wrapped(&mut self, zod: &Zod, wrapper: Wrapper, inner: Value) -> Json {
        let keyword = |name: &str, value| Keyword {
            name: name.into(),
            value,
            name_at: zod.name_at,
            step: zod.step,
            chain: zod.call,
        };
        let (is_v4, output) = (zod.is_v4, self.options.output);
        let mut json = match wrapper {
            Wrapper::Nullable => return self.nullable(zod, inner),
            Wrapper::Optional
                if !is_v4
                    && self
                        .pointer
                        .split_last()
                        .is_none_or(|(parent, _)| !parent.ends_with("/properties")) =>
            {
                let options =
                    [Json::object([("not", Json::empty_object())]), self.child(&["anyOf", "1"], inner)];
                return Json::object([("anyOf", Json::array(options))]);
            }
            Wrapper::Pipe(next) if self.options.whole_pipes => {
                return Json::object([(
                    "allOf",
                    Json::array([self.child(&["allOf", "0"], inner), self.child(&["allOf", "1"], next)]),
                )]);
            }
            Wrapper::Pipe(next) if output => self.inner(next),
            Wrapper::Transform if is_v4 && output => self.unrepresentable(zod, "transform"),
            Wrapper::Preprocess => {
                let outer = std::mem::replace(&mut self.preprocessed, true);
                let json = self.inner(inner);
                self.preprocessed = outer;
                json
            }
            _ => self.inner(inner),
        };
        match wrapper {
            Wrapper::Catch(_) if !is_v4 => {}
            Wrapper::Default(value) | Wrapper::Catch(value) if value.kind != Kind::Undefined => {
                self.keyword(&mut json, "default", &keyword("default", value));
            }
            Wrapper::Readonly if is_v4 => json.set("readOnly", true),
            _ => {}
        }
        // A default belongs to the output of a transform, so zod 4 leaves it out of the input.
        let is_transform = |wrapper| matches!(wrapper, Wrapper::Transform | Wrapper::Preprocess);
        let transforms = |zod: &Zod| matches!(zod.form, Form::Wrapped(wrapper, _) if is_transform(wrapper));
        if is_v4
            && !output
            && matches!(wrapper, Wrapper::Default(_) | Wrapper::Catch(_))
            && layers(self.machine, inner).any(transforms)
        {
            json.remove("default");
        }
        json
    }

    /// What a wrapper adds to: the schema inside or, where that is unknown, a part of one.
    pub fn inner(&mut self, schema: Value) -> Json {
        let json = self.node(schema);
        let is_v4 = zod_of(self.machine, schema).is_some_and(|zod| zod.is_v4);
        match json.get("$ref") {
            _ if json.is_unknown() => Json { partial: true, ..Json::empty_object() },
            // Draft 7 ignores what stands beside a reference.
            Some(_) if is_v4 && !self.options.modern && json.members().len() == 1 => {
                Json::object([("allOf", Json::array([json]))])
            }
            _ => json,
        }
    }
}
