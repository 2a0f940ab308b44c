//! The schema that a library derives from a type, and the tags that it refuses or misreads.

use toolvet_core::Json;
use toolvet_core::fault::Fault;
use toolvet_core::fault::go::{self, Refusal};

use crate::compiled::Writer;
use crate::eval::{ClassId, Value};
use crate::go::fix;
use crate::go::types::{self, JsonField, Type, tag_value};
use crate::text::Text;

#[derive(Clone, Copy, PartialEq)]
pub enum Generator {
    /// google/jsonschema-go.
    Plain,
    /// The same in the official SDK, which panics where it fails.
    Official,
    /// The same in mcp-go, which then lists no parameters. From 0.57 it reads more tags.
    Community { reads_enums: bool },
    /// invopop/jsonschema.
    Invopop,
}

const BOUNDS: &[(&str, i64, i64)] = &[
    ("int8", i8::MIN as i64, i8::MAX as i64),
    ("int16", i16::MIN as i64, i16::MAX as i64),
    ("int32", i32::MIN as i64, i32::MAX as i64),
    ("rune", i32::MIN as i64, i32::MAX as i64),
    ("uint8", 0, u8::MAX as i64),
    ("byte", 0, u8::MAX as i64),
    ("uint16", 0, u16::MAX as i64),
    ("uint32", 0, u32::MAX as i64),
];
const NUMERIC_KEYWORDS: &str =
    "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems";

struct Reflection<'r, 'm, 'f> {
    writer: &'r mut Writer<'m, 'f>,
    generator: Generator,
    open: Vec<ClassId>,
    has_failed: bool,
}

impl Generator {
    pub fn of_community(version: Option<(u32, u32)>) -> Self {
        match version {
            Some(version) if version < (0, 46) => Self::Invopop,
            version => Self::Community { reads_enums: version.is_none_or(|version| version >= (0, 57)) },
        }
    }
}

/// Null where the SDK derives none.
pub fn root(writer: &mut Writer<'_, '_>, kind: Value, generator: Generator) -> Json {
    let mut reflection = Reflection { writer, generator, open: Vec::new(), has_failed: false };
    let schema = match types::target_of(reflection.writer.machine, kind) {
        Type::Any => typed("object"),
        Type::Struct(class) => reflection.structure(class),
        _ => reflection.schema(kind),
    };
    match generator {
        Generator::Community { .. } if reflection.has_failed => Json::NULL,
        _ => schema,
    }
}

fn typed(name: &str) -> Json {
    Json::object([("type", name.into())])
}

