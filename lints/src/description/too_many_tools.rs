use toolvet_core::engine::{Context, Report};
use toolvet_core::{Check, Level, OptionValue, Pointer, Rule, RuleOption};

pub static RULE: Rule = Rule::new(
    "description",
    "too-many-tools",
    Level::Warning,
    include_str!("too_many_tools.md"),
    Check::Catalog(check),
)
.off_by_default()
.with_options(&[RuleOption {
    name: "max",
    default: OptionValue::Number(40.0),
    about: "The most tools that a server may list",
}]);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let tools = context.catalog.tools().filter(|(_, tool)| tool.is_for_model()).count();
    if let Some(max) = report.number_option("max").filter(|max| tools as f64 > *max) {
        report
            .at(Pointer::ROOT, format!("the server lists {tools} tools, more than {max}, which makes the right one harder for a model to pick"))
            .help("merge tools that differ in one argument, or let users turn groups of them off");
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::findings;

    #[test]
    fn the_limit_itself_is_allowed() {
        let count = |tools| findings(&RULE, json!({ "tools": vec![json!({ "name": "a" }); tools] })).len();
        assert_eq!((count(40), count(41)), (0, 1));
    }
}
