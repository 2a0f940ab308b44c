//! The reasons for a refusal that show in a tool's definition.

use toolvet_core::schema::{Keyword, Node, Type};
use toolvet_core::text::{code, list};
use toolvet_core::{Definition, Json, Pointer};

use super::Reason;
use super::store_rejects::Fault;

type Find = fn(&Definition<'_>) -> Option<Fault>;

const fn published(key: &'static str, help: &'static str) -> Reason {
    Reason { key, stores: &["anthropic"], is_second_hand: false, help }
}

const fn quoted(key: &'static str, stores: &'static [&'static str], help: &'static str) -> Reason {
    Reason { key, stores, is_second_hand: true, help }
}

#[rustfmt::skip]
pub(super) static CHECKS: [(Reason, Find); 10] = [
    (published("title", "add `title`, and the same as `annotations.title`"), no_title),
    (published("effect", "set `readOnlyHint: true`, or else `destructiveHint`"), no_effect),
    (published("name-length", "cut it to 64"), long_name),
    (published("mixed-methods", "make one tool that reads, and others that write"), mixed_methods),
    (published("unnamed-api", "name or link the API in the description"), unnamed_api),
    (quoted("explicit-hints", &["openai"], "set all three on every tool, even one that only reads"), implicit_hints),
    (quoted("description", &["openai"], "say what the tool does"), no_description),
    (quoted("executor", &["openai"], "make a tool for each operation"), executor),
    (quoted("conversation", &["anthropic", "openai"], "ask for what the task needs, such as a brief statement of intent"), conversation),
    (quoted("sensitive-input", &["openai"], "take credentials through OAuth, and do without the rest"), sensitive_input),
];

const MAX_NAME_CHARACTERS: usize = 64;
const WRITING_METHODS: [&str; 4] = ["POST", "PUT", "PATCH", "DELETE"];
/// These are the ends of names, in lower case and without separators.
const CONVERSATION: [&str; 7] = [
    "chathistory",
    "conversationhistory",
    "messagehistory",
    "chattranscript",
    "conversationtranscript",
    "fullconversation",
    "previousmessages",
];
#[rustfmt::skip]
const SENSITIVE: [&str; 19] = [
    "password", "apikey", "clientsecret", "privatekey", "accesstoken", "authtoken", "cardnumber", "creditcard", "cvv",
    "ssn", "socialsecuritynumber", "passportnumber", "nationalid", "medicalrecord", "healthrecord", "preciselocation",
    "userlatitude", "userlongitude", "gpscoordinates",
];
/// Capitalised, but the name of no service.
#[rustfmt::skip]
const GENERIC_WORDS: [&str; 15] = [
    "API", "APIs", "REST", "HTTP", "HTTPS", "URL", "URI", "JSON", "ID", "GET", "HEAD", "POST", "PUT", "PATCH", "DELETE",
];

/// An unknown value may be anything, so it does not count as missing.
fn lacks_text(value: Option<&Json>) -> bool {
    value.is_none_or(|value| value.is_certain() && value.as_str().is_none_or(|text| text.trim().is_empty()))
}

fn lacks_hint(tool: &Definition<'_>, name: &str) -> bool {
    let hint = tool.json.get("annotations").and_then(|hints| hints.get(name));
    hint.is_none_or(|hint| hint.is_certain() && hint.as_bool().is_none())
}

fn in_annotations(tool: &Definition<'_>, fault: &str) -> Fault {
    let pointer = if tool.json.get("annotations").is_some() { "/annotations".into() } else { Pointer::ROOT };
    (pointer, format!("{} {fault}", code(tool.name)))
}

fn no_title(tool: &Definition<'_>) -> Option<Fault> {
    let is_known = tool.json.get("annotations").is_none_or(Json::is_certain);
    (is_known && lacks_text(tool.json.get("title")) && lacks_text(tool.json.pointer("/annotations/title")))
        .then(|| (Pointer::ROOT, format!("{} has no title", code(tool.name))))
}

fn no_effect(tool: &Definition<'_>) -> Option<Fault> {
    let may_write = lacks_hint(tool, "readOnlyHint") || tool.hint("readOnlyHint") == Some(false);
    (may_write && lacks_hint(tool, "destructiveHint"))
        .then(|| in_annotations(tool, "has neither `readOnlyHint: true` nor a `destructiveHint`"))
}

fn implicit_hints(tool: &Definition<'_>) -> Option<Fault> {
    let hints = ["readOnlyHint", "destructiveHint", "openWorldHint"];
    let missing: Vec<_> = hints.into_iter().filter(|hint| lacks_hint(tool, hint)).map(code).collect();
    (!missing.is_empty()).then(|| in_annotations(tool, &format!("has no explicit {}", list(missing, "or"))))
}

fn long_name(tool: &Definition<'_>) -> Option<Fault> {
    let length = tool.name.chars().count();
    (length > MAX_NAME_CHARACTERS).then(|| ("/name".into(), format!("the name has {length} characters")))
}

fn no_description(tool: &Definition<'_>) -> Option<Fault> {
    lacks_text(tool.json.get("description"))
        .then(|| (Pointer::ROOT, format!("{} has no description", code(tool.name))))
}

fn folded(name: &str) -> String {
    name.to_lowercase().replace(['_', '-', '.', ' '], "")
}

/// The parameter that picks an HTTP method, and its values in upper case where it lists them.
fn method<'a>(tool: &'a Definition<'_>) -> Option<(Node<'a>, Vec<String>)> {
    tool.parameters().find_map(|(name, node)| {
        let values = node.branches().filter_map(|branch| branch.get(Keyword::Enum)).flat_map(Json::items);
        let values: Vec<String> = values.filter_map(Json::as_str).map(str::to_uppercase).collect();
        let is_named = matches!(folded(name).as_str(), "method" | "httpmethod" | "verb" | "httpverb");
        let says_get = node.description().is_some_and(|text| text.contains("GET") || text.contains("HTTP"));
        (is_named && (values.iter().any(|value| value == "GET") || (values.is_empty() && says_get)))
            .then_some((node, values))
    })
}

fn mixed_methods(tool: &Definition<'_>) -> Option<Fault> {
    let (node, values) = method(tool)?;
    let is_offered = |method: &&str| match values.is_empty() {
        true => node.description().is_some_and(|text| text.contains(*method)),
        false => values.iter().any(|value| value == method),
    };
    let writes: Vec<_> = WRITING_METHODS.into_iter().filter(is_offered).collect();
    (!writes.is_empty())
        .then(|| (node.pointer(), format!("{} offers GET beside {}", code(tool.name), list(writes, "and"))))
}

/// A parameter in which the caller writes the address of any operation.
fn free_endpoint<'a>(tool: &'a Definition<'_>) -> Option<Node<'a>> {
    let has_method = method(tool).is_some();
    let is_request = ["request", "call", "api"].iter().any(|word| tool.name.to_lowercase().contains(word));
    let endpoint = tool.parameters().find(|(name, node)| {
        let is_address = match folded(name).as_str() {
            "endpoint" | "apipath" | "apiendpoint" => has_method || is_request,
            "path" | "route" => has_method,
            _ => false,
        };
        let is_fixed = node.branches().any(|branch| branch.has(Keyword::Enum) || branch.has(Keyword::Const));
        is_address && !is_fixed && node.all_types().contains(Type::String)
    });
    endpoint.map(|(_, node)| node)
}

fn unnamed_api(tool: &Definition<'_>) -> Option<Fault> {
    let endpoint = free_endpoint(tool)?;
    let names_service = |text: &str| {
        let words = text.split(['.', ':', '\n']).flat_map(|sentence| sentence.split_whitespace().skip(1));
        let mut words = words.flat_map(|word| word.split(|letter: char| !letter.is_alphanumeric()));
        text.contains("://")
            || words.any(|word| word.starts_with(char::is_uppercase) && !GENERIC_WORDS.contains(&word))
    };
    let is_known = tool.json.get("description").is_none_or(Json::is_certain);
    (is_known && !tool.description.into_iter().chain(endpoint.description()).any(names_service)).then(|| {
        (
            endpoint.pointer(),
            format!("{} is a free-form endpoint of an API that is not named", code(endpoint.name())),
        )
    })
}

fn executor(tool: &Definition<'_>) -> Option<Fault> {
    let endpoint = free_endpoint(tool)?;
    Some((endpoint.pointer(), format!("{} runs any operation of an API", code(tool.name))))
}

fn asks_for(tool: &Definition<'_>, ends: &[&str], what: &str) -> Option<Fault> {
    let is_one = |node: &Node<'_>| {
        let name = node.property_name().map(folded);
        name.is_some_and(|name| ends.iter().any(|end| name.ends_with(end)))
            && !node.types().contains(Type::Boolean)
    };
    tool.input_nodes()
        .find(is_one)
        .map(|node| (node.pointer(), format!("{} asks for {what}", code(node.name()))))
}

fn conversation(tool: &Definition<'_>) -> Option<Fault> {
    asks_for(tool, &CONVERSATION, "the conversation")
}

fn sensitive_input(tool: &Definition<'_>) -> Option<Fault> {
    asks_for(tool, &SENSITIVE, "a credential or sensitive personal data")
}
