//! Definitions that are taken from a table by a name that is known only at run time, such as one from
//! a setting. Each of them may be served, so each is kept.

use crate::eval::{Kind, Machine, Part, Term, Value};

/// Choices and items within one another.
const MAX_DEPTH: usize = 24;

/// The items, with each that stands for one of several definitions replaced by all of those.
pub fn expanded(machine: &mut Machine<'_>, items: &[Value]) -> Vec<Value> {
    let mut all = Vec::with_capacity(items.len());
    for &item in items {
        let is_undecided = matches!(item.kind, Kind::Symbol(_) | Kind::OneOf(_)) && !machine.is_tracing();
        let options = if is_undecided { options(machine, item, MAX_DEPTH) } else { Vec::new() };
        match options.iter().any(|&option| name_of(machine, option).is_some()) {
            true => all.extend(options.into_iter().map(|option| option.maybe_if(true))),
            false => all.push(item),
        }
    }
    all
}

/// The name of a value that looks like a definition.
pub fn name_of(machine: &Machine<'_>, value: Value) -> Option<Value> {
    let Kind::Object(id) = value.kind else { return None };
    machine.entry(id, "description")?;
    Some(machine.entry(id, "name")?.value).filter(|&name| machine.str(name).is_some())
}

/// The values that one may be.
fn options(machine: &mut Machine<'_>, value: Value, depth: usize) -> Vec<Value> {
    let inner = match (value.kind, machine.term(value).cloned()) {
        _ if depth == 0 || !machine.spend(1) => return vec![value],
        (Kind::OneOf(_), _) => machine.choices(value),
        (_, Some(Term::Either(sides))) => sides.into(),
        (_, Some(Term::Index(table @ Value { kind: Kind::List(_), .. }, _))) => machine.items(table),
        (_, Some(Term::Index(table @ Value { kind: Kind::Object(_) | Kind::Model(_), .. }, _))) => {
            machine.listed(table, Part::Values)
        }
        (_, Some(Term::Item(source))) => {
            let lists = options(machine, source, depth - 1);
            if !lists.iter().any(|list| matches!(list.kind, Kind::List(_))) {
                return vec![value];
            }
            lists.into_iter().flat_map(|list| machine.items(list)).collect()
        }
        _ => return vec![value],
    };
    inner.into_iter().filter(|it| !it.is_nullish()).flat_map(|it| options(machine, it, depth - 1)).collect()
}
