//! The protocol's own content types, as `mcp` 1 describes them in an output schema. Its prose is left out.

use toolvet_core::Json;
use toolvet_core::json::Member;

use super::Generator;
use crate::eval::Value;
use crate::python::json::{object, title_case};
use crate::python::symbols::library_name;

#[derive(Clone, Copy)]
enum Part {
    Tag(&'static str),
    Text,
    Uri,
    MaybeText,
    Annotations,
    Meta,
    Contents,
    Audience,
    Priority,
}

use Part::{Annotations, Audience, Contents, MaybeText, Meta, Priority, Tag, Text, Uri};

const TYPES: &[(&str, &[(&str, Part)])] = &[
    ("TextContent", &[("type", Tag("text")), ("text", Text), ("annotations", Annotations), ("_meta", Meta)]),
    (
        "ImageContent",
        &[
            ("type", Tag("image")),
            ("data", Text),
            ("mimeType", Text),
            ("annotations", Annotations),
            ("_meta", Meta),
        ],
    ),
    (
        "AudioContent",
        &[
            ("type", Tag("audio")),
            ("data", Text),
            ("mimeType", Text),
            ("annotations", Annotations),
            ("_meta", Meta),
        ],
    ),
    (
        "EmbeddedResource",
        &[("type", Tag("resource")), ("resource", Contents), ("annotations", Annotations), ("_meta", Meta)],
    ),
    ("TextResourceContents", &[("uri", Uri), ("mimeType", MaybeText), ("_meta", Meta), ("text", Text)]),
    ("BlobResourceContents", &[("uri", Uri), ("mimeType", MaybeText), ("_meta", Meta), ("blob", Text)]),
    ("Annotations", &[("audience", Audience), ("priority", Priority)]),
];

impl Generator<'_, '_> {
    /// The name of the content type that this is.
    pub(super) fn content_type(&self, plain: Value) -> Option<&'static str> {
        let name =
            library_name(self.machine, plain).filter(|_| self.machine.library_of(plain) == Some("mcp"))?;
        TYPES
            .iter()
            .map(|it| it.0)
            .find(|known| *known == name && self.style.titles == super::Titles::Everywhere)
    }

    pub(super) fn content_reference(&mut self, name: &str) -> Json {
        if self.definitions.iter().all(|(_, defined)| defined.key != name) {
            let body = self.content_body(name);
            self.definitions.push((None, Member::new(name, body)));
        }
        Json::object([("$ref", format!("#/$defs/{name}").into())])
    }

    pub(super) fn content_body(&mut self, name: &str) -> Json {
        let parts = TYPES.iter().filter(|it| it.0 == name).flat_map(|it| it.1);
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for &(key, part) in parts {
            let mut schema = self.part(part);
            if !matches!(part, Annotations) {
                schema.set("title", title_case(key).trim());
            }
            required.extend(schema.get("default").is_none().then_some(key));
            properties.push(Member::new(key, schema));
        }
        let mut schema = Json::object([
            ("type", "object".into()),
            ("title", name.into()),
            ("properties", object(properties)),
        ]);
        schema.set("additionalProperties", true);
        if !required.is_empty() {
            schema.set("required", Json::array(required));
        }
        schema
    }

    fn part(&mut self, part: Part) -> Json {
        let typed = |name: &str, more: &[(&str, Json)]| {
            Json::object([("type", name.into())].into_iter().chain(more.iter().cloned()))
        };
        let optional = |schema| {
            Json::object([("anyOf", Json::array([schema, typed("null", &[])])), ("default", Json::NULL)])
        };
        match part {
            Tag(tag) => typed("string", &[("const", tag.into())]),
            Text => typed("string", &[]),
            Uri => typed("string", &[("format", "uri".into()), ("minLength", 1_i64.into())]),
            MaybeText => optional(typed("string", &[])),
            Annotations => optional(self.content_reference("Annotations")),
            Meta => optional(typed("object", &[("additionalProperties", true.into())])),
            Contents => {
                let forms =
                    ["TextResourceContents", "BlobResourceContents"].map(|it| self.content_reference(it));
                Json::object([("anyOf", Json::array(forms))])
            }
            Audience => optional(typed(
                "array",
                &[("items", typed("string", &[("enum", Json::array(["user", "assistant"]))]))],
            )),
            Priority => optional(typed("number", &[("minimum", 0_i64.into()), ("maximum", 1_i64.into())])),
        }
    }
}
