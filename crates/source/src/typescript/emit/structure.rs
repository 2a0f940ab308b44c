//! Each form of schema: objects, unions, tuples and the rest.

use toolvet_core::Json;
use toolvet_core::json::Member;

use super::schema::Writer;
use super::{anchor, entry_member, json_of, note_open, object, put};
use crate::eval::{At, Kind, Value};
use crate::typescript::zod::{Extra, Form, Zod, is_optional, zod_of};

fn typed(name: &str) -> Json {
    Json::object([("type", name.into())])
}

fn type_name(value: &Json) -> &'static str {
    value.describe().rsplit(' ').next().unwrap_or_default()
}

/// One name, or an array of the distinct ones.
fn type_list<'j>(names: impl IntoIterator<Item = &'j str>) -> Json {
    let mut distinct = Vec::new();
    names.into_iter().for_each(|name| distinct.extend((!distinct.contains(&name)).then_some(name)));
    if let [only] = distinct[..] { only.into() } else { Json::array(distinct) }
}

impl Writer<'_, '_> {
    pub fn form(&mut self, zod: &Zod) -> Json {
        let mut json = match zod.form {
            Form::Wrapped(wrapper, inner) => return self.wrapped(zod, wrapper, inner),
            Form::Primitive(name @ "boolean") if zod.coerced => {
                self.coerced_boolean(zod);
                typed(name)
            }
            Form::Primitive(name) => typed(name),
            Form::Any => Json::empty_object(),
            Form::Never => Json::object([("not", Json::empty_object())]),
            Form::Opaque(source) => {
                self.machine.settled(source);
                Json { partial: true, ..Json::empty_object() }
            }
            Form::Foreign(name) => self.foreign(zod, name),
            Form::Literal(value) if !matches!(value.kind, Kind::List(_)) => self.literal(value, zod.is_v4),
            Form::Literal(members) | Form::Enum(members) => self.enumeration(members, zod.is_v4),
            Form::Array(element) => self.array(element, zod.is_v4),
            Form::Tuple { items, rest } => self.tuple(items, rest, zod.is_v4),
            Form::Object { shape, extra } => self.object(shape, extra, zod.is_v4),
            Form::Record { key, value, partial } => self.record(key, value, partial, zod.is_v4),
            Form::Union { options, exclusive } => self.union(options, exclusive, zod.is_v4),
            Form::Intersection(left, right) => self.intersection([left, right], zod.is_v4),
            Form::Lazy(getter) => {
                let schema = self.machine.apply(getter, Value::UNKNOWN, &[]);
                return self.inner(schema);
            }
        };
        if let Some(name) = json.get_mut("type") {
            name.anchor = anchor(self.machine, zod.name_at, None);
        }
        json
    }

    fn foreign(&mut self, zod: &Zod, name: &'static str) -> Json {
        match name {
            _ if zod.is_v4 => self.unrepresentable(zod, name),
            "date" => {
                self.date_refused(zod);
                Json::object([("type", "string".into()), ("format", "date-time".into())])
            }
            "bigint" => Json::object([("type", "integer".into()), ("format", "int64".into())]),
            "custom" | "instanceof" => Json::empty_object(),
            "undefined" => Json::object([("not", Json::empty_object())]),
            _ => Json { partial: true, ..Json::empty_object() },
        }
    }

    fn literal(&mut self, value: Value, is_v4: bool) -> Json {
        let value = json_of(self.machine, value, &self.property);
        let name = if value.is_unknown() { Json::UNKNOWN } else { type_name(&value).into() };
        if value.is_null() && !is_v4 {
            typed("object")
        } else {
            Json::object([("type", name), ("const", value)])
        }
    }

    fn enumeration(&mut self, members: Value, is_v4: bool) -> Json {
        let members = json_of(self.machine, members, &self.property);
        let known = members.items().iter().filter(|member| !member.is_unknown());
        let names =
            if known.clone().next().is_none() { "string".into() } else { type_list(known.map(type_name)) };
        let names = (!is_v4 || names.as_str().is_some()).then_some(("type", names));
        Json::object(names.into_iter().chain([("enum", members)]))
    }

