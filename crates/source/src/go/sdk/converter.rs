//! Tools that are written as a struct of the project's own, which one function turns into the SDK's.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Found;
use crate::eval::{Call, Kind, Machine, Root, Value};
use crate::go::types::{Type, target_of};

/// Calls each function that is given its tool's name with every struct that it takes.
pub fn convert_all(machine: &mut Machine<'_>) {
    let structs = std::mem::take(&mut machine.state::<Found>().structs);
    let mut done = FxHashSet::default();
    for definition in machine.state::<Found>().definitions.clone() {
        let name = machine.get(definition.value, "Name");
        let is_given = |maker: &Value| name.is_unknown() || !maker.at.contains(name.at);
        if let Some(maker) = definition.maker.filter(|maker| is_given(maker) && done.insert(maker.at)) {
            convert(machine, maker, &structs);
        }
    }
}

fn convert(machine: &mut Machine<'_>, maker: Value, structs: &[Value]) -> Option<()> {
    let (syntax, env) = machine.closure(maker).map(|it| (Arc::clone(&it.syntax), it.env))?;
    // The receiver's type, then the parameters'.
    let written = [syntax.attributes.first()]
        .into_iter()
        .chain(syntax.parameters.iter().map(|it| it.annotation.as_ref()));
    let kinds: Vec<_> = written.map(|kind| kind.map(|kind| machine.eval(env, kind))).collect();
    for (position, kind) in kinds.iter().enumerate() {
        let Some(Type::Struct(class)) = kind.map(|kind| target_of(machine, kind)) else { continue };
        for &given in structs {
            let Kind::Object(id) = given.kind else { continue };
            if machine[id].class != Some(class) {
                continue;
            }
            // Code that was not followed may set its other fields.
            let was_open = std::mem::replace(&mut machine[id].open, true);
            let mut values = vec![machine.new_root(Root::Parameter, maker.at); kinds.len()];
            values[position] = given;
            let call = Call::implicit(&values[1..], given.at);
            machine.at_top(|machine| machine.task(|machine| machine.call(maker, values[0], &call)));
            machine[id].open = was_open;
        }
    }
    Some(())
}
