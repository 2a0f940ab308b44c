//! Failures that come back as ordinary results.

use toolvet_core::Json;
use toolvet_core::transcript::Exchange;

use super::{Cause, Obstacle, has_stack_trace, is_named, plain_text, text_of};
use crate::prose::mentions;
use crate::vocabulary::replies::{
    ABSENCES, APOLOGIES, ENVELOPE_KEYS, ERROR_KEYS, KIND_KEYS, LABELS, OPENINGS, REPORTERS, SEEKERS,
    STATUS_KEYS,
};

/// Longer text is a document that happens to start with such a word.
const MAX_BYTES: usize = 4096;
const MAX_LINES: usize = 6;
/// Beside the name of what is absent; more make it a sentence that quotes one.
const MAX_OTHER_WORDS: usize = 4;

pub(super) fn failure_in(result: &Json, exchange: &Exchange) -> Option<String> {
    let text = text_of(result);
    if text.len() > MAX_BYTES {
        return None;
    }
    let parsed = || serde_json::from_str::<Json>(&text).ok();
    let fails = |value: &Json| is_envelope(value) || is_failed_batch(value, exchange);
    let is_enveloped = result.get("structuredContent").is_some_and(fails)
        || (text.trim_start().starts_with('{') && parsed().is_some_and(|value| fails(&value)));
    let lower = opening(&text);
    if !is_enveloped && !opens_like_failure(&text, &lower) && !lacks_what_was_named(&lower, exchange) {
        return None;
    }
    let message = if text.is_empty() { plain_text(result.get("structuredContent")?) } else { text };
    // Even a tool that reports failures has failed when its upstream refuses it.
    let is_blocked = is_enveloped && Obstacle::of(&message).is_some();
    (is_blocked || !is_subject_matter(&message, exchange)).then_some(message)
}

/// In lower case, without the marks and apologies before the first word that matters.
pub(super) fn opening(text: &str) -> String {
    let is_mark = |first: char| !first.is_alphanumeric() && first != '[';
    let lower = text.to_lowercase().replace("**", "");
    let rest = APOLOGIES.iter().fold(lower.trim_start_matches(is_mark), |rest, apology| {
        rest.strip_prefix(apology).map_or(rest, |rest| rest.trim_start_matches(is_mark))
    });
    rest.to_owned()
}

/// "TypeError: ...", "Database error: ...", "Error fetching the order: ..."
pub(super) fn has_label(lower: &str) -> bool {
    let label = lower.split_once([':', '：']).map_or("", |(label, _)| label.trim_end());
    let words: Vec<&str> = label.split(' ').collect();
    match words.as_slice() {
        [word] | [_, word] if word.ends_with("error") || word.ends_with("exception") => words[0] != "no",
        ["error", doing, ..] => doing.ends_with("ing") && !lower.starts_with("error handling"),
        _ => LABELS.split('|').any(|known| known == label),
    }
}

fn opens_like_failure(text: &str, lower: &str) -> bool {
    let is_demand =
        lower.split_whitespace().count() <= 6 && lower.trim_end_matches('.').ends_with(" is required");
    let has_opening = OPENINGS.split('|').any(|opening| lower.starts_with(opening));
    let is_blocked = lower
        .split_once(" failed: ")
        .is_some_and(|(deed, why)| deed.split(' ').count() <= 3 && Obstacle::of(why).is_some());
    (has_label(lower) || is_blocked || is_demand || has_opening || is_status_line(lower))
        && (text.lines().count() <= MAX_LINES || has_stack_trace(text))
}

/// "404 Not Found", "HTTP 500: Internal Server Error".
fn is_status_line(lower: &str) -> bool {
    let line = lower.strip_prefix("http ").unwrap_or(lower);
    let Some((code, reason)) = line.split_once([' ', ':']) else { return false };
    let reasons = ["bad request", "unauthorized", "forbidden", "not found", "internal server error"];
    code.parse().is_ok_and(|code: u16| (400..600).contains(&code))
        && reasons.iter().any(|known| reason.trim_start().starts_with(known))
}