    fn array(&mut self, element: Value, is_v4: bool) -> Json {
        let mut json = typed("array");
        let is_any = |zod: &Zod| {
            matches!(zod.form, Form::Any)
                && self.machine.span(zod.name_at).is_some_and(|name| name.text() == "any")
        };
        if is_v4 || !zod_of(self.machine, element).is_some_and(is_any) {
            json.set("items", self.child(&["items"], element));
        }
        json
    }

    /// The schemas in a list, each under `key`.
    fn each(&mut self, key: &str, list: Value) -> Json {
        let items = self.machine.items(list);
        let partial = items.iter().any(|item| item.maybe && item.is_unknown());
        let schemas: Vec<_> = items
            .into_iter()
            .enumerate()
            .map(|(index, item)| self.child(&[key, &index.to_string()], item))
            .collect();
        Json { partial, ..Json::array(schemas) }
    }

    fn tuple(&mut self, items: Value, rest: Value, is_v4: bool) -> Json {
        let (key, rest_key) = if self.options.modern && is_v4 {
            ("prefixItems", "items")
        } else {
            ("items", "additionalItems")
        };
        let (mut json, schemas, members) = (typed("array"), self.each(key, items), self.machine.items(items));
        let optional = members
            .iter()
            .rev()
            .take_while(|&&item| is_v4 && is_optional(self.machine, item, self.options.output) == Some(true));
        let (length, optional, partial) = (members.len() as i64, optional.count() as i64, schemas.partial);
        json.set(key, schemas);
        json.partial = partial;
        if !rest.is_nullish() {
            json.set(rest_key, self.child(&[rest_key], rest));
        } else if is_v4 {
            json.set(rest_key, false);
        }
        if !partial && (length > optional || !is_v4) {
            json.set("minItems", length - optional);
        }
        if !partial && rest.is_nullish() {
            json.set("maxItems", length);
        }
        json
    }

    fn object(&mut self, shape: Value, extra: Extra, is_v4: bool) -> Json {
        let (entries, open) = self.machine.entries(shape.present());
        let (mut properties, mut required, mut doubtful) = (Vec::new(), Vec::new(), open);
        let outer = self.property.clone();
        note_open(self.machine, shape);
        for entry in entries.into_iter().filter(|entry| !entry.value.is_nullish()) {
            self.property = entry.key.clone();
            let schema = self.child(&["properties", &entry.key], entry.value);
            self.lost_description(&entry, &schema);
            properties.push(entry_member(self.machine, &entry, schema));
            match is_optional(self.machine, entry.value, self.options.output) {
                Some(false) => {
                    required.push(Json::from(entry.key.as_str()).at(anchor(self.machine, entry.key_at, None)))
                }
                optional => doubtful |= optional.is_none(),
            }
        }
        self.property = outer;
        let mut json = typed("object");
        json.set(
            "properties",
            Json { partial: open, ..object(properties).at(anchor(self.machine, shape.at, None)) },
        );
        if !required.is_empty() || doubtful {
            json.set("required", Json { partial: doubtful, ..Json::array(required) });
        }
        let others = match extra {
            Extra::Strip if is_v4 && !self.options.output => return json,
            Extra::Strip | Extra::Strict => false.into(),
            Extra::Loose if is_v4 => Json::empty_object(),
            Extra::Loose => true.into(),
            Extra::Catchall(schema) => self.child(&["additionalProperties"], schema),
        };
        json.set("additionalProperties", others);
        json
    }

    fn record(&mut self, key: Value, value: Value, partial: bool, is_v4: bool) -> Json {
        let mut json = typed("object");
        let mut names =
            if key.is_nullish() { Json::empty_object() } else { self.child(&["propertyNames"], key) };
        let listed = names.get("enum").cloned();
        if !is_v4 {
            names.edit_members(|members| {
                members.retain(|member| !matches!(&*member.key, "type" | "description" | "$ref"))
            });
        }
        if !names.members().is_empty() {
            json.set("propertyNames", names);
        }
        json.set("additionalProperties", self.child(&["additionalProperties"], value));
        if let Some(listed) = listed.filter(|_| {
            is_v4 && !partial && is_optional(self.machine, value, self.options.output) == Some(false)
        }) {
            json.set("required", listed);
        }
        json
    }

