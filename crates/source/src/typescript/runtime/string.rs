//! The methods of strings.

use super::replace::replaced;
use crate::eval::{At, Call, Kind, Machine, Value};
use crate::text::Text;

pub fn dedented(machine: &mut Machine<'_>, text: Value, at: At) -> Option<Value> {
    machine.is_text(text).then(|| {
        machine.for_each_choice(text, &mut |machine, text| {
            machine.change_text(text, |it| it.dedent(1).trim(), at)
        })
    })
}

pub fn method(machine: &mut Machine<'_>, text: Value, name: &str, call: &Call) -> Option<Value> {
    let (first, at) = (call.argument(0), call.at);
    let test = |machine: &Machine<'_>, test: fn(&str, &str) -> bool| {
        let holds = (call.arguments.len() == 1).then_some(test(machine.str(text)?, machine.str(first)?))?;
        Some(at.value(Kind::Bool(holds)))
    };
    let change: fn(&Text) -> Text = match name {
        "toString" | "valueOf" | "normalize" if first.is_nullish() => Text::clone,
        "trim" => Text::trim,
        "trimStart" => Text::trim_start,
        "trimEnd" => Text::trim_end,
        "toUpperCase" => |text| Text::generated(text.as_str().to_uppercase()),
        "toLowerCase" => |text| Text::generated(text.as_str().to_lowercase()),
        "concat" => return Some(machine.concatenate(&[&[text], &call.arguments[..]].concat(), at)),
        "startsWith" => return test(machine, |text, part| text.starts_with(part)),
        "endsWith" => return test(machine, |text, part| text.ends_with(part)),
        "includes" => return test(machine, |text, part| text.contains(part)),
        "at" | "charAt" => return machine.character(text, first),
        "substring" if call.arguments.iter().any(|bound| bound.number() < Some(0.0)) => return None,
        "slice" | "substring" => return machine.slice_text(text, first, call.argument(1), at),
        "split" if call.arguments.len() == 1 => {
            let separator = machine.str(first)?.to_owned();
            return machine.split(text, &separator, at);
        }
        "replace" | "replaceAll" => {
            // What a handler replaces in an argument may be what makes it safe.
            let text =
                machine.text_of(text).filter(|text| !text.has_hole() || !machine.is_tracing())?.clone();
            let text = replaced(machine, &text, name == "replaceAll", call)?;
            return Some(machine.new_text(text, at));
        }
        _ => return None,
    };
    Some(machine.change_text(text, change, at))
}
