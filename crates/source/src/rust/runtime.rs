//! Rust's paths and methods, and the part of its standard library that handlers are written with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Rust, tools};
use crate::compiled::Sources;
use crate::eval::{
    At, Call, ClassId, Conventions, Entry, Env, Kind, Language, Machine, Model, ObjectId, Term, Value,
};
use crate::ir::{self, Expr, Import, Operator};
use crate::text::Text;

const CONVENTIONS: Conventions = Conventions {
    empty_is_false: false,
    maps_yield_keys: false,
    has_undefined: false,
    words: ["true", "false", "None"],
};

/// Methods that give their receiver, in another type.
const CONVERSIONS: &str = "clone cloned copied to_string to_owned to_vec into into_owned into_content as_str as_ref as_deref as_mut as_slice \
    as_object as_array as_bool as_i64 as_u64 as_f64 borrow iter into_iter collect unwrap expect ok map_err context with_context \
    unwrap_or_default lock";
/// Types that are taken for what they hold.
const WRAPPERS: &[&str] =
    &["Arc", "Rc", "Box", "Cow", "Mutex", "RwLock", "String", "Json", "Parameters", "PathBuf", "Path"];

/// One of the crate's modules, by its name.
struct Module(String);

impl Model for Module {}

/// The name of a type, and its arguments.
pub fn generic(machine: &Machine<'_>, kind: Value) -> (Option<String>, Vec<Value>) {
    let applied = machine.as_result(kind).filter(|it| machine.path_of(it.0).as_deref() == Some("%generic"));
    let (base, arguments) = applied
        .and_then(|it| it.1.arguments.split_first())
        .map_or((kind, &[][..]), |(base, rest)| (*base, rest));
    (machine.as_member(base).map(|(_, name)| name.into()), arguments.into())
}

/// The project's enum and its variant, for the variant's name or a value that was made with it.
fn variant<'m>(machine: &'m Machine<'_>, value: Value) -> Option<(ClassId, &'m str)> {
    let made =
        if let Kind::Object(id) = value.kind { machine.seen_state::<Variants>()?.0.get(&id) } else { None };
    let name = made.copied().or(machine.as_result(value).map(|it| it.0)).unwrap_or(value);
    let (owner, name) = machine.as_member(name).filter(|_| !value.maybe)?;
    let Kind::Class(class) = owner.kind else { return None };
    machine[class].syntax.fields.iter().any(|field| field.name.name == name).then_some((class, name))
}

/// For each record that is a variant of an enum, that variant.
#[derive(Default)]
struct Variants(FxHashMap<ObjectId, Value>);

impl Rust {
    /// The item of this name: in `module`, if several files have one.
    fn item(&self, machine: &mut Machine<'_>, module: &str, name: &str) -> Option<Value> {
        let files = self.sources.declarers(&self.root, name);
        let is_in = |file: &&PathBuf| file.with_extension("").iter().rev().take(2).any(|part| part == module);
        let file = if let [only] = &files[..] { only } else { files.iter().find(is_in)? };
        Sources::value_in(machine, file, name)
    }

    fn is_module(&self, name: &str) -> bool {
        let has = |path: &Path| {
            path.strip_prefix(&self.root)
                .is_ok_and(|it| it.with_extension("").iter().any(|part| part == name))
        };
        matches!(name, "crate" | "super" | "self") || self.sources.files.iter().any(|file| has(file.path()))
    }
}

impl Language for Rust {
    fn load(&self, path: &Path) -> Option<Arc<ir::Module>> {
        self.sources.load(path)
    }

    fn imported_files(&self, _: &Path, _: &Import) -> Vec<PathBuf> {
        Vec::new()
    }

    fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value> {
        let mut steps = import.specifier.split("::").filter(|step| !step.is_empty());
        let first = steps.next()?;
        // The start of a path in an expression may be a name that was imported.
        let imported = machine
            .bound(machine.module_env(at.module), first)
            .filter(|it| matches!(it.kind, Kind::Symbol(_) | Kind::Model(_)));
        let start = match imported {
            Some(imported) => imported,
            None if self.is_module(first) => machine.new_model(Module(first.into()), at),
            None => machine.external(first, "", at),
        };
        Some(steps.fold(start, |value, step| machine.member(value, step, at)))
    }

    fn global(&self, machine: &mut Machine<'_>, name: &str, at: At) -> Value {
        if matches!(name, "crate" | "super") {
            return machine.new_model(Module(name.into()), at);
        }
        self.item(machine, "", name).unwrap_or_else(|| machine.external("", name, at))
    }

