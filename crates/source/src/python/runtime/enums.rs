//! Enums and their members.

use super::class::inherits;
use crate::eval::{At, Call, ClassId, Entry, Kind, Machine, Model, Value};
use crate::ir::Name;
use crate::python::symbols::made_by;

pub struct Member {
    pub class: ClassId,
    name: Name,
    pub value: Value,
    /// Its class is also `str` or `int`.
    equals_value: bool,
    pub prints_as_value: bool,
}

impl Model for Member {
    fn member(&self, machine: &mut Machine<'_>, this: Value, name: &str, at: At) -> Option<Value> {
        match name {
            "value" => Some(self.value),
            "name" => Some(machine.word(&self.name, at)),
            _ => machine.class_member(self.class, None, this, name),
        }
    }

    fn plain(&self) -> Option<Value> {
        self.equals_value.then_some(self.value)
    }
}

pub fn is_enum(machine: &Machine<'_>, class: ClassId) -> bool {
    ["Enum", "StrEnum", "IntEnum"].iter().any(|base| inherits(machine, class, base))
}

/// Turns the values in the body of an enum into its members.
pub fn make_members(machine: &mut Machine<'_>, class: ClassId) {
    if !is_enum(machine, class) {
        return;
    }
    let prints_as_value = inherits(machine, class, "StrEnum") || inherits(machine, class, "IntEnum");
    let equals_value = prints_as_value || inherits(machine, class, "str") || inherits(machine, class, "int");
    let (scope, mut latest) = (machine[class].members, Some(0.0));
    let entries: Vec<Entry> = machine[scope].own_entries().cloned().collect();
    for entry in entries
        .into_iter()
        .filter(|it| !it.key.starts_with(['_', '%']) && !matches!(it.value.kind, Kind::Function(_)))
    {
        let mut value = machine.forced(entry.value);
        let at = value.at;
        if made_by(machine, value, "auto").is_some()
            && machine.class_entry(class, None, "_generate_next_value_").is_none()
        {
            if inherits(machine, class, "StrEnum") {
                value = machine.word(&entry.key.to_lowercase(), at);
            } else if let Some(latest) = latest.filter(|_| !inherits(machine, class, "str")) {
                value = at.value(Kind::Number(latest + 1.0));
            }
        }
        latest = value.number();
        let member = Member { class, name: entry.key.clone(), value, equals_value, prints_as_value };
        let value = machine.new_model(member, at);
        machine.put(scope, Entry { value, ..entry });
    }
}

/// Without the aliases, which repeat a value.
pub fn members(machine: &mut Machine<'_>, class: ClassId) -> Vec<Value> {
    let mut seen = rustc_hash::FxHashSet::default();
    let held = machine[machine[class].members].own_entries().map(|entry| entry.value);
    let is_first = |&held: &Value| {
        machine
            .model_ref::<Member>(held)
            .is_some_and(|it| machine.key_of(it.value).is_none_or(|key| seen.insert(key)))
    };
    let members: Vec<Value> = held.filter(is_first).collect();
    machine.spend(members.len());
    members
}

/// `Colour("red")`.
pub fn by_value(machine: &mut Machine<'_>, class: ClassId, call: &Call) -> Value {
    let wanted = call.argument(0);
    let found = members(machine, class).into_iter().find(|&member| {
        let value = machine.model_ref::<Member>(member).map_or(member, |member| member.value);
        member.kind == wanted.kind || machine.equals(value, wanted) == Some(true)
    });
    found.unwrap_or_else(|| {
        super::fields::note_validation(machine, class, wanted, call.at);
        machine.mixture(&call.arguments, call.at)
    })
}
