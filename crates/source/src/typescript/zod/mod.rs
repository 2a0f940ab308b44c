//! zod 3 and zod 4, as values. Each call makes a new schema, as it does in zod.

mod function;
mod method;
mod parse;

use toolvet_core::fault::typescript::Place;

pub use function::function;
pub use method::{is_optional, method_of_unknown};

use super::runtime::External;
use crate::eval::{At, Call, Entry, Machine, Model, Value};
use crate::ir::Name;

#[derive(Clone, Copy)]
pub enum Form {
    /// By its name in JSON Schema.
    Primitive(&'static str),
    Any,
    Never,
    /// A type that JSON does not have, by its name in zod: `date`, `bigint`.
    Foreign(&'static str),
    Literal(Value),
    Enum(Value),
    Array(Value),
    Tuple {
        items: Value,
        rest: Value,
    },
    Object {
        shape: Value,
        extra: Extra,
    },
    Record {
        key: Value,
        value: Value,
        partial: bool,
    },
    Union {
        options: Value,
        exclusive: bool,
    },
    Intersection(Value, Value),
    Lazy(Value),
    Wrapped(Wrapper, Value),
    /// A schema, but no more is known than that it comes from this value.
    Opaque(Value),
}

#[derive(Clone, Copy)]
pub enum Extra {
    Strip,
    Strict,
    Loose,
    Catchall(Value),
}

#[derive(Clone, Copy)]
pub enum Wrapper {
    Optional,
    Required,
    Nullable,
    Default(Value),
    Catch(Value),
    Readonly,
    /// zod 3 wraps a refined schema; zod 4 only adds a check.
    Refine,
    Transform,
    Preprocess,
    Pipe(Value),
}

/// A check, or a piece of metadata, and the call that added it.
#[derive(Clone)]
pub struct Keyword {
    pub name: Name,
    pub value: Value,
    pub name_at: At,
    pub step: At,
    /// The chain of calls up to and with this one.
    pub chain: At,
}

impl Keyword {
    fn new(name: &str, value: Value, call: &Call) -> Self {
        Self { name: name.into(), value, name_at: call.name_at, step: call.step, chain: call.at }
    }

    /// From an entry of the options or the metadata given to `call`.
    fn of_entry(entry: &Entry, call: &Call) -> Self {
        Self { name_at: entry.key_at, step: At::NOWHERE, ..Self::new(&entry.key, entry.value, call) }
    }
}

/// Text that reads as a description but does not become the property's.
#[derive(Clone, Copy)]
pub struct Stray {
    pub text: Value,
    pub cause: Place,
    /// The call or the arguments to take out when it is moved.
    pub written: At,
}

#[derive(Clone)]
pub struct Zod {
    pub form: Form,
    pub is_v4: bool,
    /// Nothing tells which version the project has.
    pub is_version_assumed: bool,
    /// The call that gave it its form: the whole, its name, and its step in a chain.
    pub call: At,
    pub name_at: At,
    pub step: At,
    pub coerced: bool,
    pub checks: Vec<Keyword>,
    pub meta: Vec<Keyword>,
    pub stray: Option<Stray>,
}

impl Zod {
    fn new(form: Form, is_v4: bool, call: &Call) -> Self {
        let (name_at, step, checks, meta) = (call.name_at, call.step, Vec::new(), Vec::new());
        Self {
            form,
            is_v4,
            is_version_assumed: false,
            call: call.at,
            name_at,
            step,
            coerced: false,
            checks,
            meta,
            stray: None,
        }
    }

    pub fn description(&self) -> Option<&Keyword> {
        self.meta.iter().rfind(|keyword| keyword.name == "description")
    }
}

/// The version of the last schema that was begun, which one of unknown origin is taken to share.
#[derive(Default)]
struct Latest {
    is_v3: bool,
}

impl Model for Zod {
    fn member(&self, machine: &mut Machine<'_>, this: Value, name: &str, _: At) -> Option<Value> {
        Some(match (name, self.form) {
            ("shape", Form::Object { shape, .. }) => shape,
            ("shape", Form::Opaque(_)) => return None,
            ("shape" | "properties" | "inputSchema", _) => Value::UNDEFINED,
            ("options", Form::Enum(options) | Form::Union { options, .. }) => options,
            ("element", Form::Array(element)) => element,
            ("value", Form::Literal(literal)) => literal,
            ("enum" | "Enum" | "Values", Form::Enum(options)) => {
                let options = machine.items(options);
                let entry = |&option: &Value| Some(Entry::new(machine.key_of(option)?, option.at, option));
                let entries: Vec<_> = options.iter().filter_map(entry).collect();
                let open = entries.len() < options.len();
                machine.object_of(entries, open, this.at)
            }
            ("description", _) => {
                self.description().map_or(Value::UNDEFINED, |description| description.value)
            }
            _ => return None,
        })
    }

    fn call_method(&self, machine: &mut Machine<'_>, this: Value, name: &str, call: &Call) -> Option<Value> {
        method::method(machine, this, name, call)
    }

    fn join(&self, machine: &mut Machine<'_>, this: Value, other: Value) -> Option<Value> {
        let form = match (self.form, zod_of(machine, other)?.form) {
            (Form::Object { shape, extra }, Form::Object { shape: other, .. }) => {
                Form::Object { shape: machine.join(shape, other), extra }
            }
            _ => Form::Opaque(this.maybe_if(true)),
        };
        Some(machine.new_model(Self::new(form, self.is_v4, &Call::implicit(&[], self.call)), this.at))
    }
}

pub fn zod_of<'m>(machine: &'m Machine<'_>, value: Value) -> Option<&'m Zod> {
    machine.model_ref(value)
}

/// A schema and those that it wraps, outermost first.
pub fn layers<'m>(machine: &'m Machine<'_>, value: Value) -> impl Iterator<Item = &'m Zod> {
    std::iter::successors(zod_of(machine, value), |zod| {
        if let Form::Wrapped(_, inner) = zod.form { zod_of(machine, inner) } else { None }
    })
}

/// What an SDK makes of a raw shape.
pub fn object_schema(machine: &mut Machine<'_>, shape: Value) -> Value {
    let mut fields = machine.object(shape).into_iter().flat_map(|object| object.own_entries());
    let is_v4 = fields.find_map(|field| zod_of(machine, field.value)).is_none_or(|zod| zod.is_v4);
    drop(fields);
    let form = Form::Object { shape, extra: Extra::Strip };
    machine.new_model(Zod::new(form, is_v4, &Call::implicit(&[], shape.at)), shape.at)
}

/// `value instanceof z.ZodObject`, and the like.
pub fn is_instance(machine: &Machine<'_>, value: Value, class: Value) -> Option<bool> {
    let class = External::of(machine, class)?;
    let name = class.name.strip_prefix("Zod").filter(|_| value.is_certain())?;
    let Some(zod) = zod_of(machine, value) else { return Some(false) };
    match (name, zod.form) {
        ("Type" | "Schema", _) => Some(true),
        (_, Form::Opaque(_)) => None,
        ("Object", form) => Some(matches!(form, Form::Object { .. })),
        ("Optional", form) => Some(matches!(form, Form::Wrapped(Wrapper::Optional, _))),
        ("Nullable", form) => Some(matches!(form, Form::Wrapped(Wrapper::Nullable, _))),
        ("Array", form) => Some(matches!(form, Form::Array(_))),
        ("Literal", form) => Some(matches!(form, Form::Literal(_))),
        ("Number", form) => Some(matches!(form, Form::Primitive("number"))),
        ("Boolean", form) => Some(matches!(form, Form::Primitive("boolean"))),
        ("Default", form) => Some(matches!(form, Form::Wrapped(Wrapper::Default(_), _))),
        ("Effects", form) if !zod.is_v4 => {
            Some(matches!(form, Form::Wrapped(Wrapper::Refine | Wrapper::Transform | Wrapper::Preprocess, _)))
        }
        _ => None,
    }
}
