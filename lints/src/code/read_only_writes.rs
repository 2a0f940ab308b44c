use toolvet_core::engine::Report;
use toolvet_core::text::code;
use toolvet_core::{Fix, Json, Level, Safety};

use super::Tool;

const HINT: &str = "/annotations/readOnlyHint";
/// In calls.
const FAR: usize = 4;

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    for tool in
        tools.iter().filter(|tool| tool.definition.pointer(HINT).and_then(Json::as_bool) == Some(true))
    {
        let Some(write) = tool.behaviour.write() else { continue };
        let message =
            format!("{} is marked read-only, but its code is not: {}", code(tool.name), code(&write.summary));
        let finding = report.about(Some(tool.index), HINT, message);
        finding.label("clients run it without asking").help("stop the write, or set `readOnlyHint` to false");
        // A write that is so far from the handler, and names no argument, is commonly upkeep such as a migration.
        if write.route.len() >= FAR && !write.summary.contains('{') {
            finding.level(Level::Info);
        }
        finding.fix(Fix::new(Safety::Unsafe, "Set `readOnlyHint` to false").replace(HINT, false));
        tool.show_route(finding, None, &write.route);
        finding.step(write.anchor, "the write");
    }
}
