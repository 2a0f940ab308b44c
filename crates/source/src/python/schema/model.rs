//! Enums, pydantic models, dataclasses and TypedDicts.

use rustc_hash::FxHashMap;
use toolvet_core::Json;
use toolvet_core::json::Member;

use super::{Declared, FieldSyntax, Generator, Stray, Titles};
use crate::eval::{Call, Class, ClassId, Env, Kind, Value};
use crate::ir::{Expr, ExprKind, ItemKind, Name};
use crate::python::docstring;
use crate::python::json::{self, open_object};
use crate::python::runtime::{enums, fields};
use crate::python::symbols::{library_name, library_path, made};

/// The bases that bring no fields of their own.
const EMPTY_BASES: &[&str] = &["BaseModel", "TypedDict", "Generic", "ABC", "object"];

impl Generator<'_, '_> {
    /// A reference to a class, or its schema where the style inlines.
    pub(super) fn class(&mut self, class: ClassId) -> Json {
        if self.style.inlines {
            self.found_recursion |= self.open_classes.contains(&class);
            return if self.found_recursion { open_object() } else { self.class_body(class, Vec::new()) };
        }
        let (name, at) = name_of(&self.machine[class]);
        let index =
            self.definitions.iter().position(|(defined, _)| *defined == Some(class)).unwrap_or_else(|| {
                let index = self.definitions.len();
                self.machine.spend(index);
                let is_taken = self.definitions.iter().any(|(_, other)| other.key == name);
                let key = if is_taken { format!("{name}{index}") } else { name };
                let anchor = self.anchor(at, None);
                self.definitions.push((Some(class), Member { key: key.into(), anchor, value: Json::NULL }));
                self.definitions[index].1.value = self.class_body(class, Vec::new());
                index
            });
        let Member { key, value, .. } = &self.definitions[index].1;
        Json { partial: value.partial, ..Json::object([("$ref", format!("#/$defs/{key}").into())]) }
    }

    pub(super) fn class_body(&mut self, index: ClassId, mut bindings: Vec<(Name, Value)>) -> Json {
        let class = self.machine[index].clone();
        let (name, at) = name_of(&class);
        self.open_classes.push(index);
        bindings.extend(self.inherited_bindings(index));
        let outer = std::mem::replace(&mut self.bindings, bindings);
        let mut schema = if enums::is_enum(self.machine, index) {
            let members = enums::members(self.machine, index);
            self.enumeration(&members, at, None)
        } else if fields::has_fields(self.machine, index) {
            self.model(index, &class)
        } else {
            class.foreign_bases.iter().for_each(|&base| _ = self.machine.settled(base));
            open_object()
        };
        self.open_classes.pop();
        self.bindings = outer;
        if self.style.titles != Titles::Nowhere && schema.get("title").is_none() {
            schema.set("title", name);
        }
        if let Some(doc) = self.clean_docstring(class.syntax.doc.as_ref(), class.env) {
            schema.set("description", json::of(self.machine, doc));
        }
        schema.partial |= self.machine.class_entry(index, None, "__get_pydantic_json_schema__").is_some();
        schema.at(self.anchor(at, None))
    }

    fn clean_docstring(&mut self, written: Option<&Expr>, env: Env) -> Option<Value> {
        let doc = self.machine.eval(env, written?);
        Some(self.machine.change_text(doc, docstring::clean, doc.at))
    }

    fn model(&mut self, index: ClassId, class: &Class) -> Json {
        let reads_docstrings =
            self.setting(class, "use_attribute_docstrings").and_then(|it| it.as_bool()) == Some(true);
        let (mut fields, mut positions) = (Vec::new(), FxHashMap::default());
        for field in class.lineage.iter().rev().flat_map(|&owner| self.fields(owner, reads_docstrings)) {
            let position = *positions.entry(field.name.clone()).or_insert(fields.len());
            fields.splice(position..fields.len().min(position + 1), [field]);
        }
        let generator =
            self.setting(class, "alias_generator").filter(|it| !it.is_nullish() && self.style.uses_aliases);
        if let Some(generator) = generator {
            for field in &mut fields {
                field.generated_alias = self.alias(generator, field);
                if field.generated_alias.is_none() {
                    return Json { partial: true, ..Json::object([("type", "object".into())]) };
                }
            }
        }
        let mut schema = self.object(&fields, name_of(class).1);
        self.note_validators(index, &schema);
        if let Some(extra @ ("forbid" | "allow")) =
            self.setting(class, "extra").and_then(|extra| self.machine.str(extra))
        {
            schema.set("additionalProperties", extra == "allow");
        }
        if let Some(extra) = self.setting(class, "json_schema_extra") {
            json::extend(&mut schema, json::of(self.machine, extra));
        }
        let is_empty =
            |&base: &Value| library_name(self.machine, base).is_some_and(|name| EMPTY_BASES.contains(&name));
        if let Some(&base) = class.foreign_bases.iter().find(|base| !is_empty(base)) {
            self.machine.settled(base);
            schema.partial = true;
            schema.get_mut("properties").into_iter().for_each(|properties| properties.partial = true);
        }
        schema
    }