    /// zod 3's test for a schema that one name of a type says all about.
    fn bare_type(&self, schema: Value) -> Option<&'static str> {
        let zod = zod_of(self.machine, schema).filter(|zod| zod.checks.is_empty())?;
        if let Form::Primitive(name) = zod.form { Some(name) } else { None }
    }

    pub fn nullable(&mut self, zod: &Zod, inner: Value) -> Json {
        if let Some(name) = self.bare_type(inner).filter(|_| !zod.is_v4) {
            return Json::object([("type", Json::array([name, "null"]))]);
        }
        let null = typed("null").at(anchor(self.machine, zod.name_at, None));
        any_of(Json::array([self.child(&["anyOf", "0"], inner), null]), zod.is_v4)
    }

    fn union(&mut self, options: Value, exclusive: bool, is_v4: bool) -> Json {
        if is_v4 && exclusive {
            return Json::object([("oneOf", self.each("oneOf", options))]);
        }
        let merged = if is_v4 { None } else { self.merged(options) };
        merged.unwrap_or_else(|| any_of(self.each("anyOf", options), is_v4))
    }

    /// zod 3 writes a union of bare types, of literals or of enums as one schema.
    fn merged(&mut self, options: Value) -> Option<Json> {
        let items = self.machine.items(options);
        if let Some(names) = items.iter().map(|&item| self.bare_type(item)).collect::<Option<Vec<_>>>() {
            return Some(Json::object([("type", type_list(names))]));
        }
        let zods = items.iter().map(|&item| zod_of(self.machine, item)).collect::<Option<Vec<_>>>()?;
        let literal = |zod: &&Zod| {
            if let (Form::Literal(value), None) = (zod.form, zod.description()) { Some(value) } else { None }
        };
        let listed = |zod: &&Zod| if let Form::Enum(members) = zod.form { Some(members) } else { None };
        let members = match zods.iter().map(literal).collect() {
            Some(literals) => literals,
            None => zods
                .iter()
                .map(listed)
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .flat_map(|members| self.machine.items(members))
                .collect(),
        };
        let members = self.machine.new_list(members, options.at);
        Some(self.enumeration(members, false))
    }

    fn intersection(&mut self, sides: [Value; 2], is_v4: bool) -> Json {
        let list = self.machine.new_list(sides.into(), At::NOWHERE);
        let mut parts = Vec::new();
        for mut side in self.each("allOf", list).into_items() {
            if !is_v4 && side.get("additionalProperties").and_then(Json::as_bool) == Some(false) {
                side.remove("additionalProperties");
            }
            match side.members() {
                [Member { key, value, .. }] if key == "allOf" => parts.extend_from_slice(value.items()),
                _ => parts.push(side),
            }
        }
        folded(&parts).filter(|_| is_v4).unwrap_or_else(|| Json::object([("allOf", Json::array(parts))]))
    }
}

/// zod 4 writes a choice of bare types as an array of their names.
fn any_of(options: Json, is_v4: bool) -> Json {
    let is_bare = |option: &Json| {
        option.is_certain() && option.members().len() == 1 && option.get("type").is_some_and(Json::is_certain)
    };
    if !is_v4 || options.partial || options.items().is_empty() || !options.items().iter().all(is_bare) {
        return Json::object([("anyOf", options)]);
    }
    let types = options.items().iter().filter_map(|option| option.get("type"));
    Json::object([(
        "type",
        type_list(types.flat_map(|names| names.items().iter().chain([names])).filter_map(Json::as_str)),
    )])
}

/// zod 4 writes an intersection of plain objects as one object.
fn folded(parts: &[Json]) -> Option<Json> {
    let is_plain =
        |member: &Member| matches!(&*member.key, "type" | "properties" | "required" | "additionalProperties");
    let (mut properties, mut required) = (Json::empty_object(), Vec::new());
    for part in parts {
        let own = part.get("properties").filter(|_| part.members().iter().all(is_plain))?;
        own.members()
            .iter()
            .for_each(|member| put(&mut properties, &member.key, member.anchor, member.value.clone()));
        properties.partial |= own.partial;
        let names = part.get("required").map(Json::items).unwrap_or_default();
        required.extend(names.iter().filter(|name| !required.contains(*name)).cloned().collect::<Vec<_>>());
    }
    let mut json = Json::object([("type", "object".into()), ("properties", properties)]);
    if !required.is_empty() {
        json.set("required", Json::array(required));
    }
    if parts.iter().all(|part| part.get("additionalProperties").and_then(Json::as_bool) == Some(false)) {
        json.set("additionalProperties", false);
    }
    Some(json)
}
