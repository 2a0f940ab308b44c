//! Reading attributes and doc comments.

use crate::eval::{Env, Machine, Value};
use crate::ir::{Class, Expr, ExprKind, Item, ItemKind};
use crate::text::Text;

/// The arguments of every attribute with one of these names.
pub fn options<'e>(attributes: &'e [Expr], names: &[&str]) -> Vec<&'e Item> {
    let calls = attributes.iter().filter_map(Expr::as_call);
    calls
        .filter(|call| call.callee.last_name().is_some_and(|it| names.contains(&it)))
        .flat_map(|call| &call.arguments)
        .collect()
}

/// The name of `name`, `name = value` or `name(...)`.
pub fn name_of(option: &Item) -> &str {
    match &option.kind {
        ItemKind::Named(name) => &name.name,
        _ => {
            option.value.as_call().map_or(&option.value, |call| &call.callee).last_name().unwrap_or_default()
        }
    }
}

pub fn find<'e>(options: &[&'e Item], name: &str) -> Option<&'e Item> {
    options.iter().rfind(|option| name_of(option) == name).copied()
}

/// The options inside each `name(...)`.
pub fn inner<'e>(options: &[&'e Item], name: &str) -> Vec<&'e Item> {
    let calls =
        options.iter().filter(|option| name_of(option) == name).filter_map(|option| option.value.as_call());
    calls.flat_map(|call| &call.arguments).collect()
}

/// The string of `name = "..."`, or of `name(deserialize = "...")`.
pub fn text<'e>(options: &[&'e Item], name: &str) -> Option<&'e str> {
    find(options, name)?.value.as_str().or_else(|| find(&inner(options, name), "deserialize")?.value.as_str())
}

pub fn is_enum(class: &Class) -> bool {
    class.attributes.iter().any(|it| matches!(it.kind, ExprKind::Builtin(super::lower::ENUM)))
}

/// A doc comment, with `change` made to each line and those that it gives `None` for left out.
pub fn doc(
    machine: &mut Machine<'_>,
    env: Env,
    doc: Option<&Expr>,
    change: fn(&Text) -> Option<Text>,
) -> Option<Value> {
    let lines = machine.eval(env, doc?);
    let kept: Vec<Text> =
        machine.items(lines).into_iter().filter_map(|line| change(machine.text_of(line)?)).collect();
    let text = Text::join(&kept, &Text::generated("\n")).trim();
    (!text.as_str().is_empty()).then(|| machine.new_text(text, lines.at))
}

/// A field's or a variant's name under serde's `rename_all`.
pub fn renamed(name: &str, rule: Option<&str>) -> String {
    let Some(rule) = rule else { return name.into() };
    let spaced = name
        .chars()
        .enumerate()
        .flat_map(|(index, it)| (index > 0 && it.is_uppercase()).then_some('_').into_iter().chain([it]));
    let snake = spaced.collect::<String>().to_lowercase();
    let capitalised = |word: &str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    match rule {
        "lowercase" => name.to_lowercase(),
        "UPPERCASE" => name.to_uppercase(),
        "PascalCase" => snake.split('_').map(capitalised).collect(),
        "camelCase" => snake
            .split('_')
            .enumerate()
            .map(|(index, it)| if index == 0 { it.into() } else { capitalised(it) })
            .collect(),
        "SCREAMING_SNAKE_CASE" => snake.to_uppercase(),
        "kebab-case" => snake.replace('_', "-"),
        "SCREAMING-KEBAB-CASE" => snake.replace('_', "-").to_uppercase(),
        _ => snake,
    }
}
