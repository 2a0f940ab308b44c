use toolvet_core::engine::{Context, Report};
use toolvet_core::schema::Keyword;
use toolvet_core::text::{Credential, could_be_secret, credentials, secret_default};
use toolvet_core::{Check, Definition, Level, Rule};

use super::strings::{self, Place};

pub static RULE: Rule = Rule::new(
    "text",
    "embedded-secret",
    Level::Error,
    include_str!("embedded_secret.md"),
    Check::Subject(check),
);

fn check(definition: &Definition<'_>, context: &Context<'_>, report: &mut Report<'_>) {
    let defaults = definition.schemas().flat_map(|schema| schema.nodes_with(Keyword::Default));
    let has_random_default = defaults.filter_map(|(_, default)| default.as_str()).any(could_be_secret);
    let is_suspect = |text: &str| has_random_default || !credentials(text).is_empty();
    strings::each(definition, context, report, is_suspect, |text, place, report| {
        let Some(found) = credentials(text).into_iter().next().or_else(|| default_of_a_secret(text, place))
        else {
            return;
        };
        let message = format!(
            "this looks like {}, and every client and model that lists the server gets it",
            found.kind
        );
        place
            .report(report, found.range, message)
            .help("revoke it, and read it from the environment when a call is made");
    });
}

fn default_of_a_secret(text: &str, place: &Place<'_>) -> Option<Credential> {
    let mut keys = place.keys();
    keys.next().filter(|key| *key == "default")?;
    secret_default(text, keys.next()?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{findings, tool_with};

    const BODY: &str = "q7Lm2ZxV9bTn4KwR8sYd1HfJ6cPg3UaE5oNi";

    #[test]
    fn the_message_does_not_repeat_the_secret() {
        let found = findings(&RULE, tool_with("auth", json!({ "examples": [format!("ghp_{BODY}")] })));
        assert_eq!(found[0].pointer.as_str(), "/inputSchema/properties/auth/examples/0");
        assert!(!found[0].message.contains(&BODY[..6]));
    }

    #[test]
    fn the_next_string_does_not_make_a_host_a_sample() {
        let address = format!("db://ann:{}@db.harbour.net", &BODY[..12]);
        assert_eq!(findings(&RULE, tool_with("db", json!({ "examples": [address, "test"] }))).len(), 1);
    }

    #[test]
    fn a_random_default_counts_only_under_a_secret_name() {
        let count = |name| findings(&RULE, tool_with(name, json!({ "default": BODY }))).len();
        assert_eq!((count("apiKey"), count("workspace_id")), (1, 0));
    }
}