    fn alias(&mut self, generator: Value, field: &Declared) -> Option<String> {
        let name = field.name.as_str();
        // How pydantic treats digits, capitals and stray underscores depends on its version.
        let is_plain =
            name.split('_').all(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase()));
        let joined = |words: &str| json::title_case(words).replace(' ', "");
        match library_path(self.machine, generator).as_deref() {
            Some("pydantic.alias_generators.to_pascal") if is_plain => Some(joined(name)),
            Some("pydantic.alias_generators.to_camel") if is_plain => Some(
                name.split_once('_').map_or(name.into(), |(first, rest)| format!("{first}{}", joined(rest))),
            ),
            _ => {
                let call = Call::implicit(&[self.machine.word(name, field.at)], field.at);
                let alias = self.machine.call(generator, Value::UNKNOWN, &call);
                self.machine.str(alias).map(String::from)
            }
        }
    }

    /// From `model_config`, an inner `Config` or the class's own keywords.
    fn setting(&mut self, class: &Class, name: &str) -> Option<Value> {
        class.lineage.iter().find_map(|&owner| {
            let members = self.machine[owner].members;
            self.keyword(owner, name).or_else(|| {
                let held =
                    ["model_config", "Config"].iter().find_map(|it| self.machine.entry(members, it))?.value;
                let config = self.machine.forced(held);
                match config.kind {
                    Kind::Object(map) => self.machine.entry(map, name).map(|entry| entry.value),
                    Kind::Class(config) => self.machine.class_entry(config, None, name),
                    _ => made(self.machine, config)?.call.option(name),
                }
            })
        })
    }

    /// An option beside the bases of a class.
    fn keyword(&mut self, class: ClassId, name: &str) -> Option<Value> {
        let (syntax, env) = (self.machine[class].syntax.clone(), self.machine[class].env);
        let keyword =
            syntax.bases.iter().find(|it| matches!(&it.kind, ItemKind::Named(own) if own.name == name))?;
        Some(self.machine.eval(env, &keyword.value))
    }

    fn fields(&mut self, owner: ClassId, reads_docstrings: bool) -> Vec<Declared> {
        let Class { syntax, env, members, .. } = self.machine[owner].clone();
        let is_partial = self.keyword(owner, "total").and_then(Value::as_bool) == Some(false);
        let mut declared = Vec::new();
        for field in
            syntax.fields.iter().filter(|it| !it.name.name.starts_with('_') && it.name.name != "model_config")
        {
            let Some(written) = &field.annotation else { continue };
            // A field may be named after its type, as in `date: date = ...`.
            let mut names_field = false;
            written.walk(&mut |part| {
                if let ExprKind::Name(name) = &part.kind {
                    names_field |= self
                        .machine
                        .entry(members, name)
                        .is_some_and(|it| !matches!(it.value.kind, Kind::Class(_) | Kind::Model(_)));
                }
                true
            });
            let scope = if names_field { self.machine.outer(env) } else { env };
            let annotation = self.machine.eval(scope, written);
            let is_optional = match library_name(self.machine, annotation) {
                Some("ClassVar") => continue,
                Some("NotRequired") => true,
                Some("Required") => false,
                _ => is_partial,
            };
            let doc = self.clean_docstring(field.doc.as_ref(), env);
            declared.push(Declared {
                default: field.default.as_ref().map(|default| self.machine.eval(env, default)),
                syntax: Some(FieldSyntax::new(Some(written), field.default.as_ref(), None)),
                is_optional,
                may_lose_default: !fields::is_dataclass(self.machine, owner),
                description: doc.filter(|_| reads_docstrings),
                stray: doc.and_then(|doc| Stray::attribute_docstring(self.machine, doc)),
                ..Declared::new(
                    &field.name.name,
                    env.at(field.name.range),
                    self.machine.outer(env),
                    Some(annotation),
                )
            });
        }
        declared
    }
}

/// The name of a class, and where it is written.
fn name_of(class: &Class) -> (String, crate::eval::At) {
    class
        .syntax
        .name
        .as_ref()
        .map_or((String::new(), class.at()), |it| (it.name.to_string(), class.env.at(it.range)))
}
