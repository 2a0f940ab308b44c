//! Instances that are filled from their fields: dataclasses, named tuples and pydantic's models.

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::Json;

use super::class::{self, inherits};
use super::collection;
use crate::eval::{At, Call, ClassId, Entry, Kind, Machine, Root, Value};
use crate::ir::Name;
use crate::python::json;
use crate::python::schema::model_json_schema;
use crate::python::symbols::{as_field, is_ellipsis, made_by};

/// The schema that each class validates with.
#[derive(Default)]
struct Validators(FxHashMap<ClassId, Json>);

/// Where the defaults are written that are taken for the values of settings.
#[derive(Default)]
pub struct AssumedTexts(pub FxHashSet<At>);

pub fn is_dataclass(machine: &Machine<'_>, class: ClassId) -> bool {
    let mut decorators = machine[class].syntax.attributes.iter();
    decorators.any(|it| it.as_call().map_or(it, |call| &call.callee).last_name() == Some("dataclass"))
}

/// Whether pydantic makes an object of it.
pub fn has_fields(machine: &Machine<'_>, class: ClassId) -> bool {
    is_dataclass(machine, class)
        || inherits(machine, class, "BaseModel")
        || inherits(machine, class, "TypedDict")
}

fn field_names(machine: &Machine<'_>, class: ClassId) -> Vec<Name> {
    let (owners, mut seen) = (machine[class].lineage.iter().rev(), FxHashSet::default());
    let fields =
        owners.flat_map(|&owner| machine[owner].syntax.fields.iter().map(move |field| (owner, field)));
    let own = fields.filter(|(owner, field)| {
        let annotation =
            field.annotation.as_ref().map_or("", |it| machine.source(machine[*owner].env.at(it.range)));
        !annotation.contains("ClassVar") && seen.insert(&field.name.name)
    });
    own.map(|(_, field)| field.name.name.clone()).collect()
}

/// The constructor that such a class is given.
pub fn fill(machine: &mut Machine<'_>, class: ClassId, instance: Value, call: &Call) {
    let is_generated =
        machine[class].lineage.iter().any(|&owner| !machine[owner].syntax.attributes.is_empty());
    let Kind::Object(id) = instance.kind else { return };
    if !is_generated && machine[class].foreign_bases.is_empty() {
        return;
    }
    if machine.is_tracing() && inherits(machine, class, "BaseModel") {
        let given = call.more_named.filter(|_| call.named.is_empty()).unwrap_or_else(|| {
            let map = machine.map_of([], false, call.at);
            collection::update(machine, map, call);
            map
        });
        note_validation(machine, class, given, call.at);
    }
    let is_settings = inherits(machine, class, "BaseSettings");
    for (position, name) in field_names(machine, class).into_iter().enumerate() {
        let written = machine.class_entry(class, None, &name);
        let options = written.and_then(|it| as_field(machine, it).or_else(|| made_by(machine, it, "field")));
        let alias = options
            .as_ref()
            .and_then(|it| machine.key_of(it.option("validation_alias").or(it.option("alias"))?));
        let key = alias.as_ref().unwrap_or(&name);
        let given = call.entry(key).map(|entry| entry.value).or(call.get(position, &name));
        let unseen = || call.more_named.or(Some(call.argument(position)).filter(|it| it.is_unknown()));
        let given = given.or_else(|| Some(machine.member(unseen()?, key, call.at).maybe_if(true)));
        let default = match &options {
            _ if given.is_some_and(|given| !given.maybe) => None,
            Some(options) => match options.option("default_factory") {
                Some(factory) => {
                    Some(machine.call(factory, Value::UNKNOWN, &Call::implicit(&[], options.at)))
                }
                None => options.get(0, "default").filter(|&default| !is_ellipsis(machine, default)),
            },
            None => written,
        };
        let value = match (given, default) {
            (Some(given), Some(default)) => machine.with_fallback(given, default),
            (Some(given), None) => given.present(),
            (None, Some(default)) if is_settings => setting(machine, class, default),
            (None, Some(default)) => default,
            (None, None) => machine.new_root(Root::Parameter, call.at),
        };
        machine.put(id, Entry::new(name, value.at, value));
    }
}