impl Reflection<'_, '_, '_> {
    fn schema(&mut self, kind: Value) -> Json {
        let (is_invopop, unknown) =
            (self.generator == Generator::Invopop, Json { partial: true, ..Json::empty_object() });
        if !self.writer.machine.spend(8 + self.open.len().pow(2)) || self.open.len() > 24 {
            return unknown;
        }
        match types::type_of(self.writer.machine, kind) {
            Type::Text => typed("string"),
            Type::Flag => typed("boolean"),
            Type::Number => typed("number"),
            Type::Integer(name) => integer(if is_invopop { "int" } else { &name }),
            Type::Any => Json::empty_object(),
            Type::Pointer(inner) => self.nullable(inner, None),
            Type::Slice(item) => self.nullable(item, Some("array")),
            Type::Array(item, length) => {
                let length = self.writer.json(length);
                Json::object([
                    ("type", "array".into()),
                    ("items", self.inner(item)),
                    ("minItems", length.clone()),
                    ("maxItems", length),
                ])
            }
            Type::Map(value)
                if is_invopop && matches!(types::type_of(self.writer.machine, value), Type::Any) =>
            {
                typed("object")
            }
            Type::Map(value) => {
                Json::object([("type", "object".into()), ("additionalProperties", self.inner(value))])
            }
            Type::Struct(class) => self.structure(class),
            Type::Library(path) if path == "time.Time" && is_invopop => {
                Json::object([("type", "string".into()), ("format", "date-time".into())])
            }
            Type::Library(path) if path == "time.Time" => typed("string"),
            Type::Library(path) if path == "time.Duration" => typed("integer"),
            Type::Library(path) if path == "encoding/json.RawMessage" && !is_invopop => {
                Json::object([("type", Json::array(["null", "array"])), ("items", integer("byte"))])
            }
            Type::Reference | Type::Library(_) | Type::Unknown => unknown,
        }
    }

    /// An empty schema is written as `true`.
    fn inner(&mut self, kind: Value) -> Json {
        Some(self.schema(kind)).filter(|it| it.partial || !it.members().is_empty()).unwrap_or(true.into())
    }

    /// A pointer to `inner`, or with a `holder` a slice of it.
    fn nullable(&mut self, inner: Value, holder: Option<&str>) -> Json {
        let mut schema = match holder {
            Some(holder) => Json::object([("type", holder.into()), ("items", self.inner(inner))]),
            None => self.schema(inner),
        };
        if let Some(own) =
            schema.get_str("type").filter(|_| self.generator != Generator::Invopop).map(String::from)
        {
            schema.set("type", Json::array(["null", &own]));
        }
        schema
    }

    fn structure(&mut self, class: ClassId) -> Json {
        let at = self.writer.machine[class].at();
        let at = self.writer.machine[class].syntax.name.as_ref().map_or(at, |name| at.on(name.range));
        if self.open.contains(&class) {
            self.refuse(at, Refusal::RecursiveType);
            return Json { partial: true, ..Json::empty_object() };
        }
        self.open.push(class);
        let (fields, partial) = types::json_fields(self.writer.machine, class);
        let (mut properties, mut required) = (Json { partial, ..Json::empty_object() }, Vec::new());
        for field in &fields {
            let (schema, is_required) = self.property(field);
            required.extend(is_required.then(|| Json::from(field.key.as_str()).at(schema.anchor)));
            self.writer.put(&mut properties, &field.key, field.at, schema);
        }
        self.open.pop();
        let mut schema = typed("object");
        if !fields.is_empty() || partial || self.generator == Generator::Invopop {
            schema.set("properties", properties);
        }
        if !required.is_empty() {
            schema.set("required", Json { partial, ..Json::array(required) });
        }
        if self.generator != Generator::Invopop {
            schema.set("additionalProperties", false);
        }
        schema.at(self.writer.anchor(at, None))
    }

    fn property(&mut self, field: &JsonField) -> (Json, bool) {
        let (mut schema, mut is_required) = (self.schema(field.kind), !field.is_optional);
        let tag =
            |key: &str| tag_value(self.writer.machine, field.tag?, key).filter(|it| !it.as_str().is_empty());
        let (own, at) = (tag("jsonschema"), field.tag.map_or(field.at, |tag| tag.at));
        let reads_enums = self.generator == Generator::Community { reads_enums: true };
        let mut description =
            tag("jsonschema_description").filter(|_| reads_enums || self.generator == Generator::Invopop);
        if let Some(own) = own {
            let text = match self.generator {
                Generator::Invopop => self.invopop_options(field, &own, &mut schema, &mut is_required),
                _ if reads_enums => self.community_options(field, &own, &mut schema),
                _ => self.plain_description(field, own),
            };
            description = if self.generator == Generator::Invopop {
                text.or(description)
            } else {
                description.or(text)
            };
        }
        description
            .into_iter()
            .for_each(|text| schema.set("description", self.writer.string(text, at, None)));
        let schema = if schema.members().is_empty() && !schema.partial { true.into() } else { schema };
        let slot = field
            .tag
            .and_then(|tag| fix::in_tag(self.writer.machine, tag, self.generator == Generator::Invopop));
        (schema.at(self.writer.anchor(field.at, slot)), is_required)
    }

    fn plain_description(&mut self, field: &JsonField, tag: Text) -> Option<Text> {
        if tag.as_str().split_once('=').is_some_and(|(start, _)| !start.contains(char::is_whitespace)) {
            self.refuse(field.tag?.at, Refusal::KeyedTag(field.key.to_string()));
        }
        Some(tag)
    }

    fn community_options(&mut self, field: &JsonField, tag: &Text, schema: &mut Json) -> Option<Text> {
        let parts: Vec<Text> =
            tag.split(",").iter().map(Text::trim).filter(|it| !it.as_str().is_empty()).collect();
        let (values, words): (Vec<_>, Vec<_>) =
            parts.iter().partition(|part| part.as_str().starts_with("enum="));
        if words.iter().any(|part| part.as_str().contains('=')) {
            self.plain_description(field, tag.clone());
        }
        if !values.is_empty() {
            schema.set("enum", Json::array(values.iter().map(|it| &it.as_str()["enum=".len()..])));
        }
        (!words.is_empty()).then(|| Text::join(words, &Text::generated(", ")))
    }

    fn invopop_options(
        &mut self,
        field: &JsonField,
        tag: &Text,
        schema: &mut Json,
        is_required: &mut bool,
    ) -> Option<Text> {
        let (mut parts, mut values, mut description) = (Vec::<Text>::new(), Vec::new(), None::<Text>);
        for part in tag.split(",") {
            match parts.last_mut().filter(|last| last.as_str().ends_with('\\')) {
                Some(last) => {
                    *last =
                        Text::join([&last.slice(0..last.as_str().len() - 1), &part], &Text::generated(","))
                }
                None => parts.push(part),
            }
        }
        let mut lost = None;
        for part in &parts {
            let as_own_type = |text: &str| match schema.get_str("type") {
                Some("integer" | "number") => text.parse::<f64>().ok().map(Json::from),
                Some("boolean") => text.parse::<bool>().ok().map(Json::from),
                Some("string") => Some(text.into()),
                _ => None,
            };
            match part.as_str().split_once('=') {
                Some(("description", text)) => {
                    description = Some(part.slice(part.as_str().len() - text.len()..part.as_str().len()))
                }
                Some(("enum", value)) if schema.get_str("type") == Some("array") => {
                    schema.partial |= !value.is_empty()
                }
                Some(("enum", value)) => values.extend(as_own_type(value)),
                Some(("default", value)) => {
                    as_own_type(value).into_iter().for_each(|value| schema.set("default", value))
                }
                Some((key @ ("title" | "pattern" | "format"), value)) => schema.set(key, value),
                Some((key, value)) if NUMERIC_KEYWORDS.split(' ').any(|it| it == key) => {
                    value.parse::<f64>().into_iter().for_each(|number| schema.set(key, number));
                }
                None if part.as_str() == "required" => *is_required = true,
                _ if part.as_str().contains(' ') => {
                    lost = lost.or(Some((part.as_str().trim(), description.is_some())))
                }
                Some(("example", _)) => {}
                _ => schema.partial = true,
            }
        }
        if !values.is_empty() {
            schema.set("enum", Json::array(values));
        }
        if let Some((words, is_cut)) = lost {
            let fault = match is_cut {
                true => go::Fault::DescriptionCut { field: field.key.to_string(), rest: words.into() },
                false => go::Fault::DescriptionUnnamed { field: field.key.to_string() },
            };
            self.writer.fact(Fault::Go(fault), field.tag?.at);
        }
        description
    }

    fn refuse(&mut self, at: crate::eval::At, refusal: Refusal) {
        let fault = match self.generator {
            Generator::Official => go::Fault::Panics(refusal),
            Generator::Community { .. } => go::Fault::Emptied(refusal),
            Generator::Plain | Generator::Invopop => return,
        };
        self.has_failed = true;
        self.writer.fact(Fault::Go(fault), at);
    }
}

fn integer(name: &str) -> Json {
    let mut schema = typed("integer");
    match BOUNDS.iter().find(|it| it.0 == name) {
        Some(&(_, least, most)) => {
            [("minimum", least), ("maximum", most)].into_iter().for_each(|(key, it)| schema.set(key, it))
        }
        None if name.starts_with('u') => schema.set("minimum", 0_i64),
        None => {}
    }
    schema
}
