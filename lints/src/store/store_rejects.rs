use toolvet_core::engine::{Context, Report};
use toolvet_core::text::list;
use toolvet_core::{Check, Definition, Level, Pointer, Rule};

use super::{FAMILY, Reason, Store, licence, tools};

pub static RULE: Rule =
    Rule::new(FAMILY, "store-rejects", Level::Error, include_str!("store_rejects.md"), Check::Catalog(check));

/// Where a reason holds, and the start of the message.
pub(super) type Fault = (Pointer, String);

fn check(context: &Context<'_>, report: &mut Report<'_>) {
    let chosen = super::chosen(context.settings);
    if chosen.is_empty() {
        return;
    }
    if let Some(fault) = licence::fault(context.catalog) {
        refuse(&licence::REASON, fault, None, &chosen, report);
    }
    for (index, tool) in context.catalog.tools() {
        let tool = Definition::new(tool);
        for (reason, find) in &tools::CHECKS {
            find(&tool).into_iter().for_each(|fault| refuse(reason, fault, Some(index), &chosen, report));
        }
    }
}

fn refuse(
    reason: &Reason,
    (pointer, fact): Fault,
    subject: Option<usize>,
    chosen: &[&Store],
    report: &mut Report<'_>,
) {
    let stores = || chosen.iter().filter(|store| reason.stores.contains(&store.id));
    if stores().next().is_none() {
        return;
    }
    let names = list(stores().map(|store| store.name), "and");
    let (level, caveat) = if reason.is_second_hand {
        (Level::Warning, ", by a second-hand account")
    } else {
        (Level::Error, "")
    };
    report
        .about(subject, pointer, format!("{fact}, which is a ground for refusal in {names}{caveat}"))
        .level(level)
        .key(reason.key)
        .help(format!("{}; see {}", reason.help, list(stores().map(|store| store.source), "and")));
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use toolvet_core::engine::{RuleSettings, Settings};

    use super::*;
    use crate::testing::catalog;

    /// The keys of the findings on a tool that is fit for every store, but for these members.
    fn reasons(store: &str, members: Value) -> Vec<String> {
        let hints = json!({"readOnlyHint": true, "destructiveHint": false, "openWorldHint": false});
        let mut tool =
            json!({"name": "call", "title": "Call", "description": "Calls the API.", "annotations": hints});
        tool.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        let mut rule = RuleSettings::new(&RULE);
        super::super::choose(&mut rule, vec![store.into()]);
        let found = crate::check(&catalog(tool), None, &Settings { rules: vec![rule], targets: None });
        found
            .iter()
            .map(|found| format!("{} {}", found.level.as_str(), found.key.as_deref().unwrap()))
            .collect()
    }

    fn taking(properties: Value) -> Value {
        json!({"inputSchema": {"type": "object", "properties": properties}})
    }

    #[test]
    fn each_store_has_its_own_hints() {
        let creates = json!({"annotations": {"readOnlyHint": false, "destructiveHint": false}});
        assert!(reasons("anthropic", creates.clone()).is_empty());
        assert_eq!(reasons("openai", creates), ["warning explicit-hints"]);
        assert_eq!(
            reasons("anthropic", json!({"title": "", "annotations": {}})),
            ["error title", "error effect"]
        );
    }

    #[test]
    fn a_generic_request_must_split_its_methods_and_name_its_api() {
        let mut generic = taking(json!({"method": {"enum": ["get", "delete"]}, "path": {"type": "string"}}));
        assert_eq!(reasons("anthropic", generic.clone()), ["error mixed-methods", "error unnamed-api"]);
        assert_eq!(reasons("openai", generic.clone()), ["warning executor"]);
        generic["description"] = json!("Calls the Harbour Web API.");
        generic["inputSchema"]["properties"]["method"]["enum"] = json!(["GET", "HEAD"]);
        assert!(reasons("anthropic", generic).is_empty());
        assert!(reasons("anthropic", taking(json!({"path": {"type": "string"}}))).is_empty());
    }

    #[test]
    fn an_input_is_judged_by_its_whole_name() {
        let asks = |name: &str| reasons("openai", taking(json!({name: {"type": "string"}})));
        assert_eq!(asks("chatHistory"), ["warning conversation"]);
        assert_eq!(asks("db_password"), ["warning sensitive-input"]);
        assert!(
            ["page_token", "password_policy", "conversation_id"].iter().all(|name| asks(name).is_empty())
        );
    }
}
