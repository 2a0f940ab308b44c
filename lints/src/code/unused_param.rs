use toolvet_core::engine::Report;
use toolvet_core::text::code;
use toolvet_language::prose::mentions;

use super::Tool;
use crate::handler::ADMISSIONS;

pub fn check(tools: &[Tool<'_>], report: &mut Report<'_>) {
    for tool in tools {
        for argument in &tool.behaviour.unused {
            let is_admitted =
                mentions(tool.description_of(argument), ADMISSIONS) || argument.name.starts_with('_');
            // A constant, or a flag that must be set, has done its work once the SDK has checked it.
            let is_fixed = tool.keyword(argument, "const").is_some()
                || tool.keyword(argument, "enum").is_some_and(|values| values.items().len() == 1);
            if is_admitted || is_fixed {
                continue;
            }
            let message = format!(
                "the handler never uses {}, so a model that sets it is ignored without a word",
                code(&argument.name)
            );
            report
                .about(Some(tool.index), argument.schema.clone(), message)
                .help("use it in the handler or in what that calls, or remove it from the schema")
                .step(tool.behaviour.handler, "the handler");
        }
    }
}
