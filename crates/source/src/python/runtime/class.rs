//! Classes and instances.

use rustc_hash::FxHashMap;

use super::{builtins, collection, enums, fields, none};
use crate::eval::{At, Call, ClassId, Env, Kind, Machine, Model, ObjectId, Term, Value};
use crate::ir::{Expr, ListShape};
use crate::python::schema::{alternatives, unwrap_type};
use crate::python::sdk;
use crate::python::symbols::{self, Generic, is_library_name, library_name};

/// The bases that give an instance no behaviour that matters here.
const INERT_BASES: &[&str] =
    &["ABC", "BaseModel", "BaseSettings", "Generic", "NamedTuple", "Protocol", "TypedDict", "object"];

/// The builtin exceptions that have others under them, besides `Exception`, and those others.
const ERROR_FAMILIES: &[(&str, &[&str])] = &[
    ("ArithmeticError", &["ZeroDivisionError", "OverflowError"]),
    ("ImportError", &["ModuleNotFoundError"]),
    ("LookupError", &["KeyError", "IndexError"]),
    ("RuntimeError", &["NotImplementedError", "RecursionError"]),
];
/// The builtin exceptions whose place is known in full from that table.
const PLAIN_ERRORS: &[&str] = &["AssertionError", "AttributeError", "TypeError", "ValueError", "Exception"];

/// The classes that directly inherit from each.
#[derive(Default)]
struct Subclasses(FxHashMap<ClassId, Vec<Value>>);

/// `super()` in a method of `class`.
struct Parent {
    class: ClassId,
    this: Value,
}

impl Model for Parent {
    fn member(&self, machine: &mut Machine<'_>, _: Value, name: &str, at: At) -> Option<Value> {
        let own = class_of(machine, self.this).unwrap_or(self.class);
        let inherited = machine.class_member(own, Some(self.class), self.this, name);
        inherited.or_else(|| Some(machine.member(machine.object(self.this)?.base?, name, at)))
    }

    fn call_method(&self, machine: &mut Machine<'_>, _: Value, name: &str, call: &Call) -> Option<Value> {
        match (name, class_of(machine, self.this)) {
            ("__init__", Some(class)) if inherits(machine, class, "BaseModel") => {
                fields::fill(machine, class, self.this, call)
            }
            ("__init__" | "__init_subclass__" | "__post_init__", _) => {}
            ("__new__", Some(class)) => return Some(machine.new_instance(class, call.at)),
            _ => return None,
        }
        Some(none(call))
    }
}

pub fn parent(machine: &mut Machine<'_>, class: Value, this: Value, at: At) -> Option<Value> {
    let Kind::Class(class) = class.kind else { return None };
    Some(machine.new_model(Parent { class, this }, at))
}

/// Of an instance, or a class itself.
fn class_of(machine: &Machine<'_>, value: Value) -> Option<ClassId> {
    if let Kind::Class(id) = value.kind { Some(id) } else { machine.object(value)?.class }
}

/// Whether a library's class of this name is among its bases.
pub fn inherits(machine: &Machine<'_>, class: ClassId, name: &str) -> bool {
    machine[class].foreign_bases.iter().any(|&base| library_name(machine, base) == Some(name))
}

fn active_base(machine: &Machine<'_>, class: ClassId) -> Option<Value> {
    let is_inert = |base: Value| library_name(machine, base).is_some_and(|name| INERT_BASES.contains(&name));
    machine[class].foreign_bases.iter().copied().find(|&base| !is_inert(base))
}

/// Whether all of its members are written in the project.
pub fn is_wholly_seen(machine: &mut Machine<'_>, class: ClassId) -> bool {
    active_base(machine, class).is_none()
        && !inherits(machine, class, "BaseModel")
        && machine.class_entry(class, None, "__getattr__").is_none()
}

pub fn note_subclass(machine: &mut Machine<'_>, id: ClassId, class: Value) {
    for base in machine[id].bases.clone() {
        if let Kind::Class(base) = machine.plain(base).kind {
            machine.state::<Subclasses>().0.entry(base).or_default().push(class);
        }
    }
    if let Some(hook) = machine.class_entry(id, Some(id), "__init_subclass__") {
        let (syntax, env) = (machine[id].syntax.clone(), machine[id].env);
        let mut call = Call::implicit(&[class], class.at);
        syntax.bases.iter().for_each(|option| machine.add_named(env, option, &mut call));
        machine.call(hook, Value::UNKNOWN, &call);
    }
}

pub fn subclasses(machine: &mut Machine<'_>, class: ClassId, at: At) -> Value {
    let known = machine.state::<Subclasses>().0.get(&class).cloned().unwrap_or_default();
    machine.new_list(known, at)
}

