//! Inputs that decide what a tool does.

use toolvet_core::schema::{Keyword, Node, Type};
use toolvet_core::{Definition, Json};

use super::{Action, of_name, phrase, reader};
use crate::prose::{mentions, name_words};
use crate::vocabulary::effects::{ANSWERS, ARITHMETIC, OUTPUTS, PATH_NOUNS, PROGRAM_PARAMETERS, SELECTORS};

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
            Choice { parameter, value, action: if is_sum { Action::Reads } else { of_name(value) } }
        })
    })
}

/// Whether a parameter may select what a call does, as `action` and `cleanup_mode` do.
pub fn is_selector(name: &str) -> bool {
    name_words(name).last().is_some_and(|last| SELECTORS.has(last))
}

/// Whether a value is a verb that we do not know. Those of `mode` or `operation` are as often nouns.
pub fn is_unknown_deed(parameter: &str, value: &str) -> bool {
    name_words(parameter).last().is_some_and(|last| mentions(last, "action|subcommand"))
        && of_name(value) == Action::Unclear
        && !name_words(value).any(|word| ANSWERS.has_noun(word))
}

/// The worst value that writes, for a tool whose main verb comes to `stated`.
pub(super) fn worst_choice<'a>(tool: &'a Definition<'_>, stated: Action) -> Option<Choice<'a>> {
    // In `list_events`, an action of `delete` is something to filter by; in `create_monitor`, a setting.
    let is_inert = |choice: &Choice<'_>| {
        let is_setting = stated == Action::Writes && choice.value == "DELETE";
        (stated == Action::Reads || is_setting) && !choice.parameter.is_required()
    };
    let writing = choices(tool).filter(|choice| choice.action >= Action::Writes && !is_inert(choice));
    writing.min_by_key(|choice| std::cmp::Reverse(choice.action))
}

/// Whether it runs a program of the caller's, with no word that this may only read.
pub(super) fn runs_anything(tool: &Definition<'_>) -> bool {
    let description = tool.description.unwrap_or_default();
    let queries = || {
        let takes_sql = |(name, node): (&str, Node<'_>)| {
            PROGRAM_PARAMETERS.has(name)
                && [name, node.description().unwrap_or_default()]
                    .iter()
                    .any(|text| mentions(text, "sql|cypher"))
        };
        tool.parameters().any(takes_sql)
            && name_words(tool.name).any(|word| mentions(word, "query|sql"))
            && !name_words(tool.name).any(|word| mentions(word, "read|explain|validate|analyze"))
    };
    (raw_program(tool).is_some() || queries()) && !reader::is_limited(description)
}

/// Whether a parameter offers to write: a member such as `clear`, a flag such as `delete`, or a place to save to.
pub(super) fn may_ask_to_write(tool: &Definition<'_>) -> bool {
    let offers = |(name, node): (&str, Node<'_>)| {
        let is_flag = || {
            let leads =
                phrase::in_name(name).is_some_and(|verb| verb.range.start == 0 && verb.verb.changes());
            leads || name_words(name).next().is_some_and(|first| first.eq_ignore_ascii_case("dry"))
        };
        let is_destination = name_words(name).last().is_some_and(|last| PATH_NOUNS.has(last))
            && (name_words(name).any(|word| OUTPUTS.has(word))
                || node.description().is_some_and(|text| OUTPUTS.occur_in(text)));
        is_destination || (node.all_types().contains(Type::Boolean) && is_flag())
    };
    tool.parameters().any(offers)
        || choices(tool).any(|choice| {
            choice.action >= Action::Writes || is_unknown_deed(choice.parameter.name(), choice.value)
        })
}

/// A parameter that takes raw SQL, a shell command or code for the tool to run, and which of them.
pub fn raw_program<'a>(tool: &'a Definition<'_>) -> Option<(Node<'a>, &'static str)> {
    tool.parameters().find_map(|(name, node)| {
        if !PROGRAM_PARAMETERS.has(name)
            || node.has(Keyword::Enum)
            || !node.all_types().contains(Type::String)
        {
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
