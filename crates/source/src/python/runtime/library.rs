//! The standard library, and the parts of pydantic and anyio that steer a program.

use super::collection::{self, Factories};
use super::function::{self, Partial, Unchanged, Wraps};
use super::{builtins, fields, files, packages, shifted, signature, syntax};
use crate::eval::{Call, Kind, Machine, Value};
use crate::ir::{Binding, ListShape};
use crate::python::docstring;
use crate::python::sdk::stdout;
use crate::python::symbols::{self, library_name, made_by, type_arguments};

pub fn call(machine: &mut Machine<'_>, callee: Value, path: &str, call: &Call) -> Option<Value> {
    let (at, first, second) = (call.at, call.argument(0), call.argument(1));
    let path = path.strip_prefix("typing_extensions.").map_or(path.into(), |name| format!("typing.{name}"));
    Some(match path.as_str() {
        "sys.exit" | "os._exit" => machine.halt(),
        "sys.stdout.write" => {
            stdout::note_print(machine, at);
            return None;
        }
        "os.getenv" | "os.environ.get" => {
            let default = call.get(1, "default").filter(|default| !default.is_nullish())?;
            let value = machine.call_unknown(callee, call);
            machine.join(value, default)
        }
        "copy.copy" | "copy.deepcopy" if !first.is_unknown() => {
            machine.copied(first, path == "copy.deepcopy")
        }
        "typing.cast" => second,
        "typing.get_args" if library_name(machine, first) == Some("Literal") => {
            machine.new_tuple(type_arguments(machine, first), at)
        }
        "typing.get_type_hints" if call.option("include_extras").is_some() => {
            signature::annotations(machine, first, at)?
        }
        "types.MappingProxyType" => first,
        "types.SimpleNamespace" => machine.object_of(call.named.iter().cloned(), true, at),
        "collections.OrderedDict" => builtins::call(machine, "dict", call)?,
        "collections.defaultdict" => {
            let map = builtins::call(machine, "dict", &shifted(call, 1))?;
            if let Kind::Object(id) = map.kind {
                machine.state::<Factories>().0.insert(id, first);
            }
            map
        }
        "itertools.chain" => collection::joined(machine, &call.arguments, ListShape::List, at),
        "itertools.chain.from_iterable" => {
            let lists = machine.items(first);
            collection::joined(machine, &lists, ListShape::List, at)
        }
        "dataclasses.asdict" => fields::instance_method(machine, first, "_asdict", &shifted(call, 1))?,
        "dataclasses.replace" => fields::instance_method(machine, first, "_replace", call)?,
        "dataclasses.field" | "enum.auto" => symbols::result_of(machine, callee, call),
        "textwrap.dedent" if machine.text_of(first).is_some() => {
            machine.change_text(first, |text| text.dedent(0), at)
        }
        "inspect.cleandoc" if machine.text_of(first).is_some() => {
            machine.change_text(first, docstring::clean, at)
        }
        "inspect.getdoc" => match machine.member(first, "__doc__", at) {
            doc if doc.is_nullish() && machine.closure(first).is_some_and(|it| it.class.is_none()) => doc,
            doc => machine.text_of(doc).is_some().then(|| machine.change_text(doc, docstring::clean, at))?,
        },
        "importlib.import_module" => packages::import(machine, call)?,
        "pkgutil.iter_modules" | "pkgutil.walk_packages" => {
            packages::list(machine, call, path.ends_with("packages"))?
        }
        "functools.wraps" => machine.new_model(Wraps(first), at),
        "functools.update_wrapper" => function::update_wrapper(machine, first, call.get(1, "wrapped")?),
        "functools.partial" => machine.new_model(Partial { function: first, given: shifted(call, 1) }, at),
        "functools.cached_property" => machine.with_binding(first, Binding::Getter),
        "functools.lru_cache" if machine.closure(first).is_none() => machine.new_model(Unchanged, at),
        "functools.cache"
        | "functools.lru_cache"
        | "contextlib.contextmanager"
        | "contextlib.asynccontextmanager" => first,
        // A coroutine is run where it is called, and stands for its result.
        "asyncio.run"
        | "asyncio.wait_for"
        | "asyncio.shield"
        | "asyncio.create_task"
        | "asyncio.ensure_future" => {
            call.values().skip(1).for_each(|option| machine.note_use(option));
            first
        }
        "asyncio.iscoroutinefunction" => inspect(machine, "iscoroutinefunction", call)?,
        "asyncio.gather" => machine.new_list(call.arguments.clone(), at),
        "asyncio.to_thread"
        | "starlette.concurrency.run_in_threadpool"
        | "fastapi.concurrency.run_in_threadpool" => machine.call(first, Value::UNKNOWN, &shifted(call, 1)),
        "anyio.run" | "anyio.to_thread.run_sync" => {
            machine.call(first, Value::UNKNOWN, &Call { named: Vec::new(), ..shifted(call, 1) })
        }
        _ if let Some(name) = path.strip_prefix("inspect.") => inspect(machine, name, call)?,
        // Making a path does not throw, which would leave all that a `try` around it sets in doubt.
        _ if !machine.is_tracing()
            && (path == "pathlib.Path" || path == "os.path.join" || path == "os.path.dirname") =>
        {
            symbols::result_of(machine, callee, call)
        }
        _ => files::call(machine, &path, call)?,
    })
}

fn inspect(machine: &mut Machine<'_>, name: &str, call: &Call) -> Option<Value> {
    let (at, first) = (call.at, call.argument(0));
    let closure = machine.closure(first);
    let truth = match name {
        "isclass" => matches!(first.kind, Kind::Class(_)),
        "isfunction" => closure.is_some_and(|closure| closure.this.is_none()),
        "ismethod" => closure.is_some_and(|closure| closure.this.is_some()),
        "iscoroutinefunction" => function::is_async(machine, first)?,
        "isroutine" => closure.is_some(),
        "unwrap" => return function::wrapped_chain(machine, first).pop(),
        "getmembers" => {
            let (entries, open) = builtins::members(machine, first, true)?;
            let mut pairs = Vec::new();
            for entry in entries {
                let test =
                    call.get(1, "predicate").map(|test| machine.apply(test, Value::UNKNOWN, &[entry.value]));
                // What a library gave is not one of the project's functions or classes.
                let fits = test.map_or(Some(true), |test| {
                    machine.truthy(test).or(machine.library_of(entry.value).map(|_| false))
                });
                if fits != Some(false) {
                    let name = machine.word(&entry.key, entry.key_at);
                    pairs.push(machine.new_tuple(vec![name, entry.value], at).maybe_if(fits.is_none()));
                }
            }
            pairs.extend(open.then(|| machine.any_item_of(first)));
            return Some(machine.new_list(pairs, at));
        }
        _ => return signature::call(machine, name, call),
    };
    first.is_certain().then(|| at.value(Kind::Bool(truth)))
}

/// A method of an object that is not the project's.
pub fn method(machine: &mut Machine<'_>, receiver: Value, name: &str, call: &Call) -> Option<Value> {
    Some(match name {
        "json_schema" => {
            let model = made_by(machine, receiver, "TypeAdapter")?.argument(0);
            fields::generated_schema(machine, model)
        }
        "run_in_executor" => machine.call(call.argument(1), Value::UNKNOWN, &shifted(call, 2)),
        "run_until_complete" => call.argument(0),
        "enter_context" | "enter_async_context" => syntax::enter(machine, call.argument(0), call),
        _ => files::method(machine, receiver, name, call)?,
    })
}
