//! What the stores that list MCP servers ask of one. All of it was read, and none of it tried.

mod licence;
mod store_rejects;
mod tools;

pub use licence::declared_licences;
use toolvet_core::engine::{RuleSettings, Settings};
use toolvet_core::{Finding, OptionValue};

pub(crate) static RULES: &[&toolvet_core::Rule] = &[&store_rejects::RULE];

pub const FAMILY: &str = "store";
/// Holds the chosen stores in the rule's settings.
const CHOSEN: &str = "stores";

pub struct Store {
    pub id: &'static str,
    /// As it reads in a sentence.
    pub name: &'static str,
    /// What it asks for that no code shows.
    pub for_the_author: &'static str,
    /// The general rules whose findings it refuses too.
    rules: &'static [&'static str],
    source: &'static str,
}

pub static STORES: [Store; 3] = [
    Store {
        id: "anthropic",
        name: "Anthropic's connector directory",
        for_the_author: "a privacy policy, public documentation, a populated test account, the right to use the API \
                         behind it, and no money transfers or generated media",
        rules: &["hidden-text", "steering-text", "wrong-effect-hint", "read-only-writes"],
        source: "https://claude.com/docs/connectors/building/review-criteria",
    },
    Store {
        id: "openai",
        name: "OpenAI's plugin directory",
        for_the_author: "a public server, a verified publisher, a privacy policy, a demo account without MFA, five \
                         positive and three negative test cases, and a display name and subtitle of 30 characters each",
        rules: &[],
        source: "https://developers.openai.com/plugins/plugin-guidelines",
    },
    Store {
        id: "docker",
        name: "Docker's MCP catalog",
        for_the_author: "a Dockerfile, a pinned commit, a name in `[a-z0-9-]`, a title without \"MCP\" or \"Server\", and \
                         tools that list with no configuration, or else a tools.json that describes every argument",
        rules: &[],
        source: "https://github.com/docker/mcp-registry/blob/main/CONTRIBUTING.md",
    },
];

/// One published reason for a refusal.
struct Reason {
    /// Its findings have this key.
    key: &'static str,
    stores: &'static [&'static str],
    /// Known only from another party's copy or quotation.
    is_second_hand: bool,
    help: &'static str,
}

impl Store {
    pub fn refuses(&self, finding: &Finding) -> bool {
        let is_ours =
            |reason: &Reason| finding.key.as_deref() == Some(reason.key) && reason.stores.contains(&self.id);
        let mut reasons = tools::CHECKS.iter().map(|(reason, _)| reason).chain([&licence::REASON]);
        self.rules.contains(&finding.rule.id) || (finding.rule.family == FAMILY && reasons.any(is_ours))
    }
}

pub fn choose(settings: &mut RuleSettings, stores: Vec<String>) {
    settings.options.insert(CHOSEN, OptionValue::List(stores));
}

pub fn chosen(settings: &Settings) -> Vec<&'static Store> {
    match settings.rule(store_rejects::RULE.id).and_then(|rule| rule.option(CHOSEN)) {
        Some(OptionValue::List(ids)) => {
            STORES.iter().filter(|store| ids.iter().any(|id| id == store.id)).collect()
        }
        _ => Vec::new(),
    }
}
