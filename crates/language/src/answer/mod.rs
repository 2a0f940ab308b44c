//! What a reply says: whether the call worked and, if not, whose fault the server thinks it is.
//! The probe steers by this reading and the rules judge by it, so the two cannot disagree.

mod blame;
mod cause;
mod disguise;
mod obstacle;
#[cfg(test)]
mod tests;
mod wanted;

pub use blame::{blamed_argument, lacks_handler, missing_handler};
pub use cause::{Cause, has_stack_trace};
pub use obstacle::{Obstacle, Outage};
pub use wanted::{listed_values, numbers, only_available, suggested_values};

use toolvet_core::Json;
use toolvet_core::text::mask_credentials;
use toolvet_core::transcript::{Exchange, Intent};

use crate::prose::{mentions, name_words};

/// An error's meaning is near its start; the rest is often a dump.
const MAX_ERROR_BYTES: usize = 8 * 1024;
const INVALID_PARAMS: i64 = -32602;
const RESOURCE_NOT_FOUND: i64 = -32002;
/// The client lacks a capability, or its user has to visit a page first.
const CLIENT_FALLS_SHORT: [i64; 2] = [-32021, -32042];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Success,
    /// A result that says in words that the call failed, without `isError`.
    Disguised,
    ToolError,
    ProtocolError,
    /// A task was started, or the server wants more input.
    Pending,
    /// No reply, or one with neither a result nor an error.
    Nothing,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub ending: Ending,
    /// `None` unless the server answered with a failure.
    pub cause: Option<Cause>,
    /// The words of a failure; otherwise empty.
    pub message: String,
}

impl Answer {
    pub fn of(exchange: &Exchange) -> Self {
        let plain = |ending| Self { ending, cause: None, message: String::new() };
        if let Some(error) = exchange.error() {
            return Self::protocol_error(error, exchange);
        }
        let Some(result) = exchange.result() else { return plain(Ending::Nothing) };
        let is_task_status =
            matches!(exchange.method(), "tasks/get" | "tasks/cancel") && result.get("result").is_none();
        if is_pending(result) || is_task_status {
            return plain(Ending::Pending);
        }
        let Some(result) = tool_result(exchange) else { return plain(Ending::Success) };
        if result.get("isError").and_then(Json::as_bool) == Some(true) {
            return Self::failure(Ending::ToolError, text_of(result), exchange);
        }
        match disguise::failure_in(result, exchange) {
            Some(message) => Self::failure(Ending::Disguised, message, exchange),
            None => plain(Ending::Success),
        }
    }

    fn protocol_error(error: &Json, exchange: &Exchange) -> Self {
        let mut message = error.get_str("message").unwrap_or_default().to_owned();
        match error.get("data").filter(|data| !data.is_null()) {
            Some(data) if data.as_str() != Some("") => message = format!("{message}: {}", plain_text(data)),
            _ => {}
        }
        let mut answer = Self::failure(Ending::ProtocolError, message, exchange);
        if answer.cause == Some(Cause::Unclear) {
            // -32603 says nothing: SDKs give it to whatever a handler throws, "no such order" included.
            match exchange.error_code() {
                Some(INVALID_PARAMS) => answer.cause = Some(Cause::Invalid),
                Some(RESOURCE_NOT_FOUND) => answer.cause = Some(Cause::NotFound),
                _ => {}
            }
        }
        answer
    }

