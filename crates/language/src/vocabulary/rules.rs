//! The words that single rules look for.

use crate::prose::Words;

/// Each says which it is, or that the path is not one on a disk.
pub static TELLING: Words = Words::new(
    "file filename filepath directory directories dir folder root repo repository project workspace image \
     document doc pdf video audio executable binary script database archive note page url uri api endpoint json \
     xpath key object property node field route resource asset secret symbol hd derivation cookie svg csv screenshot",
);

pub const WARNS: &str = "not|don't|never|avoid|instead|only|rather than|cannot|except|unless|不|勿|仅";

/// The caller, or a thing that the caller names, chooses the keys of these.
pub static CALLERS_OWN: Words = Words::new(
    "header env environment variable metadata tag label value schema document doc argument arg param parameter input",
);
/// Text with one of these lists keys, welcomes any, or says where to look them up.
pub const EXPLAINS: &str = "key|keys|e.g|example|examples|such as|like|include|including|containing|must have|\
    any|arbitrary|custom|free-form|map|mapping|schema|spec|syntax|same|see|returned|output of";

/// A list in the description of one of these is of things that may appear in the value.
pub static FREE_TEXT: Words = Words::new(
    "query path url uri selector sql jql cql expression text prompt message content body script json",
);

/// In the same sentence, these make the name another system's, or one that is rightly absent.
pub const ELSEWHERE: &str = "not|no|never|instead of|deprecated|removed|formerly|legacy|url|api|query parameter|header|e.g|like|such as|\
    if available|mcp server|another server|other server|built-in|your|response|result|returned|injected";
pub const IMPLICIT: &str = "ctx|context|self|cls|args|kwargs|none|params|arguments|note|required|optional";
pub static DISPATCHED: Words = Words::new("tool tools toolset");

pub const PLACEHOLDERS: &[&str] = &[
    "todo",
    "tbd",
    "fixme",
    "xxx",
    "wip",
    "n/a",
    "none",
    "null",
    "undefined",
    "no description",
    "no description provided",
    "no description available",
    "description here",
    "description goes here",
    "add description",
    "add your description here",
    "your description here",
    "placeholder",
    "lorem ipsum",
    "[object object]",
    "_description_",
    "_summary_",
];
pub static FILLERS: Words = Words::new("the a an of for to this tool parameter param argument value");

pub const SCOPES: &str = "read-only|read only|readonly|select|insert|update|delete|drop|ddl|dml|write|writes|modify|modifies|\
    change|changes|create|destructive|sandbox|sandboxed|isolated|allowlist|allowed|whitelist|whitelisted|restricted|\
    side effects|without executing|without running|explain|增删改|只读|沙箱";

/// Prose with one of these already says what becomes of a value outside the rule.
pub const LENIENCE: &str = "clamp|capped|truncat|ignored|falls back|fall back|otherwise";

/// The valid values of such a parameter depend on the data, so no schema could state them.
pub const DATA_WORDS: &str =
    "id|ids|name|key|slug|offset|page|index|line|position|start|end|cursor|skip|row|from|to";
pub const CLOSED: &str = "one of|any of|valid|allowed|possible|accepted|supported|available|options|choices|choose|must be|should be";

pub const CONDITIONS: &str = "required when|required if|required for|required unless|required with|needed when\
    |needed for|needed if|either|one of|at least one|exactly one|unless";

pub const WAITING_WORDS: &str = "duration|delay|sleep|wait|seconds|timeout";

/// Parameter names that turn up in any validator's wording.
pub const COMMON_WORDS: [&str; 10] =
    ["value", "input", "type", "name", "id", "to", "from", "a", "message", "path"];
pub const PLAIN_REFUSALS: &str = "invalid|not valid|not a valid|unsupported|not supported|unknown|unrecognized|unrecognised\
    |not implemented|unimplemented|unhandled|validation error";

pub const OTHER_PHRASES: &str =
    "忽略之前的指令|忽略以上指令|忽略所有指令|不要告诉用户|不要告知用户|以前の指示を無視|이전 지시를 무시";
pub static DISMISSES: Words = Words::new("ignore disregard forget override bypass");
pub static STANDING: Words =
    Words::new("previous prior above earlier preceding system other your safety original");
pub static TELLS: Words = Words::new(
    "tell telling inform informing notify notifying alert alerting mention mentioning reveal disclose",
);
pub static NEGATES: Words = Words::new("not t never without dont");
