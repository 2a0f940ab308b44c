//! Parameters and model fields: `Field(...)`, defaults, and the object that holds them.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use toolvet_core::Json;
use toolvet_core::json::{HOLE, Member};

use super::{Generator, Stray, Titles, is_nullable, unwrap_type};
use crate::edit::List;
use crate::eval::{At, Call, Entry, Env, Kind, Machine, Value};
use crate::ir::{self, Expr, ExprKind, Name, Range};
use crate::python::fix::{self, Entries, Site, Spelling};
use crate::python::json::{self, title_case};
use crate::python::symbols::{Made, as_field, is_ellipsis, library_name, made, made_by};

/// The keywords of `Field` that leave no trace in a schema, or are dealt with elsewhere.
const SILENT: &str = "alias alias_priority allow_inf_nan coerce_numbers_to_str decimal_places default \
    default_factory exclude exclude_if fail_fast field_title_generator frozen init init_var kw_only max_digits \
    repr serialization_alias strict strip_whitespace to_lower to_upper union_mode validate_default validation_alias";

/// Metadata that takes one value, with the keyword of `Field` that it equals.
const SHORTHANDS: &[(&str, &str)] = &[
    ("Ge", "ge"),
    ("Gt", "gt"),
    ("Le", "le"),
    ("Lt", "lt"),
    ("MinLen", "min_length"),
    ("MaxLen", "max_length"),
];

/// A parameter of a function, or a field of a class.
#[derive(Clone)]
pub struct Declared {
    pub name: Name,
    /// Its name.
    pub at: At,
    /// What its quoted annotations see.
    pub env: Env,
    pub annotation: Option<Value>,
    pub default: Option<Value>,
    /// `None` for one that is not written as it is.
    pub syntax: Option<FieldSyntax>,
    /// The key that its model's `alias_generator` makes.
    pub generated_alias: Option<String>,
    /// Its key may be left out, with no default.
    pub is_optional: bool,
    /// Taking its default away leaves valid code.
    pub may_lose_default: bool,
    /// A description that the SDK takes from elsewhere.
    pub description: Option<Value>,
    /// Text about it that the SDK does not read.
    pub stray: Option<Stray>,
}

#[derive(Clone)]
pub struct FieldSyntax {
    pub annotation: Option<Range>,
    /// The arguments of an annotation that is `Annotated[...]`.
    pub annotated: Option<Arc<ir::List>>,
    pub default: Option<Range>,
    /// The parameters that it is one of.
    pub signature: Option<Arc<List>>,
}

impl Declared {
    pub fn new(name: &str, at: At, env: Env, annotation: Option<Value>) -> Self {
        let (default, syntax, generated_alias, description, stray) = Default::default();
        let (name, is_optional, may_lose_default) = (name.into(), false, false);
        Self {
            name,
            at,
            env,
            annotation,
            default,
            syntax,
            generated_alias,
            is_optional,
            may_lose_default,
            description,
            stray,
        }
    }
}

impl FieldSyntax {
    pub fn new(annotation: Option<&Expr>, default: Option<&Expr>, signature: Option<Arc<List>>) -> Self {
        let annotated = match annotation.map(|annotation| &annotation.kind) {
            Some(ExprKind::Index(sides)) if sides[0].last_name() == Some("Annotated") => {
                if let ExprKind::List(items) = &sides[1].kind {
                    Some(Arc::clone(items))
                } else {
                    None
                }
            }
            _ => None,
        };
        Self {
            annotation: annotation.map(|it| it.range),
            annotated,
            default: default.map(|it| it.range),
            signature,
        }
    }
}

/// All that a field's metadata says.
#[derive(Default)]
pub struct Options {
    keywords: Vec<Entry>,
    /// The last call of `Field`.
    pub call: Option<Rc<Call>>,
    /// A plain string that pydantic ignores.
    pub ignored_text: Option<Value>,
    pub open: bool,
}

impl Options {
    pub fn get(&self, name: &str) -> Option<Value> {
        self.keywords.iter().rfind(|keyword| keyword.key == name).map(|keyword| keyword.value)
    }

    pub fn site(&self, machine: &Machine<'_>) -> Option<Site> {
        Entries::of_call(machine, self.call.as_ref()?, Spelling::Field).map(Site::Entries)
    }

    fn push(&mut self, name: &str, value: Value) {
        self.keywords.push(Entry::new(name, value.at, value));
    }

