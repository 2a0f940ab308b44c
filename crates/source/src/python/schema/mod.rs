//! The JSON Schema that pydantic generates for a type.

mod content;
mod field;
mod generic;
mod lost;
mod model;
mod types;

use toolvet_core::Json;
use toolvet_core::json::Member;

use super::fix::{self, Site};
use super::json::{self, open_object};
use super::symbols::{Generic, is_ellipsis, library_name, made, type_arguments};
use crate::eval::{At, Call, ClassId, Env, Kind, Machine, Value};
use crate::ir::Name;
pub use field::{Declared, FieldSyntax};
pub use lost::{Loss, Note, Notes, Stray};
pub use types::{alternatives, unwrap_type};

/// Types within types. Real ones stay far below this.
const MAX_DEPTH: usize = 40;

/// Each type's name, JSON type and format.
const SCALARS: &[(&[&str], &str, Option<&str>)] = &[
    (&["str", "StrictStr", "LiteralString", "constr"], "string", None),
    (&["int", "StrictInt", "NegativeInt", "PositiveInt", "NonNegativeInt", "conint"], "integer", None),
    (&["float", "StrictFloat", "PositiveFloat", "NonNegativeFloat", "confloat"], "number", None),
    (&["bool", "StrictBool"], "boolean", None),
    (&["bytes"], "string", Some("binary")),
    (&["datetime", "AwareDatetime", "NaiveDatetime"], "string", Some("date-time")),
    (&["date"], "string", Some("date")),
    (&["time"], "string", Some("time")),
    (&["timedelta"], "string", Some("duration")),
    (&["UUID"], "string", Some("uuid")),
    (&["UUID4"], "string", Some("uuid4")),
    (&["Path"], "string", Some("path")),
    (&["FilePath"], "string", Some("file-path")),
    (&["DirectoryPath"], "string", Some("directory-path")),
    (&["AnyUrl", "AnyHttpUrl", "HttpUrl"], "string", Some("uri")),
    (&["EmailStr"], "string", Some("email")),
];

