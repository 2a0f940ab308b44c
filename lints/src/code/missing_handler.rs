use toolvet_core::engine::Report;
use toolvet_core::text::{closest, code};

use super::Tool;

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    for tool in tools {
        let Some(missing) = &tool.behaviour.missing else { continue };
        let unlisted =
            missing.known.iter().map(String::as_str).filter(|name| tools.iter().all(|it| it.name != *name));
        let help = match closest(tool.name, unlisted) {
            Some(near) => format!("the dispatcher has {}; use one name in both", code(near)),
            None => "add a branch for it, or take the tool off the list".into(),
        };
        let message = format!(
            "{} is listed, but the dispatcher has no branch for it, so every call fails",
            code(tool.name)
        );
        report.about(Some(tool.index), "/name", message).help(help).step(missing.anchor, "calls end here");
    }
}
