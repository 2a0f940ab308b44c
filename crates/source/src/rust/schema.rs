//! The schema that is derived from a type: by schemars for rmcp, or by rust-mcp-sdk's own macro.

use std::sync::Arc;

use toolvet_core::Json;
use toolvet_core::fault::{Fault, rust};

use super::attributes::{self, find, inner, name_of, options, renamed, text};
use super::fix;
use super::runtime::generic;
use crate::compiled::Writer;
use crate::eval::{ClassId, Env, Kind, Value};
use crate::ir::{Field, Item};
use crate::text::Text;

#[derive(Clone, Copy, PartialEq)]
pub enum Derive {
    Schemars,
    Own,
}

/// Each integer's format under schemars, and its bounds where those are sent.
const INTEGERS: &[(&str, &str, Option<i64>, Option<i64>)] = &[
    ("i8", "int8", Some(-128), Some(127)),
    ("i16", "int16", Some(-32_768), Some(32_767)),
    ("i32", "int32", None, None),
    ("i64", "int64", None, None),
    ("isize", "int", None, None),
    ("u8", "uint8", Some(0), Some(255)),
    ("u16", "uint16", Some(0), Some(65_535)),
    ("u32", "uint32", Some(0), None),
    ("u64", "uint64", Some(0), None),
    ("usize", "uint", Some(0), None),
];
/// Options after which a type's own form says little about its schema.
const UNFOLLOWED: &[&str] = &[
    "with",
    "schema_with",
    "transform",
    "extend",
    "tag",
    "untagged",
    "transparent",
    "from",
    "try_from",
    "inner",
];

struct Deriving<'d, 'm, 'f> {
    writer: &'d mut Writer<'m, 'f>,
    derive: Derive,
    /// It describes what is serialised, where even an `Option` is always there.
    is_output: bool,
    definitions: Json,
    open: Vec<ClassId>,
}

pub fn input(writer: &mut Writer<'_, '_>, kind: Value, derive: Derive) -> Json {
    root(writer, kind, derive, false)
}

pub fn output(writer: &mut Writer<'_, '_>, kind: Value) -> Json {
    root(writer, kind, Derive::Schemars, true)
}

fn root(writer: &mut Writer<'_, '_>, kind: Value, derive: Derive, is_output: bool) -> Json {
    let mut deriving =
        Deriving { writer, derive, is_output, definitions: Json::empty_object(), open: Vec::new() };
    let mut schema =
        if let Kind::Class(class) = kind.kind { deriving.class(class) } else { deriving.schema(kind) };
    if derive == Derive::Schemars {
        schema.remove("description");
        schema.set("$schema", "https://json-schema.org/draft/2020-12/schema");
        if !deriving.definitions.members().is_empty() {
            schema.set("$defs", deriving.definitions);
        }
    }
    schema
}

/// The key that serde reads a field from.
pub fn key_of(field: &Field, rule: Option<&str>) -> String {
    text(&options(&field.attributes, &["serde"]), "rename")
        .map_or_else(|| renamed(&field.name.name, rule), String::from)
}

fn typed(name: &str) -> Json {
    Json::object([("type", name.into())])
}

fn unknown() -> Json {
    Json { partial: true, ..Json::empty_object() }
}