    fn member(&self, machine: &mut Machine<'_>, receiver: Value, name: &str, at: At) -> Option<Value> {
        if let Some(module) = machine.model::<Module>(receiver) {
            let inner = |machine: &mut Machine<'_>| {
                self.is_module(name).then(|| machine.new_model(Module(name.into()), at))
            };
            let is_call = machine.source(at).ends_with(name) && !self.is_module(name);
            return if is_call {
                self.item(machine, &module.0, name)
            } else {
                inner(machine).or_else(|| self.item(machine, &module.0, name))
            };
        }
        match (receiver.kind, name.parse::<f64>()) {
            (Kind::List(_), Ok(index)) => Some(machine.index(receiver, at.value(Kind::Number(index)), at)),
            // A wrapper is taken for what it holds.
            (Kind::Object(_), Ok(0.0)) => Some(receiver),
            (Kind::Class(class), _) => self.sources.method(machine, &self.root, class, name),
            (Kind::Object(id), _) => {
                let method = self.sources.method(machine, &self.root, machine[id].class?, name)?;
                Some(machine.bind_this(method, receiver))
            }
            _ => None,
        }
    }

    fn call_method(
        &self,
        machine: &mut Machine<'_>,
        receiver: Value,
        name: &str,
        call: &Call,
    ) -> Option<Value> {
        let (first, at, null) = (call.argument(0), call.at, call.at.value(Kind::Null));
        if matches!(name, "new" | "from")
            && call.arguments.len() == 1
            && generic(machine, receiver).0.is_some_and(|it| WRAPPERS.contains(&&*it))
        {
            return Some(first);
        }
        Some(match (name, receiver.kind) {
            ("read" | "write", Kind::Object(id))
                if call.arguments.is_empty() && machine[id].class.is_some() =>
            {
                receiver
            }
            _ if CONVERSIONS.split_whitespace().any(|it| it == name) => {
                call.values().for_each(|value| machine.note_use(value));
                receiver
            }
            ("is_none" | "is_err", _) => machine.operate(Operator::LooselyEqual, receiver, null, at),
            ("is_some" | "is_ok", _) => {
                let is_absent = machine.operate(Operator::LooselyEqual, receiver, null, at);
                machine.not(is_absent, at)
            }
            ("unwrap_or" | "unwrap_or_else", _) => {
                let fallback = if let Kind::Function(_) = first.kind {
                    machine.perhaps(true, |it| it.apply(first, null, &[null]))
                } else {
                    first
                };
                if receiver.is_nullish() { fallback } else { machine.with_fallback(receiver, fallback) }
            }
            ("contains" | "contains_key", Kind::List(_) | Kind::Object(_)) => {
                machine.operate(Operator::In, first, receiver, at)
            }
            ("get", Kind::Object(id)) if machine[id].is_map => machine.index(receiver, first, at),
            ("insert", Kind::Object(id)) if machine[id].is_map => {
                machine.put_keyed(id, first, call.argument(1));
                Value::UNDEFINED
            }
            ("push" | "extend", Kind::List(id)) => {
                let items = if name == "push" { vec![first] } else { machine.items(first) };
                machine.push(id, &items);
                Value::UNDEFINED
            }
            ("map", Kind::List(_)) => {
                let items = machine.items(receiver);
                let mapped = machine.mapped(&items, first);
                machine.new_list(mapped, at)
            }
            ("join", Kind::List(_)) => {
                let items = machine.items(receiver);
                machine.joined(&items, first, at)
            }
            ("trim", Kind::Text(_)) => machine.change_text(receiver, Text::trim, at),
            _ => return None,
        })
    }

    fn call_symbol(&self, machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value> {
        let (path, first, at) = (machine.path_of(callee)?, call.argument(0), call.at);
        let mut names = path.rsplit('.');
        Some(match (names.next()?, names.next()) {
            ("%generic", _) => machine.new_symbol(Term::Call(callee, call.clone().into()), at),
            ("%variant", _) => match variant(machine, first).zip(variant(machine, call.argument(1))) {
                Some((own, wanted)) if own.0 == wanted.0 => at.value(Kind::Bool(own.1 == wanted.1)),
                _ => {
                    machine.note_use(first);
                    machine.mixture(&[first], at)
                }
            },
            ("%tool", _) => tools::register(machine, first, call.argument(1)),
            ("%include", _) => {
                let folder = machine.syntax(at.module)?.file.path().parent()?;
                let file = machine.files.read(&folder.join(machine.str(first)?))?;
                machine.word(file.text(), at)
            }
            ("new", Some("Vec")) => machine.new_list(Vec::new(), at),
            ("new", Some("String")) => machine.word("", at),
            ("new", Some("HashMap" | "BTreeMap" | "Map")) => machine.map_of([], false, at),
            ("new", Some("Tool")) => tools::made(machine, [first, call.argument(1), call.argument(2)], at),
            ("text", Some("Content" | "ContentBlock"))
            | ("from", Some("TextContent"))
            | ("Json", _)
            | ("object", _) => first,
            (name @ ("success" | "error" | "text_content"), Some("CallToolResult")) => {
                let entries = [("content", first), ("isError", at.value(Kind::Bool(name == "error")))];
                machine.object_of(entries.map(|(key, value)| Entry::new(key, At::NOWHERE, value)), false, at)
            }
            ("exit", Some("process")) => machine.halt(),
            _ => return None,
        })
    }

    /// A tuple struct is taken for what it holds.
    fn construct(&self, machine: &mut Machine<'_>, _: ClassId, call: &Call) -> Value {
        if let [only] = call.arguments[..] {
            only
        } else {
            machine.new_tuple(call.arguments.clone(), call.at)
        }
    }

    fn stand_in(&self, machine: &mut Machine<'_>, env: Env, annotation: &Expr) -> Option<Value> {
        let mut kind = machine.eval(env, annotation);
        for _ in 0..4 {
            if let (Some(name), [inner]) = (generic(machine, kind).0, &generic(machine, kind).1[..])
                && (WRAPPERS.contains(&&*name) || name == "Option")
            {
                kind = *inner;
            }
        }
        match kind.kind {
            Kind::Class(class) if !super::attributes::is_enum(&machine[class].syntax) => {
                Some(machine.any_instance(class))
            }
            _ => machine.library_of(kind).is_some_and(|library| !library.is_empty()).then_some(kind),
        }
    }

    fn record_made(&self, machine: &mut Machine<'_>, record: Value, class: Option<Value>) -> Value {
        tools::note_record(machine, record, class);
        if let (Kind::Object(id), Some(name)) =
            (record.kind, class.filter(|&it| variant(machine, it).is_some()))
        {
            machine.state::<Variants>().0.insert(id, name);
        }
        record
    }

    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }
}
