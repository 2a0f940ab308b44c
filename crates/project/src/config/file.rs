//! `toolvet.toml` as it is written. These comments become the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

/// The configuration of toolvet, a linter for MCP tool schemas.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[schemars(title = "toolvet.toml")]
pub(super) struct ConfigFile {
    /// The clients that the tools must work with. Replaces the default targets.
    pub targets: Option<Vec<String>>,
    /// The stores that the server is to be listed in.
    pub stores: Vec<String>,
    /// The lowest level that makes toolvet exit with 1.
    pub fail_on: Option<FailOn>,
    /// Globs, relative to this file, of what to leave out when a folder is checked.
    pub exclude: Vec<String>,
    /// Globs, relative to this file, of saved lists and examples to lint beside a server's source.
    pub include: Vec<String>,
    /// The protocol revision to judge by, and to ask a server for.
    pub protocol: Option<String>,
    /// A file of accepted findings, relative to this file.
    pub baseline: Option<PathBuf>,
    /// Levels and options by rule or family. A rule that is not named keeps its default.
    #[schemars(with = "BTreeMap<String, String>")]
    pub rules: toml::Table,
    /// Findings to leave out.
    pub ignore: Vec<IgnoreEntry>,
    /// The server for `--live` and `toolvet probe`.
    pub server: Option<Server>,
    /// What the probe may call, and how.
    pub probe: Probe,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FailOn {
    #[default]
    Error,
    Warning,
    Info,
    Never,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct IgnoreEntry {
    /// A rule id, a family, a phase or `all`; or a list of them.
    pub rule: OneOrMore,
    /// A glob for the name of the tool, prompt or resource.
    pub tool: Option<String>,
    /// A glob, relative to this file, for the file that the finding is in.
    pub path: Option<String>,
    /// A JSON Pointer inside the tool; findings at or under it match.
    pub pointer: Option<String>,
    /// Why, for whoever reads this next.
    pub reason: Option<String>,
    /// The last day, in UTC, on which the entry applies.
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    pub until: Option<toml::Value>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a rule id or a list of them")]
pub(super) enum OneOrMore {
    One(String),
    More(Vec<String>),
}

/// Give `command` or `url`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Server {
    /// The program and its arguments, for a stdio server.
    pub command: Vec<String>,
    /// The folder to start it in, relative to this file. By default, this file's folder.
    pub cwd: Option<PathBuf>,
    /// Environment variables to add.
    pub env: BTreeMap<String, String>,
    /// Variables to pass on where they are set. They beat `env`.
    pub pass_env: Vec<String>,
    /// Pass on the whole environment, not only the few variables that clients pass.
    pub inherit_env: bool,
    /// The endpoint of an HTTP server.
    pub url: Option<String>,
    /// Headers to send with every request.
    pub headers: BTreeMap<String, String>,
    /// The environment variable that holds a bearer token.
    pub token_env: Option<String>,
    /// Seconds to wait for each reply.
    pub timeout: Option<f64>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct Probe {
    /// Call every tool, in a sandbox where nothing lasts and toolvet answers each request.
    pub sandbox: bool,
    /// Also call tools that declare `destructiveHint: false`.
    pub allow_writes: bool,
    /// Call every tool.
    pub allow_destructive: bool,
    /// Tools to call whatever their hints say.
    pub allow_tools: Vec<String>,
    /// Tools never to call. This beats everything else.
    pub deny_tools: Vec<String>,
    /// Let defaults and examples that name real hosts be sent.
    pub allow_network: bool,
    /// The seed of the random cases.
    pub seed: Option<u64>,
    /// Random calls for each tool.
    pub cases: Option<usize>,
    /// A shell command that puts the server's data back.
    pub reset: Option<String>,
    /// The most requests in a second.
    pub rps: Option<f64>,
    /// A JSON file of values by tool and argument, relative to this file.
    pub dictionary: Option<PathBuf>,
    /// Arguments that work, by tool and then by parameter.
    #[schemars(with = "BTreeMap<String, BTreeMap<String, serde_json::Value>>")]
    #[serde(deserialize_with = "values")]
    pub values: BTreeMap<String, BTreeMap<String, serde_json::Value>>,
}

type Values<T> = BTreeMap<String, BTreeMap<String, T>>;

fn values<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Values<serde_json::Value>, D::Error> {
    let convert = |arguments: BTreeMap<_, _>| {
        arguments.into_iter().map(|(name, value)| (name, to_json(value))).collect()
    };
    Ok(Values::deserialize(deserializer)?
        .into_iter()
        .map(|(tool, arguments)| (tool, convert(arguments)))
        .collect())
}

/// A TOML date becomes the string that a server would expect.
fn to_json(value: toml::Value) -> serde_json::Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(value) => value.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}
