//! The operations that the lowering calls, where the IR has no node for Python's syntax.

use super::{class, collection, enums, function, none, shifted, text};
use crate::eval::{Call, Kind, Machine, Value};
use crate::ir::Operator;
use crate::python::import::Resolver;
use crate::python::sdk::stdout;

/// `(list, item)`, in a comprehension.
pub const APPEND: &str = "%append";
/// `(old, more)`, for `+=` and `|=`, which change a container in place.
pub const ADD_TO: &str = "%add_to";
pub const MERGE_INTO: &str = "%merge_into";
/// `(error, is_last_handler, classes...)`: ends the path unless the last class may be the first to fit.
pub const CATCH: &str = "%catch";
/// `(decorator, value)`.
pub const DECORATE: &str = "%decorate";
/// `(container, key)`.
pub const DELETE: &str = "%delete";
/// `(manager)`: what `with` binds.
pub const ENTER: &str = "%enter";
/// `(class)`, once its body has run.
pub const FINISH_CLASS: &str = "%finish_class";
pub const IS_KNOWN: &str = "%is_known";
/// `(value)`, in an f-string.
pub const SHOW: &str = "%show";
/// `(value, start, end, step)`.
pub const SLICE: &str = "%slice";
pub const START_MAIN: &str = "%start_main";
pub const END_MODULE: &str = "%end_module";
/// `(module)`: may throw, unless the module is surely installed.
pub const TRY_IMPORT: &str = "%try_import";

pub fn call(
    machine: &mut Machine<'_>,
    resolver: &Resolver<'_>,
    operation: &str,
    call: &Call,
) -> Option<Value> {
    let (at, first, second) = (call.at, call.argument(0), call.argument(1));
    Some(match (operation, first.kind) {
        (APPEND, Kind::List(list)) => {
            machine.push(list, &[element(second)]);
            Value::UNDEFINED
        }
        (ADD_TO | MERGE_INTO, Kind::List(list)) if machine[list].shape != crate::ir::ListShape::Tuple => {
            let items = machine.items(second);
            machine.push(list, &items);
            first
        }
        (MERGE_INTO, Kind::Object(map)) if machine[map].is_map => {
            machine.spread(map, second);
            first
        }
        (ADD_TO, _) => machine.operate(Operator::Add, first, second, at),
        (MERGE_INTO, _) => machine.operate(Operator::BitOr, first, second, at),
        (CATCH, _) => catch(machine, first, second.as_bool()?, &call.arguments[2..], call),
        (DECORATE, _) => function::decorate(machine, first, second, call),
        (DELETE, _) => collection::delete(machine, first, second)?,
        (ENTER, _) => machine.for_each_choice(first, &mut |machine, manager| enter(machine, manager, call)),
        (FINISH_CLASS, Kind::Class(id)) => {
            enums::make_members(machine, id);
            class::note_subclass(machine, id, first);
            first
        }
        (IS_KNOWN, _) => at.value(Kind::Bool(first.is_certain() || machine.library_of(first).is_some())),
        (SHOW, _) => text::printed(machine, first),
        (SLICE, _) => collection::slice(machine, first, &shifted(call, 1))?,
        (START_MAIN, _) => stdout::start_main(machine),
        (END_MODULE, _) => stdout::end_module(machine, at.module),
        (TRY_IMPORT, _) => {
            let is_present = resolver.is_present(machine.syntax(at.module)?.file.path(), machine.str(first)?);
            (is_present || machine.is_tracing()).then(|| none(call))?
        }
        _ => return None,
    })
}

/// A value as one item of a list, where `maybe` on an unknown would mean any number of them.
pub fn element(value: Value) -> Value {
    if value.is_unknown() { value.present() } else { value }
}

fn catch(machine: &mut Machine<'_>, error: Value, is_last: bool, classes: &[Value], call: &Call) -> Value {
    let fits: Vec<_> = classes.iter().map(|&class| class::is_instance(machine, error, class)).collect();
    match fits.split_last() {
        Some((_, earlier)) if earlier.contains(&Some(true)) => machine.halt(),
        Some((Some(false), _)) if is_last => machine.throw(error, call.at),
        Some((Some(false), _)) => machine.halt(),
        _ => Value::UNDEFINED,
    }
}

/// A library's object is taken to give itself, as files, clients and cursors do.
pub fn enter(machine: &mut Machine<'_>, manager: Value, call: &Call) -> Value {
    if let Kind::List(_) = manager.kind {
        // What a `@contextmanager` yields.
        let yielded = machine.items(manager).into_iter().map(Value::present);
        return yielded.reduce(|a, b| machine.join(a, b)).unwrap_or(call.at.unknown());
    }
    let start = Call::implicit(&[], call.at);
    let entered = ["__enter__", "__aenter__"]
        .iter()
        .find_map(|name| class::call_special(machine, manager, name, &start));
    entered.unwrap_or(manager)
}
