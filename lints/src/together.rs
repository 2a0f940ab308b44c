//! Judges the tools of several servers as the one list that their client shows a model.

use toolvet_core::engine::Settings;
use toolvet_core::text::{code, list};
use toolvet_core::{Catalog, Check, Finding, Origin};

/// Sees the joined list in place of each server's own.
const PAIRWISE: &str = "indistinguishable-tools";
/// What these say of the whole list is added to what they say of each server.
const LIMITS: [&str; 3] = ["client-rejects", "too-many-tools", "context-budget"];

/// Leaves out of `settings` what [`check_together`] does for each server too.
pub fn leave_to_together(settings: &mut Settings) {
    settings.rules.retain(|settings| settings.rule.id != PAIRWISE);
}

/// Each finding comes with the position of the catalog that it is in.
pub fn check_together(catalogs: &[&Catalog], settings: &Settings) -> Vec<(usize, Finding)> {
    // As from source, so that a finding that rests on an unknown value is dropped.
    let mut joined = Catalog::new("", Origin::Source);
    let mut places = Vec::new();
    for (position, catalog) in catalogs.iter().enumerate() {
        for (index, tool) in catalog.tools().filter(|(_, tool)| tool.is_for_model()) {
            joined.subjects.push(tool.clone());
            places.push((position, index));
        }
    }
    let servers: Vec<&str> = places.iter().map(|(position, _)| catalogs[*position].name.as_str()).collect();
    let sizes = || places.chunk_by(|a, b| a.0 == b.0);
    let Some(largest) = sizes().max_by_key(|tools| tools.len()).map(|tools| tools[0].0) else {
        return Vec::new();
    };

    let mut across = settings.clone();
    across.rules.retain(|settings| settings.rule.id == PAIRWISE || LIMITS.contains(&settings.rule.id));
    let mut findings = crate::check(&joined, None, &across);
    let is_shared = sizes().count() > 1;
    findings.retain(|finding| finding.rule.id == PAIRWISE || (is_shared && finding.subject.is_none()));
    for settings in &settings.rules {
        let Check::Together(check) = settings.rule.check else { continue };
        let graded = |finding: Finding| Finding { level: settings.level_for(finding.level), ..finding };
        findings.extend(check(&joined, &servers).into_iter().map(graded));
    }

    let place = |mut finding: Finding| {
        let Some(own) = finding.subject else {
            finding.message =
                format!("with {} servers together, {}", sizes().count(), as_total(&finding.message));
            finding.key(format!("together:{}", finding.key.as_deref().unwrap_or_default()));
            return (largest, finding);
        };
        let others = finding.related.iter().filter_map(|related| Some(servers[related.subject?]));
        let mut involved: Vec<&str> = std::iter::once(servers[own]).chain(others).collect();
        involved.dedup();
        if involved.len() > 1 {
            finding.message += &format!(" (in {})", list(involved.into_iter().map(code), "and"));
        }
        finding
            .related
            .retain(|related| related.subject.is_some_and(|other| places[other].0 == places[own].0));
        for related in &mut finding.related {
            related.subject = related.subject.map(|other| places[other].1);
        }
        finding.subject = Some(places[own].1);
        (places[own].0, finding)
    };
    findings.into_iter().map(place).collect()
}

fn as_total(message: &str) -> String {
    message.replacen("the server ", "the client ", 1)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use toolvet_core::engine::RuleSettings;

    use super::*;
    use crate::testing::catalog;

    fn messages(servers: [Vec<Value>; 2]) -> Vec<(usize, Option<usize>, String)> {
        let [first, second] = servers.map(|tools| catalog(json!({ "tools": tools })));
        let second = Catalog { name: "other".into(), ..second };
        let rules = crate::rules().filter(|rule| rule.on_by_default).map(RuleSettings::new).collect();
        let found = check_together(&[&first, &second], &Settings { rules, targets: None });
        found.into_iter().map(|(server, finding)| (server, finding.subject, finding.message)).collect()
    }

    fn tool(name: &str, description: &str) -> Value {
        json!({ "name": name, "description": description })
    }

    #[test]
    fn a_finding_lands_on_the_tool_in_its_own_server() {
        let found = messages([
            vec![tool("row", "Rows."), tool("moor", "Moors a boat.")],
            vec![tool("free", "Moors a boat."), tool("row", "Pulls the oars.")],
        ]);
        let [(0, Some(1), twins), (1, Some(1), collision)] = &found[..] else { panic!("{found:?}") };
        assert!(twins.ends_with("(in `test` and `other`)") && collision.contains("named `row`"), "{found:?}");
    }

    #[test]
    fn limits_count_what_the_model_is_shown_of_all_servers() {
        let tools =
            |range: std::ops::Range<usize>| range.map(|n| tool(&format!("t{n}"), "")).collect::<Vec<_>>();
        let mut second = tools(60..129);
        let found = messages([tools(0..60), second.clone()]);
        let [(1, None, message)] = &found[..] else { panic!("{found:?}") };
        assert!(message.starts_with("with 2 servers together, the client has 129 tools"), "{message}");
        second[0]["_meta"] = json!({ "ui": { "visibility": ["app"] } });
        assert_eq!(messages([tools(0..60), second]), []);
    }
}
