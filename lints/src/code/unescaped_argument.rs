use rustc_hash::FxHashSet;
use toolvet_core::behaviour::{Sink, SinkKind};
use toolvet_core::engine::Report;
use toolvet_core::text::{code, list};
use toolvet_core::{CodeChange, CodeEdit, Fix, Json, Level, Safety};
use toolvet_language::answer::is_named;
use toolvet_language::prose::mentions;

use super::Tool;
use crate::handler::is_part_of_url;

/// A parameter that is named or described so is there to be run.
const SQL_NAMES: &str = "sql|statement|where|clause|condition|conditions|expression|ddl";
const SHELL_NAMES: &str = "command|cmd|script|args|arguments|flags|options";
const CODE_WORDS: &str = "sql|shell|clause|command line|command to";
const FILE_NAMES: &str = "path|file|filename|filepath|folder|dir|dirpath|directory|branch|ref|fullname";
/// Formats whose values hold nothing that needs an escape.
const PLAIN_FORMATS: &str = "uuid|uuid4|date|date-time|time|duration|hostname|ipv4|ipv6";

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    let mut lines = FxHashSet::default();
    // A line that one tool reads through and another writes through is shown for the writer.
    let mut tools: Vec<&Tool<'_>> = tools.iter().collect();
    tools.sort_by_key(|tool| tool.behaviour.sinks.iter().all(|sink| sink.is_read));
    for tool in tools {
        let sinks: Vec<&Sink> = tool.behaviour.sinks.iter().filter(|sink| is_free(tool, sink)).collect();
        for first in sinks.iter().filter(|sink| lines.insert(sink.line)) {
            let on_line: Vec<&Sink> = sinks.iter().copied().filter(|sink| sink.line == first.line).collect();
            let mut names: Vec<&str> = on_line.iter().map(|sink| sink.argument.name.as_str()).collect();
            names.dedup();
            let (place, help) = match first.kind {
                SinkKind::UrlPath => (
                    "a URL's path, so a value with `../` or `?` reaches another endpoint",
                    "escape it as a part of a path, or give it a `pattern`",
                ),
                SinkKind::Sql => (
                    "SQL text, so a value can change the statement",
                    "bind it as a parameter, or check it against the names that exist",
                ),
                SinkKind::Shell => (
                    "a shell command, so a value can run another",
                    "pass it as an argument with no shell, or quote it",
                ),
            };
            let verb = if names.len() == 1 { "goes" } else { "go" };
            let message =
                format!("{} {verb} unescaped into {place}", list(names.iter().map(|name| code(name)), "and"));
            let finding = report.about(Some(tool.index), first.argument.schema.clone(), message);
            finding.anchor = first.anchor;
            // A stray GET does little harm, and an id seldom holds a `#` or a `?`, as a file's name may.
            if first.is_read && !is_named(&first.argument.name, FILE_NAMES) {
                finding.level(Level::Info);
            }
            // Two lines of one tool may take the same parameter.
            let nth = sinks
                .iter()
                .take_while(|it| it.line != first.line)
                .filter(|it| it.argument == first.argument)
                .count();
            finding.help(help).key(nth.to_string()).fix(escape(tool, &on_line));
            tool.show_route(finding, Some(&first.argument), &first.route);
        }
    }
}

/// Whether it is a string that the schema does not confine, and that is not meant to be interpreted.
fn is_free(tool: &Tool<'_>, sink: &Sink) -> bool {
    let (argument, schema) = (&sink.argument, tool.schema(&sink.argument));
    let is_string = |kind: &Json| kind.as_str() == Some("string");
    let is_confined = ["enum", "const", "pattern"].iter().any(|key| tool.keyword(argument, key).is_some())
        || schema.get_str("format").is_some_and(|format| PLAIN_FORMATS.split('|').any(|it| it == format));
    let (name, description) = (argument.name.as_str(), tool.description_of(argument));
    let is_its_job = match sink.kind {
        SinkKind::UrlPath => is_part_of_url(name, description),
        SinkKind::Sql => is_named(name, SQL_NAMES) || name == "query" || mentions(description, CODE_WORDS),
        SinkKind::Shell => is_named(name, SHELL_NAMES) || mentions(description, CODE_WORDS),
    };
    schema.get("type").is_some_and(|kind| is_string(kind) || kind.items().iter().any(is_string))
        && tool.is_certain(argument)
        && !is_confined
        && !is_its_job
}

fn escape(tool: &Tool<'_>, sinks: &[&Sink]) -> Option<Fix> {
    // A value that is a path itself must keep its slashes.
    let has_slashes = |sink: &Sink| {
        is_named(&sink.argument.name, FILE_NAMES) || tool.description_of(&sink.argument).contains('/')
    };
    let edits = sinks.iter().map(|sink| {
        let is_simple = sink.kind == SinkKind::UrlPath && sink.is_expression && !has_slashes(sink);
        is_simple.then_some(CodeEdit { anchor: sink.anchor, change: CodeChange::EscapeUrl })
    });
    Some(Fix { code: edits.collect::<Option<_>>()?, ..Fix::new(Safety::Unsafe, "Escape it") })
}
