//! What stays with a language, and what an SDK's or a library's objects do.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{At, Call, ClassId, Entry, Env, Machine, ModuleId, Value};
use crate::ir::{self, Expr, Import, Operator};

/// A method that gives `None` leaves the matter to the evaluator. State that lasts for a package
/// goes in [`Machine::state`].
pub trait Language {
    /// Lowers a file of the project; see [`crate::cache`].
    fn load(&self, path: &Path) -> Option<Arc<ir::Module>>;

    /// The files of the project that an import runs. It only orders modules, so it may be cheap.
    fn imported_files(&self, from: &Path, import: &Import) -> Vec<PathBuf>;

    /// `None` for a name that its module has not defined yet; it is asked for again later.
    fn import(&self, machine: &mut Machine<'_>, import: &Import, at: At) -> Option<Value>;

    /// Binds what every module has, such as `__name__`, before its top runs.
    fn prepare(&self, _machine: &mut Machine<'_>, _module: ModuleId) {}

    /// A name that nothing declares.
    fn global(&self, machine: &mut Machine<'_>, name: &str, at: At) -> Value {
        machine.external("", name, at)
    }

    /// Whether a constant or a member of a class or a module is shown where the code names it, and not
    /// where it is made.
    fn is_shown_where_named(&self, _machine: &Machine<'_>, _value: Value) -> bool {
        false
    }

    /// `receiver.name` that the receiver does not hold itself, such as a string's `length`.
    fn member(&self, _machine: &mut Machine<'_>, _receiver: Value, _name: &str, _at: At) -> Option<Value> {
        None
    }

    /// `receiver[key]`. Asked first.
    fn index(&self, _machine: &mut Machine<'_>, _receiver: Value, _key: Value, _at: At) -> Option<Value> {
        None
    }

    /// What iterating gives over something other than a list, a map or a model.
    fn items(&self, _machine: &mut Machine<'_>, _value: Value) -> Option<Vec<Value>> {
        None
    }

    /// A method that the receiver does not hold itself: of a string, a list, a map, a function, or
    /// of something unknown or from a library. Asked before [`Self::call_symbol`].
    fn call_method(
        &self,
        machine: &mut Machine<'_>,
        receiver: Value,
        name: &str,
        call: &Call,
    ) -> Option<Value>;

    /// A built-in or a library's function or class; see [`Machine::path_of`].
    fn call_symbol(&self, machine: &mut Machine<'_>, callee: Value, call: &Call) -> Option<Value>;

    /// Calls an instance as a function.
    fn call_object(&self, _machine: &mut Machine<'_>, _object: Value, _call: &Call) -> Option<Value> {
        None
    }

    /// Calls a class of the project; see [`Machine::new_instance`].
    fn construct(&self, machine: &mut Machine<'_>, class: ClassId, call: &Call) -> Value;

    /// Asked first, for an operator that means more here, such as `%` on a string.
    fn operate(&self, _machine: &mut Machine<'_>, _: Operator, _sides: [Value; 2], _at: At) -> Option<Value> {
        None
    }

    /// The string that a list shows as.
    fn list_text(&self, _machine: &mut Machine<'_>, _list: Value) -> Option<Value> {
        None
    }

    /// What is known of an unknown parameter or field from its type alone.
    fn stand_in(&self, _machine: &mut Machine<'_>, _env: Env, _annotation: &Expr) -> Option<Value> {
        None
    }

    /// A record has just been made. Gives the value to go on with.
    fn record_made(&self, _machine: &mut Machine<'_>, record: Value, _class: Option<Value>) -> Value {
        record
    }

    /// A call that is written with this name has just been made.
    fn call_made(&self, _machine: &mut Machine<'_>, _name: &str, _call: &Call, result: Value) -> Value {
        result
    }

    /// How many steps the search may go without a find before it follows only the promising calls of
    /// code that may not run.
    fn patience(&self) -> usize {
        usize::MAX
    }

    fn conventions(&self) -> &'static Conventions;
}

/// Where languages differ by a constant.
pub struct Conventions {
    /// Whether an empty list or map is false.
    pub empty_is_false: bool,
    /// Whether iterating over a map gives its keys, and not its pairs.
    pub maps_yield_keys: bool,
    /// Whether an argument that is given may still be undefined, and so get the default.
    pub has_undefined: bool,
    /// How a string shows `true`, `false` and null.
    pub words: [&'static str; 3],
}

/// An object of an SDK or a library, such as a server, a schema or a module. It never changes: what
/// does lives in [`Machine::state`], or on the heap. `this` is the value that holds it.
pub trait Model: Any {
    /// Without an answer, the member is a symbol, and calling that comes to [`Self::call_method`].
    fn member(&self, _machine: &mut Machine<'_>, _this: Value, _name: &str, _at: At) -> Option<Value> {
        None
    }

    fn call_method(&self, _machine: &mut Machine<'_>, _this: Value, _name: &str, _: &Call) -> Option<Value> {
        None
    }

    fn call(&self, _machine: &mut Machine<'_>, _this: Value, _: &Call) -> Option<Value> {
        None
    }

    /// `this[key] = value`, or `this.key = value` with the name as a string. Undefined removes it.
    fn assign(&self, _machine: &mut Machine<'_>, _key: Value, _value: Value) {}

    /// What spreading it gives, and whether there may be more.
    fn entries(&self, _machine: &mut Machine<'_>, _this: Value) -> Option<(Vec<Entry>, bool)> {
        None
    }

    /// What iterating over it gives.
    fn items(&self, _machine: &mut Machine<'_>, _this: Value) -> Option<Vec<Value>> {
        None
    }

    /// One value for this and another model. Without one, the two stay a choice.
    fn join(&self, _machine: &mut Machine<'_>, _this: Value, _other: Value) -> Option<Value> {
        None
    }

    /// The plain value that it compares, prints and serves as a key as, like a member of an enum.
    fn plain(&self) -> Option<Value> {
        None
    }
}