pub fn construct(machine: &mut Machine<'_>, class: ClassId, call: &Call) -> Value {
    if enums::is_enum(machine, class) {
        return enums::by_value(machine, class, call);
    }
    if inherits(machine, class, "TypedDict") {
        let map = machine.map_of([], false, call.at);
        collection::update(machine, map, call);
        return map;
    }
    let instance = machine.new_instance(class, call.at);
    let Kind::Object(id) = instance.kind else { return instance };
    let (has_constructor, bare) =
        (machine.class_entry(class, None, "__init__").is_some(), Call::implicit(&[], call.at));
    machine[id].base = sdk::inherited_server(machine, class, id, if has_constructor { &bare } else { call })
        .or_else(|| {
            let base = symbols::unsubscripted(machine, active_base(machine, class)?);
            Some(symbols::result_of(machine, base, if has_constructor { &bare } else { call }))
        });
    if has_constructor {
        call_special(machine, instance, "__init__", call);
    } else {
        fields::fill(machine, class, instance, call);
        call_special(machine, instance, "__post_init__", &bare);
        call_special(machine, instance, "model_post_init", &Call::implicit(&[none(call)], call.at));
    }
    sdk::adopt_own_server(machine, class, id, call);
    instance
}

/// Calls a method that an instance has from its class, as Python's syntax does.
pub fn call_special(machine: &mut Machine<'_>, instance: Value, name: &str, call: &Call) -> Option<Value> {
    let method = machine.class_member(machine.object(instance)?.class?, None, instance.present(), name)?;
    Some(machine.call(method, instance, call))
}

pub fn items(machine: &mut Machine<'_>, instance: Value) -> Option<Vec<Value>> {
    let class = machine.object(instance)?.class?;
    if inherits(machine, class, "NamedTuple") {
        return Some(machine.listed(instance, crate::eval::Part::Values));
    }
    let iterator = call_special(machine, instance, "__iter__", &Call::implicit(&[], instance.at))?;
    matches!(iterator.kind, Kind::List(_)).then(|| machine.items(iterator))
}

pub fn member(machine: &mut Machine<'_>, class: ClassId, name: &str, at: At) -> Option<Value> {
    let (syntax, env) = (machine[class].syntax.clone(), machine[class].env);
    Some(match name {
        "__name__" => machine.word(&syntax.name.as_ref()?.name, at),
        "__doc__" => syntax.doc.as_ref().map_or(at.value(Kind::Null), |doc| machine.eval(env, doc)),
        "__dict__" | "__members__" => {
            let (mut entries, _) = machine.entries(at.value(Kind::Object(machine[class].members)));
            entries.retain(|it| {
                !it.key.starts_with('%')
                    && (name == "__dict__" || machine.model_ref::<enums::Member>(it.value).is_some())
            });
            machine.map_of(entries, false, at)
        }
        _ => return None,
    })
}

pub fn instance_member(
    machine: &mut Machine<'_>,
    id: ObjectId,
    instance: Value,
    name: &str,
    at: At,
) -> Option<Value> {
    let class = machine[id].class?;
    match name {
        "__class__" => return Some(at.value(Kind::Class(class))),
        "__doc__" => return member(machine, class, name, at),
        "__dict__" => {
            let (entries, open) = machine.entries(instance);
            return Some(machine.map_of(entries, open, at));
        }
        _ => {}
    }
    if machine.class_entry(class, None, "__getattr__").is_some() {
        let name = machine.word(name, at);
        return call_special(machine, instance, "__getattr__", &Call::implicit(&[name], at));
    }
    if machine[id].open || machine[id].base.is_some() {
        return None;
    }
    // Reading what is not there throws, so code that is not followed has set it.
    let unknown = machine.new_symbol(Term::Member(instance, name.into()), at);
    Some(machine.typed_field(id, name, unknown))
}

/// What is known of a value from its annotation: a server, an instance, or a library's object.
pub fn stand_in(machine: &mut Machine<'_>, env: Env, annotation: &Expr) -> Option<Value> {
    let at = env.at(annotation.range);
    let (written, is_entry) =
        (machine.source(at), machine.entered().is_some() && machine.running_functions().count() == 1);
    // Evaluating an annotation may load a module.
    let is_worthwhile =
        machine.is_tracing() || is_entry || ["MCP", "Server"].iter().any(|word| written.contains(word));
    if !is_worthwhile || builtins::is_type(written) {
        return None;
    }
    let annotation = machine.eval(env, annotation);
    let (plain, _) = unwrap_type(machine, env, annotation);
    let mut classes = alternatives(machine, env, plain);
    classes.retain(|class| !class.is_nullish());
    let &[class] = &classes[..] else { return None };
    let class = symbols::unsubscripted(machine, class);
    if let Some(server) = sdk::server_of_type(machine, class, at) {
        return Some(server);
    }
    match class.kind {
        Kind::Class(id) if enums::is_enum(machine, id) || inherits(machine, id, "TypedDict") => None,
        Kind::Class(id) => Some(machine.any_instance(id)),
        _ if matches!(
            machine.library_of(class)?,
            "" | "typing" | "typing_extensions" | "collections" | "types"
        ) =>
        {
            None
        }
        _ => is_library_name(machine, class)
            .then(|| symbols::result_of(machine, class, &Call::implicit(&[], at))),
    }
}

