//! Inputs that decide what a tool does.

use toolvet_core::schema::{Keyword, Node, Type};
use toolvet_core::{Definition, Json};
use toolvet_language::effect::{self, Action};
use toolvet_language::prose::{Words, mentions, name_words};

static SELECTORS: Words = Words::new("action operation op method command cmd subcommand mode verb");
/// Beside one of these, `add` and `change` are sums.
static ARITHMETIC: Words = Words::new("subtract multiply divide percent percentage ratio");
static PROGRAMS: Words = Words::new("sql cypher command cmd script code statement query expression");

/// One value of a parameter such as `action`.
pub struct Choice<'a> {
    pub parameter: Node<'a>,
    pub value: &'a str,
    pub action: Action,
}

pub fn choices<'a>(tool: &'a Definition<'_>) -> impl Iterator<Item = Choice<'a>> {
    let selectors = tool.parameters().filter(|(name, _)| SELECTORS.has(name));
    selectors.flat_map(|(_, parameter)| {
        let members = |branch: Node<'a>| {
            branch.get(Keyword::Enum).map_or(&[][..], Json::items).iter().chain(branch.get(Keyword::Const))
        };
        let values = move || parameter.branches().flat_map(members).filter_map(Json::as_str);
        let calculates = values().any(|value| ARITHMETIC.has(value));
        values().map(move |value| {
            let is_sum = calculates && mentions(value, "add|change");
            Choice { parameter, value, action: if is_sum { Action::Reads } else { effect::of_name(value) } }
        })
    })
}

/// A parameter that takes raw SQL, a shell command or code for the tool to run, and which of them.
pub fn raw_program<'a>(tool: &'a Definition<'_>) -> Option<(Node<'a>, &'static str)> {
    tool.parameters().find_map(|(name, node)| {
        if !PROGRAMS.has(name) || node.has(Keyword::Enum) || !node.all_types().contains(Type::String) {
            return None;
        }
        let opening = tool.description.unwrap_or_default().trim_start().lines().next().unwrap_or_default();
        let says = |phrases| {
            [name, node.description().unwrap_or_default(), opening].iter().any(|text| mentions(text, phrases))
                || name_words(tool.name).any(|word| mentions(word, phrases))
        };
        let language = match name {
            "command" | "cmd" => "a command",
            "script" | "code" => "code",
            "expression" if says("javascript|python") => "code",
            _ if says("sql|cypher") => "a query",
            _ => return None,
        };
        says("run|runs|execute|executes|exec|eval|evaluate|evaluates").then_some((node, language))
    })
}
