use toolvet_core::engine::{Context, Report};
use toolvet_core::gap::Extent;
use toolvet_core::text::code;
use toolvet_core::{Anchor, Check, Level, Rule};

use super::unread_definitions::explained;

pub static RULE: Rule =
    Rule::new("source", "partly-read", Level::Info, include_str!("partly_read.md"), Check::Catalog(check))
        .off_by_default();

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    for gap in &context.catalog.gaps {
        let Extent::Part(index, pointer) = &gap.extent else { continue };
        let part = if pointer.is_empty() { "the definition".into() } else { code(pointer).to_string() };
        let finding = report.about(
            Some(*index),
            pointer.clone(),
            format!("{part} is not known in full: {}", explained(&gap.cause)),
        );
        let name = context.catalog.definition(Some(*index)).get("name");
        finding.anchor =
            if gap.anchor == Anchor::NONE { name.map_or(gap.anchor, |name| name.anchor) } else { gap.anchor };
        if gap.origin != gap.anchor {
            finding.also_at(gap.origin, "this could not be followed");
        }
    }
    for (index, tool) in context.catalog.tools() {
        if let Some(anchor) = tool.behaviour.as_ref().and_then(|behaviour| behaviour.stopped_at) {
            let message =
                "the handler was not fully read: following it from here takes too many steps, or recurses";
            report.about(Some(index), "/name", message).anchor = anchor;
        }
    }
}