/// `isinstance(value, class)`.
pub fn is_instance(machine: &mut Machine<'_>, value: Value, class: Value) -> Option<bool> {
    if let Some(verdict) = any_of(machine, class, &mut |machine, class| is_instance(machine, value, class)) {
        return verdict;
    }
    let types: &[&str] = match value.kind {
        _ if value.maybe => return None,
        Kind::Null => &[],
        Kind::Bool(_) => &["bool", "int"],
        Kind::Number(_) => &["int"],
        Kind::Float(_) => &["float"],
        Kind::Text(_) => &["str"],
        Kind::Class(_) => &["type"],
        Kind::Function(_) => &[],
        // A generator is held as a list too.
        Kind::List(id) => {
            &[["list"], ["tuple"], ["set"]][[ListShape::List, ListShape::Tuple, ListShape::Set]
                .iter()
                .position(|it| *it == machine[id].shape)?]
        }
        Kind::Object(id) if machine[id].is_map => &["dict"],
        Kind::Object(id) => {
            return is_subclass(machine, value.at.value(Kind::Class(machine[id].class?)), class);
        }
        Kind::Model(_) => {
            let own = machine.model_ref::<enums::Member>(value)?.class;
            return is_subclass(machine, value.at.value(Kind::Class(own)), class);
        }
        _ => {
            let (maker, _) = machine.as_result(value)?;
            return library_name(machine, maker)
                .filter(|name| name.ends_with("Error") || *name == "Exception")
                .and(Some(()))
                .and_then(|()| is_subclass(machine, maker, class));
        }
    };
    match class.kind {
        Kind::Class(id) => (!inherits(machine, id, "Protocol")).then_some(false),
        _ => library_name(machine, class)
            .filter(|name| builtins::is_type(name) && *name != "frozenset")
            .map(|name| name == "object" || types.contains(&name)),
    }
}

/// `issubclass(own, class)`.
pub fn is_subclass(machine: &mut Machine<'_>, own: Value, class: Value) -> Option<bool> {
    if let Some(verdict) = any_of(machine, class, &mut |machine, class| is_subclass(machine, own, class)) {
        return verdict;
    }
    let bases = match (own.kind, class.kind) {
        (Kind::Class(own), Kind::Class(class)) => {
            let is_seen =
                machine[own].foreign_bases.iter().all(|&base| library_name(machine, base).is_some());
            let is_heir = machine[own].lineage.contains(&class);
            return (is_heir || is_seen && !inherits(machine, class, "Protocol")).then_some(is_heir);
        }
        (Kind::Class(own), _) => machine[own].foreign_bases.clone(),
        (_, Kind::Class(_)) => return is_library_name(machine, own).then_some(false),
        _ => vec![own],
    };
    let wanted = library_name(machine, class).filter(|_| machine.library_of(class) != Some("typing"))?;
    let verdicts = bases.iter().map(|&base| {
        let name = library_name(machine, base)?;
        let family = ERROR_FAMILIES.iter().find(|(head, members)| *head == name || members.contains(&name));
        let is_known_error =
            machine.library_of(base) == Some("") && (family.is_some() || PLAIN_ERRORS.contains(&name));
        let is_error = is_known_error || name.ends_with("Error") && name != "CancelledError";
        let fits = name == wanted
            || wanted == "object"
            || family.is_some_and(|it| it.0 == wanted)
            || is_error && matches!(wanted, "Exception" | "BaseException");
        (fits
            || is_known_error
            || INERT_BASES.contains(&name) && builtins::is_type(wanted) && name != "NamedTuple")
            .then_some(fits)
    });
    let verdicts: Vec<_> = verdicts.collect();
    if verdicts.contains(&Some(true)) {
        Some(true)
    } else {
        (!verdicts.contains(&None) && machine.library_of(class) != Some("collections"))
            .then_some(wanted == "object")
    }
}

/// For a tuple or a union of classes: whether `test` holds of any.
fn any_of(
    machine: &mut Machine<'_>,
    classes: Value,
    test: &mut dyn FnMut(&mut Machine<'_>, Value) -> Option<bool>,
) -> Option<Option<bool>> {
    let classes = match classes.kind {
        Kind::List(_) => machine.items(classes),
        _ => machine.model_ref::<Generic>(classes)?.arguments.clone(),
    };
    let verdicts: Vec<_> =
        classes.into_iter().map(|class| machine.nested(|machine| test(machine, class)).flatten()).collect();
    Some(if verdicts.contains(&Some(true)) {
        Some(true)
    } else {
        (!verdicts.contains(&None)).then_some(false)
    })
}