    fn failure(ending: Ending, mut message: String, exchange: &Exchange) -> Self {
        message.truncate(message.floor_char_boundary(MAX_ERROR_BYTES));
        let tool = exchange.subject.as_ref().map_or("", |subject| &subject.name);
        // Version 1 of the TypeScript SDK turns an error into a result, and keeps its code in the text.
        let quoted = || message.strip_prefix("MCP error ")?.split_once(':')?.0.parse().ok();
        let cause = match exchange.error_code().or_else(quoted) {
            Some(code) if CLIENT_FALLS_SHORT.contains(&code) => Cause::Environment,
            _ => Cause::of(&message, tool),
        };
        Self { ending, cause: Some(cause), message }
    }

    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Success
    }

    pub fn is(&self, cause: Cause) -> bool {
        self.cause == Some(cause)
    }

    /// Whether the failure labels itself as one, which a tool's ordinary output would not.
    pub fn is_labelled(&self) -> bool {
        self.message.starts_with('{') || disguise::has_label(&disguise::opening(&self.message))
    }

    /// Whether the SDK kept the text of an exception to itself.
    pub fn is_withheld(&self) -> bool {
        cause::is_preamble(self.message.trim())
    }

    /// Whether the failure names this parameter, in any of its usual spellings.
    pub fn names(&self, parameter: &str) -> bool {
        // Pydantic quotes the whole input, which would name every parameter that was sent.
        let lines = self.message.lines().filter(|line| !line.contains("errors.pydantic.dev"));
        let mut own_words = lines.map(|line| line.split(", input_value=").next().unwrap_or(line));
        let spaced = name_words(parameter).collect::<Vec<_>>().join(" ");
        let spellings = [parameter, &spaced, &spaced.replace(' ', "_"), &spaced.replace(' ', "")];
        own_words.any(|line| spellings.iter().any(|spelling| has_word(line, spelling)))
    }

    /// The failure on one line, without the SDK's preamble, for quoting.
    pub fn gist(&self) -> String {
        let mut text = self.message.trim();
        if text.contains("Traceback (most recent call last)") {
            text = text.lines().next_back().unwrap_or(text);
        }
        let preambles = [
            "MCP error ",
            "Error executing tool ",
            "Error calling tool ",
            "Input validation error",
            "Invalid arguments for tool ",
        ];
        for preamble in preambles {
            if let Some((_, rest)) = text.strip_prefix(preamble).and_then(|rest| rest.split_once(": ")) {
                text = rest;
            }
        }
        let text = text.split(" [type=").next().unwrap_or(text);
        mask_credentials(text).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}

/// The result's words with clock readings blanked, for telling whether anything else changed.
pub fn state_of(exchange: &Exchange) -> Option<String> {
    let result = exchange.result()?;
    let structured = result.get("structuredContent").map(Json::to_string).unwrap_or_default();
    let text = text_of(result) + "\n" + &structured;
    let is_part = |character: char| character.is_ascii_digit() || matches!(character, ':' | '.');
    let runs = text.split_inclusive(|character| !is_part(character));
    let kept = runs.map(|run| {
        let rest = run.trim_start_matches(is_part);
        let number = run[..run.len() - rest.len()].trim_matches([':', '.']);
        let whole = number.split('.').next().unwrap_or(number);
        let is_epoch = whole.starts_with('1') && matches!(whole.len(), 10 | 13 | 16 | 19);
        if is_epoch || number.contains(':') || (number.contains('.') && rest == "m") { rest } else { run }
    });
    Some(kept.collect())
}

/// Of the failed calls to one subject, the one that best shows what is wrong: the first that was not
/// just incomplete. Later ones are ever wilder guesses.
pub fn telling_attempt<'a>(calls: impl Iterator<Item = &'a Exchange> + Clone) -> Option<&'a Exchange> {
    let mut attempts = calls.clone().filter(|call| matches!(call.intent, Intent::Reach { .. }));
    attempts.find(|call| !Answer::of(call).is(Cause::Missing)).or_else(|| calls.last())
}

/// The final result of a tool, be it from the call itself or from the task that the call started.
pub fn tool_result(exchange: &Exchange) -> Option<&Json> {
    let result = exchange.result().filter(|result| result.is_object() && !is_pending(result))?;
    match exchange.method() {
        "tools/call" | "tasks/result" => Some(result),
        "tasks/get" => result.get("result"),
        _ => None,
    }
}

fn is_pending(result: &Json) -> bool {
    matches!(result.get_str("resultType"), Some("input_required" | "task"))
        || (result.pointer("/task/taskId").is_some() && result.get("content").is_none())
}

/// All the text of a tool result, a resource or a prompt.
pub fn text_of(result: &Json) -> String {
    let blocks = ["content", "contents", "messages"].into_iter().filter_map(|key| result.get(key));
    let texts = blocks.flat_map(Json::items).filter_map(|block| {
        ["/text", "/resource/text", "/content/text"]
            .into_iter()
            .find_map(|place| block.pointer(place)?.as_str())
    });
    texts.collect::<Vec<_>>().join("\n")
}

/// A string without its quotes; anything else as JSON.
pub fn plain_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Whether `word` occurs in `text` on its own, in any ASCII case. It may be anybody's text.
pub fn has_word(text: &str, word: &str) -> bool {
    !word.contains('|') && mentions(text, word)
}

/// Whether an identifier has one of the `|`-separated words.
pub fn is_named(name: &str, words: &str) -> bool {
    name_words(name).any(|word| words.split('|').any(|wanted| word.eq_ignore_ascii_case(wanted)))
}
