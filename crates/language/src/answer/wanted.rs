//! What a refusal says the server would have taken.

use crate::prose::mentions;
use crate::vocabulary::replies::{ADMITTED, LEADS, PROSE, SUGGESTIONS, WEAK_LEADS};

const MAX_VALUES: usize = 64;
const MAX_VALUE_BYTES: usize = 64;
const MAX_PREFACE_BYTES: usize = 32;
const QUOTES: [char; 3] = ['\'', '"', '`'];

/// The values in "must be one of a, b or c", "Input should be 'a' or 'b'", `expected "a"|"b"`.
pub fn listed_values(message: &str) -> Vec<String> {
    let message = message.replace("\\\"", "\"");
    let is_whole = |values: &Vec<String>| values.len() >= 2;
    let is_marked = |rest: &&str| rest.trim_start().starts_with(['[', '(', '{', '\'', '"', '`']);
    let marked = after(&message, WEAK_LEADS).filter(is_marked);
    let admitted = after(&message, "only").filter(|rest| mentions(rest, ADMITTED)).map(inline_list);
    // The `oneof` tag of Go's validator.
    let tagged = || {
        let (values, _) = message.split_once("oneof=")?.1.split_once(QUOTES)?;
        Some(values.split(' ').take(MAX_VALUES).map(str::to_owned).collect()).filter(is_whole)
    };
    let listed = after(&message, LEADS).chain(marked).map(list_at).chain(admitted).find(is_whole);
    listed.or_else(tagged).unwrap_or_default()
}

/// The values in "try a or b": worth a call, but there may be others.
pub fn suggested_values(message: &str) -> Vec<String> {
    after(message, SUGGESTIONS).map(list_at).find(|values| values.len() >= 2).unwrap_or_default()
}

/// The value in "Available sheets: 'Sheet1'".
pub fn only_available(message: &str) -> Option<String> {
    let start = message.to_ascii_lowercase().rfind("available")? + "available".len();
    let rest = &message[start..];
    list_at(rest)
        .pop()
        .filter(|value| rest.contains(&format!("'{value}'")) || rest.contains(&format!("\"{value}\"")))
}

/// The rest of the message after each place where one of the `|`-separated leads stands.
fn after<'a>(message: &'a str, leads: &'static str) -> impl Iterator<Item = &'a str> {
    let lower = message.to_ascii_lowercase();
    leads.split('|').flat_map(move |lead| {
        let places = lower.match_indices(lead).filter(|(start, _)| {
            let (before, rest) = (&lower[..*start], &lower[start + lead.len()..]);
            let is_part = before.ends_with(char::is_alphanumeric) || rest.starts_with(char::is_alphanumeric);
            !is_part && !before.ends_with("not a ")
        });
        places.map(|(start, _)| &message[start + lead.len()..]).collect::<Vec<_>>()
    })
}

fn list_at(text: &str) -> Vec<String> {
    let text = without_preface(text);
    let (line, below) = text.split_once('\n').unwrap_or((text, ""));
    match line.trim() {
        "" => bullets(below),
        "[" => inline_list(&text.replace('\n', " ")),
        line => inline_list(line),
    }
}

/// "Valid sort orders are: a, b" has a few words before its list, and a JSON key has its closing quote.
fn without_preface(text: &str) -> &str {
    let is_preface = |head: &str| {
        let words = head.strip_suffix(QUOTES).unwrap_or(head);
        words.len() <= MAX_PREFACE_BYTES && words.chars().all(|c| c.is_alphabetic() || " _".contains(c))
    };
    let split = |mark| text.split_once(mark).filter(|(head, _)| is_preface(head));
    [":", " are "].into_iter().find_map(split).map_or(text, |(_, list)| list)
}

fn bullets(text: &str) -> Vec<String> {
    let items = text.lines().map_while(|line| {
        let item = ["- ", "* ", "• "].iter().find_map(|bullet| line.trim_start().strip_prefix(bullet))?;
        let (value, rest) = item_at(item, item.starts_with(QUOTES))?;
        // A gloss may follow a value, but more words make it a sentence.
        (!rest.trim_start().starts_with(char::is_alphanumeric)).then(|| value.to_owned())
    });
    items.take(MAX_VALUES).collect()
}

fn inline_list(line: &str) -> Vec<String> {
    let line = line.replace("**", "`");
    let is_bracketed = line.trim_start().starts_with('[');
    let mut rest = line.trim_start_matches(['[', '(', '{', ' ']);
    rest = rest.strip_prefix("either ").unwrap_or(rest);
    let is_quoted = rest.starts_with(QUOTES);
    let mut values = Vec::new();
    while let Some((value, after)) = item_at(rest, is_quoted).filter(|_| values.len() < MAX_VALUES) {
        if !is_quoted && matches!(value, "got" | "but" | "received" | "not" | "found") {
            break;
        }
        values.push(value.to_owned());
        let gloss = after.strip_prefix(" (").and_then(|gloss| gloss.split_once(')'));
        let after = gloss.map_or(after, |(_, after)| after);
        let unspaced = after.trim_start();
        let next = unspaced.trim_start_matches([',', '|', '/', ' ']);
        let next = next.strip_prefix("or ").or_else(|| next.strip_prefix("and ")).unwrap_or(next);
        // Go prints a list as `[a b c]`.
        if next.len() == unspaced.len() && !(is_bracketed && unspaced.len() < after.len()) {
            break;
        }
        rest = next;
    }
    let is_prose = |value: &String| PROSE.split('|').any(|word| value == word);
    if !is_quoted && values.iter().any(is_prose) { Vec::new() } else { values }
}

fn item_at(text: &str, is_quoted: bool) -> Option<(&str, &str)> {
    let (value, rest) = if is_quoted {
        let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
        text[1..].split_once(quote)?
    } else {
        let end = text.find(|c: char| !c.is_alphanumeric() && !"_-./+".contains(c)).unwrap_or(text.len());
        text.split_at(text[..end].trim_end_matches('.').len())
    };
    (!value.is_empty() && value.len() <= MAX_VALUE_BYTES).then_some((value, rest))
}

/// The whole numbers that a message mentions, apart from JSON-RPC error codes.
pub fn numbers(message: &str) -> Vec<i64> {
    let tokens = message.split(|character: char| !character.is_alphanumeric() && character != '.');
    let numbers =
        tokens.flat_map(|token| token.split("..")).filter_map(|token| token.trim_matches('.').parse().ok());
    numbers.filter(|number| !(32600..=32603).contains(number)).take(MAX_VALUES).collect()
}
