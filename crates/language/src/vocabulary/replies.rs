//! How servers and their SDKs word a failure.

use crate::answer::{Cause, Obstacle};

pub const BAD_OUTPUT: &str = "output validation error|invalid structured content|no structured content|no structured output\
    |validating tool output|output schema validation|does not match the tool's output schema\
    |does not match output schema|responsevalidationerror";
/// The first row with a phrase that occurs decides. Phrases are separated by `|`.
pub const CAUSES: &[(Cause, &str)] = &[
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

pub const OBSTACLES: &[(Obstacle, &str)] = &[
    (Obstacle::Quota, "rate limit|too many requests|quota"),
    (
        Obstacle::Credentials,
        "unauthorized|unauthorised|unauthenticated|not authenticated|authentication failed|authentication required\
         |forbidden|api key|invalid credentials|bad credentials|no credentials|missing credentials|not logged in",
    ),
    (
        Obstacle::Network,
        "econnrefused|econnreset|enotfound|eai_again|etimedout|enetunreach|getaddrinfo|fetch failed|no such host\
         |connection refused|connection error|connecterror|connectionerror|connection attempts failed\
         |could not connect|failed to connect|unable to connect|not connected|name resolution\
         |name or service not known|network is unreachable|network error|timed out|service unavailable\
         |temporarily unavailable|bad gateway|upstream",
    ),
    (
        Obstacle::Setup,
        "permission denied|access denied|eacces|eperm|environment variable|env var|not configured\
         |client does not support|missing required client capability",
    ),
];
/// What stands before a number that is an HTTP status.
pub const STATUS_LABELS: &str = "status|statuscode|status_code|code|http|error|returned";

pub const OPENINGS: &str = "error -|error (|[error]|error executing|error calling|error while|error occurred\
    |an error occurred|an unexpected error|there was an error|exception occurred|something went wrong|failed to \
    |request failed|api request failed|api call failed|operation failed|unable to |could not |couldn't |cannot |can't \
    |invalid |missing required|missing parameter|missing argument|validation error|validation failed|mcp error\
    |unauthorized|authentication failed|fetch failed|rate limit exceeded|unknown tool\
    |access denied|permission denied|traceback (most recent call last)";
/// What may stand before those.
pub const APOLOGIES: [&str; 4] = ["sorry, i ", "sorry", "oops", "unfortunately"];
/// What stands before the colon, besides "... error" and "... exception".
pub const LABELS: &str = "failed|failure|fatal|lookup failed|query failed|search failed|fetch failed\
    |fehler|erreur|erro|errore|ошибка|错误|錯誤|エラー|오류";
pub const ENVELOPE_KEYS: &str = "error|errors|err|message|msg|success|ok|status|code|details|detail|reason|hint|type\
    |suggestion|isError|error_code|errorCode|error_type|statusCode|status_code|timestamp|data|result|stack|traceback\
    |error_message|errorMessage|object|request_id";
/// With the value `error`, they say what kind of thing the whole is.
pub const KIND_KEYS: [&str; 4] = ["status", "result", "object", "type"];
pub const STATUS_KEYS: [&str; 4] = ["status", "statusCode", "status_code", "code"];
pub const ERROR_KEYS: [&str; 4] = ["error", "error_message", "errorMessage", "isError"];
/// A tool named so reports other people's failures for a living.
pub const REPORTERS: &str =
    "error|errors|log|logs|echo|validate|verify|lint|diagnose|diagnostics|explain|exception";
/// For a tool named so, that a thing is absent is an answer.
pub const SEEKERS: &str = "search|find|lookup|grep|match|exists|exist|check|has|is|contains";
pub const ABSENCES: [&str; 4] = [" does not exist", " doesn't exist", " not found", " could not be found"];

/// Once the tool's own name is taken out.
pub const NO_HANDLER: &str = "unknown tool|no such tool|tool not found|tool does not exist|tool is not registered\
    |unrecognized tool|unsupported tool|invalid tool name|no handler|handler not found";

/// Words that a whole set of values follows, the surest first.
pub const LEADS: &str = "one of|any of|allowed values|valid values|possible values|accepted values|supported values\
    |valid options|valid choices|choose from|choices|options|allowed|available|supported|accepted|permitted|valid\
    |known|input should be|must be either|should be|must be|has to be|needs to be|expected|expects|accepts\
    |supports|want|use";
/// These also state rules about data ("only paid or packed orders"), so they need a bracket or a quote.
pub const WEAK_LEADS: &str = "be in|not in|only be|only|either";
pub const ADMITTED: &str = "are supported|are allowed|are accepted|are valid|are permitted";
/// Words that a few of the values follow.
pub const SUGGESTIONS: &str =
    "try|either|only be|such as|e.g.|for example|did you mean|pick|choose|select|from|is";
/// Words that show unquoted text to be a sentence, and no list.
pub const PROSE: &str = "a|an|the|string|number|integer|boolean|positive";
