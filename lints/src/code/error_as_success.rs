use rustc_hash::FxHashSet;
use toolvet_core::behaviour::{Ending, Exit};
use toolvet_core::engine::Report;
use toolvet_core::{Fix, Level, Pointer, Safety};

use super::Tool;

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    let mut places = FxHashSet::default();
    for tool in tools {
        let all = &tool.behaviour.exits;
        let flagging: FxHashSet<_> = all
            .iter()
            .filter(|exit| exit.ending == Ending::Failure)
            .filter_map(|exit| exit.caught_at)
            .collect();
        // A model can still read a failure that comes as data, and its author chose that form. So did one
        // who flags the other failures of the same `catch`.
        let form = |exit: &Exit| match exit.ending {
            Ending::FailureAsText if exit.caught_at.is_some_and(|at| flagging.contains(&at)) => {
                Some("chosen")
            }
            Ending::FailureAsText => Some("text"),
            Ending::FailureAsData => Some("data"),
            _ => None,
        };
        for (key, level) in [("text", Level::Warning), ("chosen", Level::Info), ("data", Level::Info)] {
            let exits = all.iter().filter(|exit| form(exit) == Some(key) && places.insert(exit.anchor));
            let exits: Vec<_> = exits.collect();
            // The last `catch` commonly takes everything, whereas a last `else` is seldom reached.
            let Some(shown) = exits.iter().rfind(|exit| exit.caught_at.is_some()).or(exits.first()) else {
                continue;
            };
            let code = exits.iter().map(|exit| exit.remedy).collect::<Option<Vec<_>>>();
            let message =
                "this failure is returned without `isError`, so clients and models take it for a result";
            let finding = report.about(Some(tool.index), Pointer::ROOT, message);
            finding.anchor = shown.anchor;
            finding
                .level(level)
                .key(key)
                .help("set `isError: true` on the result, or let an exception reach the SDK");
            finding.fix(code.map(|code| Fix { code, ..Fix::new(Safety::Unsafe, "Report it as an error") }));
            let others = exits.iter().filter(|exit| exit.anchor != shown.anchor);
            others.for_each(|other| _ = finding.also_at(other.anchor, "so is this one"));
        }
    }
}