/// The environment may set any setting, but few people reword a sentence that way.
fn setting(machine: &mut Machine<'_>, class: ClassId, default: Value) -> Value {
    if machine.str(default).is_some_and(|text| text.contains(' ')) {
        machine.state::<AssumedTexts>().0.insert(default.at);
        return default;
    }
    let environment = machine.external("os", "environ", machine[class].at());
    machine.join(environment, default)
}

/// Tells that the running handler throws unless `value` fits the class.
pub fn note_validation(machine: &mut Machine<'_>, class: ClassId, value: Value, at: At) {
    if !machine.is_tracing() || !machine.holds_argument(value) {
        return;
    }
    let schema = machine.state::<Validators>().0.get(&class).cloned().unwrap_or_else(|| {
        let mut schema = machine.at_top(|machine| model_json_schema(machine, at.value(Kind::Class(class))));
        json::remove_anchors(&mut schema);
        machine.state::<Validators>().0.entry(class).or_insert(schema).clone()
    });
    machine.note_validation(value, schema, at);
}

pub fn class_method(machine: &mut Machine<'_>, class: ClassId, name: &str, call: &Call) -> Option<Value> {
    let this = call.at.value(Kind::Class(class));
    match name {
        "__subclasses__" => Some(class::subclasses(machine, class, call.at)),
        "model_json_schema" | "schema" => Some(generated_schema(machine, this)),
        "model_validate" | "parse_obj" if inherits(machine, class, "BaseModel") => {
            let given = call.get(0, "obj")?;
            if machine.object(given).is_some_and(|object| object.class.is_some()) {
                return Some(given);
            }
            let (named, open) = machine.entries(given);
            let more_named =
                open.then(|| machine.object(given).and_then(|object| object.base).unwrap_or(given));
            Some(machine.call(
                this,
                Value::UNKNOWN,
                &Call { arguments: Vec::new(), named, more_named, ..call.clone() },
            ))
        }
        _ => None,
    }
}

pub fn generated_schema(machine: &mut Machine<'_>, model: Value) -> Value {
    let schema = model_json_schema(machine, model);
    json::to_value(machine, &schema)
}

pub fn instance_method(machine: &mut Machine<'_>, instance: Value, name: &str, call: &Call) -> Option<Value> {
    let class = machine.object(instance)?.class?;
    match name {
        "model_json_schema" => class_method(machine, class, name, call),
        "model_copy" | "copy" => changed_copy(machine, instance, call.option("update")),
        "_replace" => {
            let changes = machine.map_of(call.named.iter().cloned(), call.is_open(), call.at);
            changed_copy(machine, instance, Some(changes))
        }
        "model_dump" | "dict" | "_asdict" => {
            let is_filtered = call.is_open()
                || call.named.iter().any(|it| !matches!(it.key.as_str(), "mode" | "exclude_none"));
            let (mut entries, open) = machine.entries(instance);
            if call.option("exclude_none").is_some_and(|it| machine.truthy(it) != Some(false)) {
                entries.retain(|entry| !entry.value.is_nullish());
            }
            entries.iter_mut().for_each(|entry| entry.value.maybe |= is_filtered);
            Some(machine.map_of(entries, open || call.option("by_alias").is_some(), call.at))
        }
        _ => None,
    }
}

pub fn changed_copy(machine: &mut Machine<'_>, instance: Value, changes: Option<Value>) -> Option<Value> {
    let copy = machine.copied(instance, false);
    let Kind::Object(id) = copy.kind else { return None };
    changes.into_iter().for_each(|changes| machine.spread(id, changes));
    Some(copy)
}
