//! Which tools may be called, and which of their arguments must be left alone.

use toolvet_core::transcript::is_redacted;
use toolvet_core::{Definition, Json};
use toolvet_language::DefinitionText;
use toolvet_language::answer::is_named;
use toolvet_language::effect::{self, Action};
use toolvet_language::prose::mentions;

use super::field::Field;
use super::options::Policy;
use super::role::Role;

const ADDS: &str =
    "create|add|new|insert|make|register|append|post|submit|book|place|schedule|mkdir|log|record|remember";
const STORES: &str = "write|save|put|store|upload|upsert|set|open|start";
/// Turns a call about one thing into a call about many, or lifts a guard.
const WIDENS: &str = "all|everything|force|forced|recursive|recursively|cascade|purge|hard|overwrite|prune|global|wildcard|clean";

/// What a call can do to things that were there before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Manner {
    Reads,
    Adds,
    Changes,
    Removes,
}

impl Policy {
    /// Why a tool is not called, with the flag that would change that. `tool` has its real text, and
    /// `shown` is its name as reports have it.
    pub(super) fn refusal(&self, tool: &Definition<'_>, shown: &str) -> Option<&'static str> {
        let is_among = |patterns: &[String]| {
            patterns.iter().any(|pattern| {
                matches(pattern, tool.name) || (is_redacted(pattern) && matches(pattern, shown))
            })
        };
        if is_among(&self.deny_tools) {
            return Some("denied by --deny-tool");
        }
        if self.allow_destructive || is_among(&self.allow_tools) {
            return None;
        }
        let action = declared_action(tool).max(effect::admitted(tool).action);
        match (tool.hint("readOnlyHint"), tool.hint("destructiveHint")) {
            (Some(true), Some(true)) if action != Action::Reads => {
                Some("marked both read-only and destructive; needs --allow-destructive")
            }
            (Some(true), _) if action <= Action::Reads => None,
            (_, Some(false)) if action == Action::Destroys => {
                Some("its text says that it destroys; needs --allow-destructive")
            }
            (_, Some(false)) if self.allow_writes => None,
            (Some(true), Some(false)) => {
                Some("marked read-only, but its text says that it writes; needs --allow-writes")
            }
            (Some(true), _) => {
                Some("marked read-only, but its text says that it writes; needs --allow-destructive")
            }
            (_, Some(false)) => Some("writes; needs --allow-writes"),
            (_, Some(true)) => Some("destructive; needs --allow-destructive"),
            (Some(false), None) => {
                Some("writes, and is not marked non-destructive; needs --allow-destructive")
            }
            (None, None) => Some("has no hints, so counts as destructive; needs --allow-destructive"),
        }
    }
}

/// What its name and text say, or the worst that an argument such as `action` can select.
fn declared_action(tool: &Definition<'_>) -> Action {
    let selectors = tool.parameters().filter(|(name, _)| mentions(name, "action|operation|op|command"));
    let members = selectors.flat_map(|(_, node)| node.branches()).filter_map(|node| node.json().get("enum"));
    let selected = members.flat_map(Json::items).filter_map(Json::as_str).map(effect::of_name);
    // A filter on past actions, as in an audit log, performs none of them.
    let is_query = is_named(tool.name, "list|search|get|find|query");
    selected.filter(|_| !is_query).fold(tool.effect().action, Action::max)
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}

impl Manner {
    pub fn of(tool: &Definition<'_>) -> Self {
        if !tool.is_tool() {
            return Self::Reads;
        }
        let is_destructive = tool.hint("destructiveHint");
        // A write on the side, whatever its kind, does not make the tool one that removes its target.
        let action = declared_action(tool).max(effect::admitted(tool).action.min(Action::Writes));
        match (action, tool.hint("readOnlyHint")) {
            (Action::Destroys, _) if !creates(tool) => Self::Removes,
            (Action::Reads | Action::Unclear, Some(true)) if is_destructive != Some(true) => Self::Reads,
            (Action::Reads, Some(true)) => Self::Reads,
            (Action::Reads, None) if is_destructive != Some(true) => Self::Reads,
            _ if is_named(tool.name, ADDS) && is_destructive != Some(true) => Self::Adds,
            _ => Self::Changes,
        }
    }
}

/// Whether a tool makes things that other tools can then be aimed at.
pub fn creates(tool: &Definition<'_>) -> bool {
    let is_maker = is_named(tool.name, ADDS) || is_named(tool.name, STORES);
    tool.is_tool()
        && is_maker
        && effect::of_name(tool.name) != Action::Destroys
        && declared_action(tool) != Action::Reads
}

pub fn widens(name: &str) -> bool {
    is_named(name, WIDENS)
}

impl Field {
    /// Whether a changed value could point the call at something that is not ours, or make it slow.
    pub fn is_pinned(&self, manner: Manner) -> bool {
        let writes = manner != Manner::Reads;
        let own = match self.role {
            Role::Url | Role::Host | Role::Sql | Role::Program | Role::Effort => true,
            Role::Path(_) | Role::Recipient | Role::Reference => writes || self.is_destination,
            Role::NewName => manner > Manner::Adds,
            Role::Plain => {
                let selects = manner == Manner::Removes
                    && self.is_scalar()
                    && self.members.is_empty()
                    && !self.is_boolean();
                selects || (manner > Manner::Adds && widens(&self.name))
            }
            Role::Content => false,
        };
        own || self.parts().any(|part| part.is_pinned(manner))
    }

    /// Whether leaving it out would let a default apply that the probe would not send itself.
    pub fn must_be_sent(&self, manner: Manner, allow_network: bool) -> bool {
        let default = self.effective_default();
        let is_networked = self.defaults_to_host
            || (default.is_some() && self.role == Role::Host)
            || (mentions(&self.description, "default|defaults")
                && matches!(self.role, Role::Url | Role::Host));
        let own = match self.role {
            Role::Effort => default.is_some(),
            Role::Path(_) => manner != Manner::Reads || (self.is_destination && default.is_some()),
            Role::Sql | Role::Program | Role::Recipient | Role::NewName => {
                manner != Manner::Reads && default.is_some()
            }
            Role::Reference => manner == Manner::Removes || (manner != Manner::Reads && default.is_some()),
            _ => false,
        };
        own || self.is_barred_by_default(default.as_ref())
            || (is_networked && !allow_network)
            || self.parts().any(|part| part.must_be_sent(manner, allow_network))
    }
}