/// "Document a.docx does not exist", where the call named `a.docx`, and not a sentence that quotes one.
fn lacks_what_was_named(lower: &str, exchange: &Exchange) -> bool {
    let sentence = lower.trim_end().trim_end_matches(['.', '!']);
    let tool = exchange.subject.as_ref().map_or("", |subject| &subject.name);
    if is_named(tool, SEEKERS) || sentence.contains('\n') {
        return false;
    }
    let before_absence = |text| ABSENCES.iter().find_map(|absence| str::strip_suffix(text, absence));
    // "No order with id 7" is a failure, whereas "No orders with tag a" is an empty list.
    let is_denial = ["no such ", "unknown "].iter().any(|start| sentence.starts_with(start))
        || (sentence.starts_with("no ") && mentions(sentence, "with id|with the id|with that id"));
    let is_explained = sentence.split_once(": ").is_some_and(|(head, _)| before_absence(head).is_some());
    let Some(thing) = before_absence(sentence).or((is_denial || is_explained).then_some(sentence)) else {
        return false;
    };
    let arguments = exchange.arguments().map_or(&[][..], Json::members);
    arguments.iter().filter(|member| !member.value.is_null()).any(|member| {
        let value = plain_text(&member.value).to_lowercase();
        let is_quoted = !value.is_empty()
            && sentence != value
            && thing.contains(&value)
            && thing.split_whitespace().count() <= value.split_whitespace().count() + MAX_OTHER_WORDS;
        // "Order not found", where the call gave an `order_id`.
        let is_its_kind =
            is_named(&member.key, "id") && (is_named(&member.key, thing) || is_named(tool, thing));
        is_quoted || (is_its_kind && !thing.contains('|'))
    })
}

/// `{"error": "..."}` or `{"success": false}`, and not a record that has such a field among others.
fn is_envelope(value: &Json) -> bool {
    let is_set = |value: &Json| match value.as_str() {
        Some(text) => !text.is_empty(),
        None => value.as_bool() == Some(true) || !value.members().is_empty(),
    };
    let denies = |key: &str| value.get(key).and_then(Json::as_bool) == Some(false);
    let has_error = ERROR_KEYS.iter().filter_map(|key| value.get(key)).any(is_set);
    let status = value.get_str("status").unwrap_or_default().to_lowercase();
    let is_http_failure =
        |key| value.get(key).and_then(Json::as_i64).is_some_and(|code| (400..600).contains(&code));
    let is_error = |key| value.get_str(key).is_some_and(|kind| kind.eq_ignore_ascii_case("error"));
    let says_failed = denies("success") || denies("ok") || KIND_KEYS.into_iter().any(is_error);
    // These also describe a job that was looked up, a page that was fetched or a document that was checked.
    let may_say_failed = ["fail", "failed", "failure"].contains(&status.as_str())
        || STATUS_KEYS.into_iter().any(is_http_failure)
        || (value.get("errors").is_some_and(|errors| !errors.items().is_empty())
            && value.get("data").is_none_or(is_blank));
    let cause = || Cause::of(&value.to_string(), "");
    let is_known = |key: &str| ENVELOPE_KEYS.split('|').any(|known| key == known);
    let is_bare = value.members().iter().all(|member| is_known(&member.key) || is_blank(&member.value));
    let is_record =
        value.members().iter().any(|member| is_named(&member.key, "id") && !is_known(&member.key));
    (has_error && (denies("success") || denies("ok")))
        || (is_bare && (has_error || says_failed))
        || (is_bare && may_say_failed && matches!(cause(), Cause::NotFound | Cause::Environment))
        || (!is_record && (has_error || says_failed) && cause() == Cause::Environment)
}

fn is_blank(value: &Json) -> bool {
    value.is_null()
        || value.as_i64() == Some(0)
        || value.as_str() == Some("")
        || value.as_array().is_some_and(<[Json]>::is_empty)
        || (value.is_object() && value.members().is_empty())
}

/// An envelope for each thing that was asked for, under its path or its name.
fn is_failed_batch(value: &Json, exchange: &Exchange) -> bool {
    let sent = exchange.arguments().map(Json::to_string).unwrap_or_default();
    let names_an_item = |key: &str| key.contains(['/', '.']) || sent.contains(&format!("\"{key}\""));
    let is_parameter = |key: &str| exchange.arguments().is_some_and(|sent| sent.get(key).is_some());
    let members = value.members();
    !members.is_empty()
        && members.iter().all(|it| names_an_item(&it.key) && !is_parameter(&it.key) && is_envelope(&it.value))
}

/// Whether the failure is what the caller asked to see.
fn is_subject_matter(message: &str, exchange: &Exchange) -> bool {
    let tool = exchange.subject.as_ref().map_or("", |subject| &subject.name);
    let arguments = exchange.arguments().map_or(&[][..], Json::members);
    let mut sent = arguments.iter().filter_map(|member| member.value.as_str());
    let asked_for_it = sent.any(|value| value.eq_ignore_ascii_case("error") || value == message);
    let reports = is_named(tool, REPORTERS);
    let cause = Cause::of(message, tool);
    (asked_for_it && cause == Cause::Unclear) || (reports && cause != Cause::Missing)
}