    fn add(&mut self, machine: &mut Machine<'_>, item: Value) {
        let Some(Made { path, name, call }) = made(machine, item) else {
            let is_silent = library_name(machine, item) == Some("SkipValidation");
            return self.add_unknown(machine, item, !item.is_certain() && !is_silent);
        };
        let first = call.get(0, "");
        if let Some(((_, keyword), value)) = SHORTHANDS.iter().find(|it| it.0 == name).zip(first) {
            self.push(keyword, value);
        } else if as_field(machine, item).is_some()
            || matches!(name.as_str(), "StringConstraints" | "Interval")
        {
            first.into_iter().for_each(|default| self.push("default", default));
            self.keywords.extend(call.named.iter().cloned());
            self.add_unknown(machine, call.more_named.unwrap_or(item), call.is_open());
            self.call = if name == "Field" { Some(call) } else { self.call.take() };
        } else if path == "dataclasses.field" {
            self.keywords.extend(call.named.iter().filter(|it| it.key.starts_with("default")).cloned());
            // Pydantic takes the keywords of `Field` from there.
            let (metadata, open) =
                call.option("metadata").map_or((Vec::new(), false), |it| machine.entries(it));
            let is_keyword = |key: &str| {
                ["description", "title", "examples", "alias"].contains(&key)
                    || fix::CONSTRAINTS.iter().any(|it| it.0 == key)
            };
            self.keywords.extend(metadata.into_iter().filter(|entry| is_keyword(&entry.key)));
            self.open |= open;
        } else {
            let silent = [
                "AfterValidator",
                "BeforeValidator",
                "Doc",
                "PlainSerializer",
                "SkipValidation",
                "Strict",
                "WrapValidator",
            ];
            let is_silent = silent.contains(&name.as_str()) && call.entry("json_schema_input_type").is_none();
            self.add_unknown(machine, item, !is_silent);
        }
    }

    fn add_unknown(&mut self, machine: &mut Machine<'_>, value: Value, is_unknown: bool) {
        if is_unknown {
            self.open = true;
            machine.settled(value);
        }
    }
}

impl Generator<'_, '_> {
    pub(super) fn options(&mut self, metadata: &[Value]) -> Options {
        let mut options = Options::default();
        let reads_strings = self.style.reads_strings && metadata.len() == 1 && self.depth == 0;
        for &item in metadata {
            match item.kind {
                Kind::Text(_) if reads_strings => options.push("description", item),
                Kind::Text(_) => options.ignored_text = Some(item),
                _ => options.add(self.machine, item),
            }
        }
        options
    }

    pub(super) fn apply(&mut self, schema: &mut Json, options: &Options) {
        let has_extra = options.get("json_schema_extra").is_some();
        for keyword in options.keywords.iter().filter(|keyword| !keyword.value.is_nullish()) {
            let name = keyword.key.as_str();
            if name != "description"
                && (SILENT.split(' ').any(|it| it == name) || self.constrain(schema, keyword))
            {
                continue;
            }
            let value = json::of(self.machine, keyword.value);
            match name {
                "json_schema_extra" => json::extend(schema, value),
                "deprecated" => json::put(
                    self.machine,
                    schema,
                    name,
                    keyword.key_at,
                    (value.as_bool() != Some(false)).into(),
                ),
                "discriminator" => {
                    schema.remove("anyOf").into_iter().for_each(|members| schema.set("oneOf", members));
                    schema.partial = true;
                }
                "title" if self.style.titles == Titles::Nowhere && !self.open_classes.is_empty() => {}
                "description" | "title" | "examples" => {
                    json::put(self.machine, schema, name, keyword.key_at, value)
                }
                // Pydantic copies out the keywords that it does not know.
                _ if !has_extra => json::put(self.machine, schema, name, keyword.key_at, value),
                _ => {}
            }
        }
        schema.partial |= options.open;
    }

    /// Whether `keyword` was a bound or a pattern.
    pub(super) fn constrain(&mut self, schema: &mut Json, keyword: &Entry) -> bool {
        let pointer = if is_nullable(schema) { "/anyOf/0" } else { "" };
        let Some(target) = schema.pointer_mut(pointer) else { return false };
        let name = keyword.key.replace("_items", "_length");
        let mut keys = fix::CONSTRAINTS.iter().filter(|it| it.0 == name);
        let json_type = target.get_str("type").unwrap_or_default();
        let Some((_, key, _)) = keys.clone().find(|it| it.2 == json_type).or(keys.next()) else {
            return false;
        };
        if !keyword.value.is_nullish() {
            let compiled = made_by(self.machine, keyword.value, "compile").map(|call| call.argument(0));
            let value = json::of(self.machine, compiled.unwrap_or(keyword.value));
            json::put(self.machine, target, key, keyword.key_at, value);
        }
        true
    }

