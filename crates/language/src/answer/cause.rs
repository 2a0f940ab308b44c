//! The wording of the TypeScript, Python and Go SDKs, their validators, and hand-written servers.

use super::Obstacle;
use crate::prose::mentions;
use crate::vocabulary::replies::{BAD_OUTPUT, CAUSES};

/// What a failure says went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The SDK checked the tool's own result against its output schema.
    Output,
    /// Credentials, configuration, a quota or an upstream service: nothing to do with the arguments.
    Environment,
    /// An exception that nobody handled.
    Internal,
    Missing,
    Invalid,
    /// The arguments are well formed, but name nothing.
    NotFound,
    /// They are well formed, but do not fit the present state.
    Conflict,
    Unclear,
}

impl Cause {
    pub(super) fn of(message: &str, tool: &str) -> Self {
        let lower = message.trim().to_lowercase();
        let tool = tool.to_lowercase();
        if is_python_output_error(&lower, &tool) || mentions(&lower, BAD_OUTPUT) {
            return Self::Output;
        }
        if Obstacle::of(&lower).is_some() {
            return Self::Environment;
        }
        match CAUSES.iter().find(|(_, phrases)| mentions(&lower, phrases)) {
            Some((cause, _)) => *cause,
            None if has_stack_trace(message) || is_bare_exception(message.trim()) => Self::Internal,
            None if is_none_given(&lower) => Self::Missing,
            None if is_no_such(&lower) => Self::NotFound,
            None => Self::Unclear,
        }
    }
}

/// The Python SDK names the model that it builds for a tool's return type `<tool>Output`.
fn is_python_output_error(message: &str, tool: &str) -> bool {
    let model = message.split_once(" validation error").and_then(|(_, rest)| rest.split_whitespace().nth(1));
    model.is_some_and(|model| model == format!("{tool}output") || model == format!("{tool}dictoutput"))
}

/// The Python SDK prints an exception without its class, so a `KeyError` is its key alone.
fn is_bare_exception(message: &str) -> bool {
    let wrapped = message.split_once(": ").filter(|(preamble, _)| is_preamble(preamble));
    let text = wrapped.map_or(message, |(_, text)| text);
    let key = text.strip_prefix('\'').and_then(|text| text.strip_suffix('\''));
    key.is_some_and(|key| !key.contains('\'')) || (wrapped.is_some() && text == "division by zero")
}

/// "Error executing tool find". Newer Python SDKs say no more than that of an exception.
pub(super) fn is_preamble(text: &str) -> bool {
    let tool =
        ["Error executing tool ", "Error calling tool "].iter().find_map(|words| text.strip_prefix(words));
    tool.is_some_and(|tool| !tool.contains(' '))
}

/// "No team given".
fn is_none_given(message: &str) -> bool {
    is_no_such(message)
        && mentions(message, "given|provided|specified|supplied")
        && !mentions(message, "the|with")
}

/// "No order with id 7", "Unknown customer: x".
fn is_no_such(message: &str) -> bool {
    message.split(": ").any(|part| part.starts_with("no ") || part.starts_with("unknown "))
}

/// Whether the text holds the frames of a JavaScript, Python, Go, Java or .NET stack.
pub fn has_stack_trace(text: &str) -> bool {
    if text.contains("Traceback (most recent call last)")
        || (text.contains("goroutine ") && text.contains(".go:"))
    {
        return true;
    }
    let is_frame = |line: &&str| {
        let place = line.trim_end().trim_end_matches(')');
        let numbered = place
            .rsplit_once(':')
            .is_some_and(|(_, number)| number.trim_start_matches("line ").parse::<u32>().is_ok());
        line.starts_with([' ', '\t']) && line.trim_start().starts_with("at ") && numbered
    };
    // A stack inside JSON has its line breaks escaped.
    text.contains("at ") && text.lines().flat_map(|line| line.split("\\n")).filter(is_frame).nth(1).is_some()
}