impl Deriving<'_, '_, '_> {
    fn schema(&mut self, kind: Value) -> Json {
        if !self.writer.machine.spend(8 + self.open.len().pow(2)) {
            return unknown();
        }
        if let Kind::Class(class) = kind.kind {
            return self.reference(class);
        }
        let (name, arguments) = generic(self.writer.machine, kind);
        let (name, is_own) = (name.unwrap_or_default(), self.derive == Derive::Own);
        let formatted = |kind: &str, format: &str| {
            if is_own {
                typed(kind)
            } else {
                Json::object([("type", kind.into()), ("format", format.into())])
            }
        };
        match (name.as_str(), &arguments[..]) {
            ("String" | "str", _) => typed("string"),
            ("bool", _) => typed("boolean"),
            ("f32" | "f64", _) => formatted("number", if name == "f32" { "float" } else { "double" }),
            (_, []) if let Some(&(_, format, least, most)) = INTEGERS.iter().find(|it| it.0 == name) => {
                let mut schema = formatted("integer", format);
                let bounds = [("minimum", least), ("maximum", most)].into_iter().filter(|_| !is_own);
                bounds
                    .filter_map(|(key, bound)| Some((key, bound?)))
                    .for_each(|(key, bound)| schema.set(key, bound));
                schema
            }
            ("Option", [inner]) => nullable(self.schema(*inner)),
            ("Vec", [item]) => Json::object([("type", "array".into()), ("items", self.inner(*item))]),
            ("Value", _) => Json::empty_object(),
            ("HashMap" | "BTreeMap" | "Map", _) if is_own => Json::empty_object(),
            _ if is_own => unknown(),
            ("PathBuf", _) => typed("string"),
            ("Uuid", _) => formatted("string", "uuid"),
            ("Url", _) => formatted("string", "uri"),
            ("DateTime", _) => formatted("string", "date-time"),
            ("NaiveDate", _) => formatted("string", "date"),
            ("Box" | "Arc" | "Cow", [inner]) => self.schema(*inner),
            ("HashSet" | "BTreeSet", [item]) => Json::object([
                ("type", "array".into()),
                ("uniqueItems", true.into()),
                ("items", self.inner(*item)),
            ]),
            ("HashMap" | "BTreeMap" | "IndexMap" | "Map", [_, value]) => {
                Json::object([("type", "object".into()), ("additionalProperties", self.inner(*value))])
            }
            ("JsonObject", _) => {
                Json::object([("type", "object".into()), ("additionalProperties", true.into())])
            }
            _ => unknown(),
        }
    }

    fn inner(&mut self, kind: Value) -> Json {
        let schema = self.schema(kind);
        if schema.members().is_empty() && !schema.partial && self.derive == Derive::Schemars {
            true.into()
        } else {
            schema
        }
    }

    fn reference(&mut self, class: ClassId) -> Json {
        let syntax = Arc::clone(&self.writer.machine[class].syntax);
        let is_inline = self.derive == Derive::Own
            || find(&options(&syntax.attributes, &["schemars"]), "inline").is_some();
        let Some(name) = syntax.name.as_ref().map(|it| it.name.as_str()).filter(|_| !is_inline) else {
            return self.class(class);
        };
        if self.open.first() == Some(&class) {
            return Json::object([("$ref", "#".into())]);
        }
        if self.definitions.get(name).is_none() {
            self.definitions.set(name, Json::NULL);
            let schema = self.class(class);
            self.definitions.set(name, schema);
        }
        let partial = self.definitions.get(name).is_some_and(|it| it.partial);
        Json { partial, ..Json::object([("$ref", format!("#/$defs/{name}").into())]) }
    }

    fn class(&mut self, class: ClassId) -> Json {
        let (syntax, env) = (Arc::clone(&self.writer.machine[class].syntax), self.writer.machine[class].env);
        let own = options(&syntax.attributes, &["serde", "schemars"]);
        let is_derived = find(&options(&syntax.attributes, &["derive"]), "JsonSchema").is_some();
        let is_followed = is_derived
            && !own.iter().any(|it| UNFOLLOWED.contains(&name_of(it)))
            && !self.open.contains(&class);
        self.open.push(class);
        let mut schema = match &syntax.fields[..] {
            _ if !is_followed || self.open.len() > 24 => unknown(),
            variants if attributes::is_enum(&syntax) => {
                self.variants(env, variants, text(&own, "rename_all"))
            }
            [only] if only.name.name == "0" => self.field_type(env, only),
            fields => self.object(env, fields, &own),
        };
        self.open.pop();
        if self.derive == Derive::Schemars {
            self.describe(&mut schema, env, syntax.doc.as_ref());
        }
        schema.at(self.writer.anchor(env.at(syntax.name.as_ref().map_or(syntax.range, |it| it.range)), None))
    }

    fn describe(&mut self, schema: &mut Json, env: Env, doc: Option<&crate::ir::Expr>) {
        let change: fn(&Text) -> Option<Text> = match self.derive {
            Derive::Schemars => {
                |line| Some(line.slice(usize::from(line.as_str().starts_with(' '))..line.as_str().len()))
            }
            Derive::Own => |line| Some(line.trim()),
        };
        if let Some(doc) = attributes::doc(self.writer.machine, env, doc, change) {
            schema.set("description", self.writer.json(doc));
        }
    }

    fn variants(&mut self, env: Env, variants: &[Field], rule: Option<&str>) -> Json {
        if variants.iter().any(|variant| variant.annotation.is_some()) {
            return unknown();
        }
        let (is_own, mut plain, mut described) = (self.derive == Derive::Own, Vec::new(), Vec::new());
        for variant in variants {
            let name = Json::from(key_of(variant, rule.filter(|_| !is_own)))
                .at(self.writer.anchor(env.at(variant.name.range), None));
            if is_own {
                self.check_renaming(env, variant, rule);
                described.push(Json::object([("enum", Json::array([name]))]));
            } else if variant.doc.is_some() {
                let mut schema = Json::object([("type", "string".into()), ("const", name)]);
                self.describe(&mut schema, env, variant.doc.as_ref());
                described.push(schema);
            } else {
                plain.push(name);
            }
        }
        let plain = (!plain.is_empty())
            .then(|| Json::object([("type", "string".into()), ("enum", Json::array(plain))]));
        match plain {
            Some(plain) if described.is_empty() => plain,
            _ => Json::object([("oneOf", Json::array(plain.into_iter().chain(described)))]),
        }
    }

    fn check_renaming(&mut self, env: Env, field: &Field, rule: Option<&str>) {
        let (listed, read) = (key_of(field, None), key_of(field, rule));
        if listed != read {
            let fault = rust::Fault::RenamingIgnored { listed: listed.to_string(), read: read.to_string() };
            self.writer.fact(Fault::Rust(fault), env.at(field.name.range));
        }
    }

    fn field_type(&mut self, env: Env, field: &Field) -> Json {
        let kind = field.annotation.as_ref().map_or(Value::UNKNOWN, |it| self.writer.machine.eval(env, it));
        self.schema(kind)
    }

    fn object(&mut self, env: Env, fields: &[Field], own: &[&Item]) -> Json {
        let (is_own, rule) = (self.derive == Derive::Own, text(own, "rename_all"));
        let (mut properties, mut required) = (Json::empty_object(), Vec::new());
        for field in fields {
            let serde = options(&field.attributes, if is_own { &[] } else { &["serde", "schemars"] });
            let skips = ["skip", if self.is_output { "skip_serializing" } else { "skip_deserializing" }];
            if skips.iter().any(|it| find(&serde, it).is_some()) {
                continue;
            }
            if find(&serde, "flatten").is_some() {
                let kind =
                    field.annotation.as_ref().map_or(Value::UNKNOWN, |it| self.writer.machine.eval(env, it));
                let mut flat = if let Kind::Class(class) = kind.kind { self.class(class) } else { unknown() };
                properties.partial |= flat.partial || flat.get("properties").is_none_or(|it| it.partial);
                required.extend(flat.remove("required").unwrap_or_default().into_items());
                properties.edit_members(|members| {
                    members.extend(flat.remove("properties").unwrap_or_default().into_members())
                });
                continue;
            }
            if is_own {
                self.check_renaming(env, field, rule);
            }
            let (key, default) = (
                key_of(field, rule.filter(|_| !is_own)),
                find(&serde, "default").or(find(own, "default").filter(|_| !is_own)),
            );
            let (schema, is_optional) = self.property(env, field, &serde, default);
            let is_required = match self.is_output {
                true => find(&serde, "skip_serializing_if").is_none(),
                false => !is_optional && default.is_none(),
            };
            required.extend(is_required.then(|| Json::from(key.as_str()).at(schema.anchor)));
            self.writer.put(&mut properties, &key, env.at(field.name.range), schema);
        }
        let mut schema = Json { partial: properties.partial, ..typed("object") };
        if !fields.is_empty() || is_own {
            schema.set("properties", properties);
        }
        if !required.is_empty() {
            schema.set("required", Json::array(required));
        }
        if !is_own && find(own, "deny_unknown_fields").is_some() {
            schema.set("additionalProperties", false);
        }
        schema
    }

    fn property(&mut self, env: Env, field: &Field, serde: &[&Item], default: Option<&Item>) -> (Json, bool) {
        let kind = field.annotation.as_ref().map_or(Value::UNKNOWN, |it| self.writer.machine.eval(env, it));
        let is_optional = generic(self.writer.machine, kind).0.as_deref() == Some("Option");
        let mut schema = if serde.iter().any(|it| UNFOLLOWED.contains(&name_of(it))) {
            unknown()
        } else {
            self.schema(kind)
        };
        self.describe(&mut schema, env, field.doc.as_ref());
        let is_array = schema.get("items").is_some();
        let lengths = if is_array { ["minItems", "maxItems"] } else { ["minLength", "maxLength"] };
        let own = options(
            &field.attributes,
            if self.derive == Derive::Own { &["json_schema"] } else { &["schemars", "validate", "garde"] },
        );
        let (range, length, regex) = (inner(&own, "range"), inner(&own, "length"), inner(&own, "regex"));
        let keywords = [
            ("description", find(&own, "description")),
            ("title", find(&own, "title")),
            ("format", find(&own, "format")),
            ("minimum", find(&range, "min").or(find(&own, "minimum"))),
            ("maximum", find(&range, "max").or(find(&own, "maximum"))),
            (lengths[0], find(&length, "min").or(find(&own, "min_length"))),
            (lengths[1], find(&length, "max").or(find(&own, "max_length"))),
            ("pattern", find(&regex, "pattern").or(inner(&own, "pattern").first().copied())),
            ("default", find(&own, "default").filter(|_| self.derive == Derive::Own)),
        ];
        for (key, option) in keywords.into_iter().filter_map(|(key, option)| Some((key, option?))) {
            let value = self.writer.machine.eval(env, &option.value);
            let value = self.writer.json_in(value, env.at(option.range));
            self.writer.put(&mut schema, key, env.at(option.range), value);
        }
        if let Some(default) = default.filter(|_| find(serde, "skip_serializing_if").is_none()) {
            let value = self.default(env, default, &schema, is_optional, find(serde, "default").is_some());
            schema.set("default", value);
        }
        self.check_range(env, field, &range);
        let schema = if schema.members().is_empty() && !schema.partial && self.derive == Derive::Schemars {
            true.into()
        } else {
            schema
        };
        let slot = fix::on_field(self.writer.machine, env.at(field.range), self.derive);
        (schema.at(self.writer.anchor(env.at(field.name.range), slot)), is_optional)
    }

    fn default(&mut self, env: Env, option: &Item, schema: &Json, is_optional: bool, is_own: bool) -> Json {
        if let Some(function) = option.value.as_str() {
            let function = self.writer.machine.lookup(env, function, env.at(option.range));
            let value = self.writer.machine.at_top(|machine| machine.apply(function, Value::UNKNOWN, &[]));
            return self.writer.json(value);
        }
        match schema.get_str("type") {
            _ if !is_own => Json::UNKNOWN,
            _ if is_optional => Json::NULL,
            Some("boolean") => false.into(),
            Some("integer" | "number") => 0_i64.into(),
            Some("string") => "".into(),
            Some("array") => Json::array(Vec::<Json>::new()),
            _ => Json::UNKNOWN,
        }
    }

    /// Only serde looks at the arguments, so a range holds only if the code sees to it.
    fn check_range(&mut self, env: Env, field: &Field, range: &[&Item]) {
        let (Some(first), Some(module)) = (range.first(), self.writer.machine.syntax(env.module)) else {
            return;
        };
        let (name, text) = (&field.name.name, module.file.text());
        let is_only_mention =
            text.matches(&format!(".{name}")).count() == 1 && text.matches(name.as_str()).count() <= 3;
        if is_only_mention
            && ![".clamp(", ".min(", "validate", " > ", " < ", " >= ", " <= "]
                .iter()
                .any(|check| text.contains(check))
        {
            let fault = rust::Fault::RangeNotEnforced { field: name.to_string() };
            self.writer.fact(Fault::Rust(fault), env.at(first.range));
        }
    }
}

fn nullable(mut schema: Json) -> Json {
    match schema.get_str("type").map(String::from) {
        Some(own) => schema.set("type", Json::array([own.as_str(), "null"])),
        None if schema.members().is_empty() => {}
        None => {
            return Json {
                partial: schema.partial,
                ..Json::object([("anyOf", Json::array([schema, typed("null")]))])
            };
        }
    }
    schema
}