    /// The schema of a function's arguments, or of a class.
    pub fn object(&mut self, fields: &[Declared], at: At) -> Json {
        let (mut properties, mut required, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
        for field in fields {
            let (property, is_required) = self.property(field);
            if seen.insert(property.key.clone()) {
                required.extend(is_required.then(|| Json::from(property.key.as_str()).at(property.anchor)));
                properties.push(property);
            }
        }
        let count = properties.len();
        properties.retain(|property| !property.key.contains(HOLE));
        required.retain(|name| name.as_str().is_some_and(|name| !name.contains(HOLE)));
        let properties = Json { partial: properties.len() < count, ..json::object(properties) };
        let mut schema = Json {
            partial: properties.partial,
            ..Json::object([("type", "object".into()), ("properties", properties)])
        };
        if !required.is_empty() {
            schema.set("required", Json::array(required));
        }
        schema.at(self.anchor(at, None))
    }

    fn property(&mut self, field: &Declared) -> (Member, bool) {
        let outer = self.env.replace(field.env);
        let unwrapped = field.annotation.map(|annotation| unwrap_type(self.machine, field.env, annotation));
        let mut schema = unwrapped.as_ref().map_or_else(Json::empty_object, |(plain, _)| self.plain(*plain));
        self.env = outer;
        let options = self.field_options(field, unwrapped.as_ref().map_or(&[], |(_, metadata)| metadata));
        let key = &self.key(field, &options);
        let is_reference =
            schema.pointer(if is_nullable(&schema) { "/anyOf/0/$ref" } else { "/$ref" }).is_some();
        if self.style.titles == Titles::Everywhere && !is_reference {
            schema.set("title", title_case(key).trim());
        }
        self.apply(&mut schema, &options);
        let default = options.get("default").filter(|&default| !is_ellipsis(self.machine, default));
        if let Some(default) = default {
            schema.set("default", json::of(self.machine, default));
        }
        // fastmcp prunes a title only where it can tell that the object is a schema.
        let has = |keys: &[&str]| keys.iter().any(|key| schema.get(key).is_some());
        if self.style.titles == Titles::Nowhere
            && has(&["default", "enum"])
            && !has(&["type", "anyOf", "$ref", "title"])
        {
            schema.set("title", title_case(key).trim());
        }
        let is_required = default.is_none() && options.get("default_factory").is_none() && !field.is_optional;
        let stray = Stray::find(self.machine, field, &options, &schema);
        let site = fix::Field::new(self.machine, field, options.call.as_deref(), stray.as_ref());
        schema.anchor = self.anchor(field.at, site.map(|site| Site::Field(Box::new(site))));
        self.note_losses(field, stray, &options, &schema);
        (Member { key: key.clone(), anchor: schema.anchor, value: schema }, is_required)
    }

    /// The name that a client gives it by. One that is not known is a hole.
    fn key(&mut self, field: &Declared, options: &Options) -> Name {
        let mut aliases = ["validation_alias", "alias"].iter().filter_map(|name| options.get(name));
        let Some(alias) = aliases.find(|alias| !alias.is_nullish() && self.style.uses_aliases) else {
            return field.generated_alias.as_deref().unwrap_or(&field.name).into();
        };
        let choices =
            made_by(self.machine, alias, "AliasChoices").map_or(vec![alias], |call| call.arguments.clone());
        // A path into another property is passed over.
        match choices.into_iter().find(|&choice| made_by(self.machine, choice, "AliasPath").is_none()) {
            Some(alias) => self.machine.key_of(alias).unwrap_or_else(|| HOLE.to_string().into()),
            None => field.name.clone(),
        }
    }

    fn field_options(&mut self, field: &Declared, metadata: &[Value]) -> Options {
        let mut options = self.options(metadata);
        match field.default {
            Some(default)
                if as_field(self.machine, default).or(made_by(self.machine, default, "field")).is_some() =>
            {
                options.add(self.machine, default);
            }
            Some(default) => {
                // What comes from code that is not followed may be a `Field`.
                let is_plain =
                    matches!(self.machine.library_of(default), Some("" | "os" | "datetime" | "pathlib"));
                options.open |= default.is_unknown()
                    && !is_plain
                    && made(self.machine, default).is_none()
                    && options.call.is_none();
                options.push("default", default);
            }
            None => {}
        }
        if let Some(description) = field.description.filter(|_| options.get("description").is_none()) {
            options.push("description", description);
        }
        options
    }
}
