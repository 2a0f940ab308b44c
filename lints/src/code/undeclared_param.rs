use rustc_hash::FxHashSet;
use toolvet_core::engine::Report;
use toolvet_core::text::{closest, code};
use toolvet_core::{Check, Json, Level, Rule};

use super::Tool;

/// All of it is its source half.
pub static RULE: Rule = Rule::new(
    "handler",
    "undeclared-param",
    Level::Warning,
    include_str!("undeclared_param.md"),
    Check::Catalog(|_, _| {}),
);

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    let mut places = FxHashSet::default();
    for tool in tools {
        let mut names = FxHashSet::default();
        for read in tool
            .behaviour
            .undeclared
            .iter()
            .filter(|read| names.insert(&read.name) && places.insert(read.anchor))
        {
            let message = format!(
                "the handler reads {}, which the schema lacks, so no model sends it",
                code(&read.name)
            );
            let finding = report.about(Some(tool.index), "/inputSchema", message);
            finding.anchor = read.anchor;
            match near_miss(tool, &read.name) {
                Some(declared) => {
                    finding.help(format!("the schema has {}; use one name in both", code(declared))).related(
                        Some(tool.index),
                        toolvet_core::Pointer::from("/inputSchema/properties").key(declared),
                        "declared here",
                    )
                }
                None => finding.help("declare it in the schema, or stop reading it"),
            }
            .key(read.name.as_str());
        }
    }
}

fn near_miss<'t>(tool: &Tool<'t>, name: &str) -> Option<&'t str> {
    let declared = tool.definition.pointer("/inputSchema/properties").map_or(&[][..], Json::members);
    let names = declared.iter().map(|member| member.key.as_str());
    let unused = names.clone().filter(|own| tool.behaviour.unused.iter().any(|it| it.name == *own));
    let fold = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let overlaps = |own: &&str| fold(own).contains(&fold(name)) || fold(name).contains(&fold(own));
    closest(name, names).or_else(|| unused.into_iter().find(overlaps))
}
