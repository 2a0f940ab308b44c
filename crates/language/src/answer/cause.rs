//! The wording of the TypeScript, Python and Go SDKs, their validators, and hand-written servers.

use super::Obstacle;
use crate::prose::mentions;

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

const BAD_OUTPUT: &str = "output validation error|invalid structured content|no structured content|no structured output\
    |validating tool output|output schema validation|does not match the tool's output schema\
    |does not match output schema|responsevalidationerror";

/// The first row with a phrase that occurs decides. Phrases are separated by `|`.
const WORDING: &[(Cause, &str)] = &[
    (
        Cause::Internal,
        "cannot read properties of|cannot read property|cannot set properties of|cannot destructure\
         |is not a function|is not iterable|referenceerror|cannot convert undefined or null\
         |maximum call stack|invalid array length|invalid count value|invalid string length\
         |nonetype|object has no attribute|is not subscriptable|object is not callable|unsupported operand\
         |keyerror|attributeerror|indexerror|nameerror|zerodivisionerror|unboundlocalerror|assertionerror\
         |recursionerror|list index out of range|string index out of range|tuple index out of range\
         |cannot access local variable|referenced before assignment|unexpected keyword argument\
         |can only concatenate|not supported between instances|is not json serializable|unhashable type\
         |codec can't|unicodedecodeerror|unicodeencodeerror|urierror|to a bytestring\
         |float division by zero|division or modulo by zero|integer modulo by zero\
         |nil pointer dereference|interface conversion|runtime error:|panic:|panicked at|panic recovered\
         |nullpointerexception|nullreferenceexception|object reference not set|unhandled exception",
    ),
    (
        Cause::Missing,
        "field required|is a required property|required property|missing properties|missing required\
         |received undefined|required at|\"message\": \"required\"|is required|are required|required argument\
         |required parameter|required field|required positional|required when|required for|missing argument\
         |missing parameter|missing field|missing param|must be provided|must be specified|must be set|must be given\
         |must provide|must specify|must supply|please provide|please specify|not provided|provide either\
         |provide at least|at least one of|is mandatory|is missing|is needed",
    ),
    (
        Cause::Invalid,
        "input validation error|validation error for|validation errors for|invalid arguments for|validating \"arguments\"\
         |must be one of|expected one of|is not one of",
    ),
    (
        Cause::Conflict,
        "already|is taken|eexist|duplicate|unique constraint|conflict|insufficient|balance|in stock|out of stock|in use\
         |not empty:|enotempty|locked|transition|in the future|in the past|must be before|must be after\
         |mutually exclusive|at the same time|simultaneously|cannot specify both|not both|together with",
    ),
    (
        Cause::NotFound,
        "not found|notfound|not_found|no such|does not exist|doesn't exist|enoent|could not find|couldn't find\
         |cannot find|can't find|unable to find|no match|did not resolve|enotdir|eisdir|not a directory\
         |is a directory|404",
    ),
    (
        Cause::Invalid,
        "invalid|not valid|not a valid|must|should be|should have|should match|has to be|needs to be|expected\
         |unsupported|not supported|not allowed|not permitted|not accepted|unrecognized|unrecognised|illegal|malformed\
         |too big|too small|too long|too short|too large|too many|too high|too low|out of range|exceeds|exceed\
         |exceeded|at most|at least|maximum|minimum|max|between|greater than|less than|more than|cannot be|can't be\
         |may not|only|allowed values|valid values|valid options|does not match|cannot unmarshal|cannot parse\
         |could not parse|failed to parse|unable to parse|could not convert|bad request|bad|validation failed",
    ),
    (Cause::Missing, "required|missing|requires|need|needs|specify"),
    (
        Cause::Internal,
        "internal error|internal server error|unexpected error|typeerror|rangeerror|is not defined",
    ),
];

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
        match WORDING.iter().find(|(_, phrases)| mentions(&lower, phrases)) {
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