/// The bounds that a type's name implies.
const IMPLIED: &[(&[&str], &str, i64)] = &[
    (&["PositiveInt", "PositiveFloat"], "exclusiveMinimum", 0),
    (&["NegativeInt"], "exclusiveMaximum", 0),
    (&["NonNegativeInt", "NonNegativeFloat"], "minimum", 0),
    (&["AnyUrl", "AnyHttpUrl", "HttpUrl"], "minLength", 1),
    (&["HttpUrl"], "maxLength", 2083),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Titles {
    Everywhere,
    OnClasses,
    Nowhere,
}

/// How an SDK departs from pydantic's own output.
#[derive(Clone, Copy)]
pub struct Style {
    pub titles: Titles,
    /// Definitions are written out where they are used, unless one is recursive.
    pub inlines: bool,
    pub uses_aliases: bool,
    /// A plain string in `Annotated` is a description.
    pub reads_strings: bool,
}

pub struct Generator<'m, 'f> {
    machine: &'m mut Machine<'f>,
    style: Style,
    /// What the quoted annotations of the current field see.
    env: Option<Env>,
    definitions: Vec<(Option<ClassId>, Member)>,
    /// The classes whose schemas are being made.
    open_classes: Vec<ClassId>,
    /// The type variables of the current model, and what each stands for.
    bindings: Vec<(Name, Value)>,
    found_recursion: bool,
    depth: usize,
}

/// Makes a root schema with `make`, and adds the definitions that it refers to.
pub fn generate(
    machine: &mut Machine<'_>,
    style: Style,
    make: &dyn Fn(&mut Generator<'_, '_>) -> Json,
) -> Json {
    let (definitions, open_classes, bindings) = Default::default();
    let mut generator = Generator {
        machine,
        style,
        env: None,
        definitions,
        open_classes,
        bindings,
        found_recursion: false,
        depth: 0,
    };
    let mut root = make(&mut generator);
    if generator.found_recursion {
        return generate(machine, Style { inlines: false, ..style }, make);
    }
    let mut definitions: Vec<Member> = generator.definitions.into_iter().map(|it| it.1).collect();
    if !definitions.is_empty() {
        definitions.sort_by(|a, b| a.key.cmp(&b.key));
        root.set("$defs", json::object(definitions));
    }
    root
}

pub fn model_json_schema(machine: &mut Machine<'_>, model: Value) -> Json {
    let style =
        Style { titles: Titles::Everywhere, inlines: false, uses_aliases: true, reads_strings: false };
    generate(machine, style, &|generator| generator.root(model))
}

impl Generator<'_, '_> {
    /// Like [`Self::schema`], but a class is written out in place.
    pub fn root(&mut self, annotation: Value) -> Json {
        let (plain, _) = unwrap_type(self.machine, self.env, annotation);
        match plain.kind {
            Kind::Class(class) => self.class_body(class, Vec::new()),
            _ if let Some(applied) = self.applied(plain) => self.applied_body(applied),
            _ if let Some(name) = self.content_type(plain) => self.content_body(name),
            _ => self.schema(annotation),
        }
    }

    fn anchor(&mut self, at: At, site: Option<Site>) -> toolvet_core::Anchor {
        json::anchor(self.machine, at, site)
    }

    fn schema(&mut self, annotation: Value) -> Json {
        let (plain, metadata) = unwrap_type(self.machine, self.env, annotation);
        let mut schema = self.plain(plain);
        if !metadata.is_empty() {
            let options = self.options(&metadata);
            self.apply(&mut schema, &options);
            schema.anchor = self.anchor(annotation.at, options.site(self.machine));
        }
        schema
    }

    fn plain(&mut self, plain: Value) -> Json {
        self.depth += 1;
        let has_room = self.depth < MAX_DEPTH && self.machine.spend(crate::stack::cost_at(self.depth));
        let schema = if has_room { self.known(plain) } else { None };
        self.depth -= 1;
        let schema = schema.unwrap_or_else(|| {
            self.machine.settled(plain);
            open_object()
        });
        if schema.anchor.index().is_some() { schema } else { schema.at(self.anchor(plain.at, None)) }
    }

    fn known(&mut self, plain: Value) -> Option<Json> {
        let (at, arguments) = (plain.at, type_arguments(self.machine, plain));
        let name = match plain.kind {
            Kind::Null => return Some(self.typed("null", at)),
            Kind::Class(class) => return Some(self.class(class)),
            _ if let Some(bound) = self.bound_type(plain) => return Some(self.plain(bound)),
            _ if let Some(applied) = self.applied(plain) => return Some(self.applied_class(applied)),
            Kind::OneOf(_) => {
                let variant = self.machine.settled(plain);
                return (!variant.is_unknown()).then(|| self.schema(variant));
            }
            _ if let Some(made) = made(self.machine, plain).filter(|made| made.name.starts_with("con")) => {
                return self.constrained(&made.name, &made.call);
            }
            _ if let Some(name) = self.content_type(plain) => return Some(self.content_reference(name)),
            _ => library_name(self.machine, plain)?.to_string(),
        };
        Some(match (name.as_str(), &arguments[..]) {
            ("Any" | "object" | "JsonValue", _) => Json::empty_object(),
            ("Union" | "Optional", [_, ..]) => self.union(plain),
            ("Literal", [_, ..]) => self.literal(plain, &arguments),
            ("list" | "List" | "Sequence" | "Iterable", _) => self.array(arguments.first(), at),
            ("tuple" | "Tuple", _)
                if arguments.last().is_none_or(|&last| is_ellipsis(self.machine, last)) =>
            {
                self.array(arguments.first(), at)
            }
            ("tuple" | "Tuple", _) => {
                let (mut schema, length) = (self.typed("array", at), Json::from(arguments.len() as i64));
                schema.set("prefixItems", Json::array(arguments.iter().map(|&item| self.schema(item))));
                ["minItems", "maxItems"].iter().for_each(|key| schema.set(key, length.clone()));
                schema
            }
            ("set" | "Set" | "frozenset" | "FrozenSet", _) => {
                let mut schema = self.array(arguments.first(), at);
                schema.set("uniqueItems", true);
                schema
            }
            ("dict" | "Dict" | "Mapping" | "MutableMapping", _) => self.map(&arguments, at),
            ("Decimal", _) => {
                Json::object([("anyOf", Json::array(["number", "string"].map(|it| self.typed(it, at))))])
            }
            _ => self.scalar(&name, at)?,
        })
    }

    fn typed(&mut self, name: &str, at: At) -> Json {
        Json::object([("type", Json::from(name).at(self.anchor(at, fix::type_name(self.machine, at))))])
    }

    fn scalar(&mut self, name: &str, at: At) -> Option<Json> {
        let (_, json_type, format) = SCALARS.iter().find(|(names, ..)| names.contains(&name))?;
        let mut schema = self.typed(json_type, at);
        format.iter().for_each(|format| schema.set("format", *format));
        IMPLIED
            .iter()
            .filter(|(names, ..)| names.contains(&name))
            .for_each(|(_, key, bound)| schema.set(key, *bound));
        Some(schema)
    }

    /// `conint(ge=1)` and its kin.
    fn constrained(&mut self, name: &str, call: &Call) -> Option<Json> {
        let mut schema = if name == "conlist" {
            self.array(call.arguments.first(), call.at)
        } else {
            self.scalar(name, call.at)?
        };
        call.named.iter().for_each(|keyword| _ = self.constrain(&mut schema, keyword));
        Some(schema)
    }

    fn array(&mut self, item: Option<&Value>, at: At) -> Json {
        let mut schema = self.typed("array", at);
        schema.set("items", item.map_or_else(Json::empty_object, |&item| self.schema(item)));
        schema
    }

    fn map(&mut self, arguments: &[Value], at: At) -> Json {
        let mut schema = self.typed("object", at);
        let values = arguments.get(1).map(|&value| self.schema(value));
        let values = values.filter(|values| values.partial || !values.members().is_empty());
        schema.set("additionalProperties", values.unwrap_or(true.into()));
        if let Some(&key) =
            arguments.first().filter(|key| matches!(key.kind, Kind::Class(_) | Kind::Model(_)))
        {
            let mut names = self.schema(key);
            if !matches!(key.kind, Kind::Class(_)) {
                names.remove("type");
            }
            schema.set("propertyNames", names);
        }
        schema
    }

    fn union(&mut self, union: Value) -> Json {
        let mut members: Vec<Json> = Vec::new();
        for alternative in alternatives(self.machine, self.env, union) {
            let member = self.schema(alternative);
            if member.partial || !members.contains(&member) {
                members.push(member);
            }
        }
        let partial = members.iter().any(|member| member.partial);
        if members.len() == 1 {
            members.remove(0)
        } else {
            Json { partial, ..Json::object([("anyOf", Json::array(members))]) }
        }
    }

    fn literal(&mut self, literal: Value, arguments: &[Value]) -> Json {
        let (values, written) =
            (types::literal_values(self.machine, arguments), self.machine.model::<Generic>(literal));
        let site =
            written.and_then(|generic| fix::subscript(self.machine, literal.at, generic.written.as_deref()));
        let site = site.filter(|list| list.items.len() == values.len() && arguments.len() == values.len());
        let mut schema = self.enumeration(&values, literal.at, site.map(Site::Items));
        if let (Some([only]), false) = (schema.get("enum").map(Json::items), schema.partial) {
            let mut single = Json::object([("const", only.clone())]);
            schema.remove("type").into_iter().for_each(|name| single.set("type", name));
            return single;
        }
        schema
    }

    fn enumeration(&mut self, values: &[Value], at: At, site: Option<Site>) -> Json {
        let is_open = values.iter().any(|value| value.maybe);
        let values: Vec<Json> = values.iter().map(|value| json::of(self.machine, value.present())).collect();
        let shared = values
            .first()
            .and_then(type_of)
            .filter(|&first| values.iter().all(|it| type_of(it) == Some(first)));
        let partial = is_open || !values.iter().all(Json::is_certain);
        let mut schema =
            Json::object([("enum", Json { partial, ..Json::array(values) }.at(self.anchor(at, site)))]);
        shared.iter().for_each(|name| schema.set("type", *name));
        Json { partial, ..schema }
    }
}

fn type_of(value: &Json) -> Option<&'static str> {
    let number = value.as_number().map(|number| if number.is_f64() { "number" } else { "integer" });
    value.as_str().map(|_| "string").or(value.as_bool().map(|_| "boolean")).or(number)
}

/// Whether this is the schema of `T | None`.
pub fn is_nullable(schema: &Json) -> bool {
    matches!(schema.get("anyOf").map(Json::items), Some([_, last]) if last.get_str("type") == Some("null"))
}
