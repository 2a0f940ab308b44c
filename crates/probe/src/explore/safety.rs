//! Which tools may be called, and which of their arguments must be left alone.

use toolvet_core::Definition;
use toolvet_core::transcript::is_redacted;
use toolvet_language::DefinitionText;
use toolvet_language::answer::is_named;
use toolvet_language::effect::{self, Action};
use toolvet_language::prose::mentions;
use toolvet_language::vocabulary::arguments::{ADDS, STORES, WIDENS};

use super::field::Field;
use super::options::Policy;
use super::role::Role;

/// The one refusal that a rehearsal can lift.
pub const UNSETTLED: &str =
    "marked read-only, but its words do not show that it only reads; needs --allow-tool or --allow-writes";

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
        let action = tool.effect().action;
        let is_allowed = self.allow_writes && tool.hint("destructiveHint") == Some(false);
        if tool.hint("readOnlyHint") == Some(true)
            && !is_allowed
            && self.writers.iter().any(|it| it == tool.name)
        {
            return Some("marked read-only, but its code writes; needs --allow-tool or --allow-destructive");
        }
        let is_harmless = |destructive: Option<bool>| match action {
            Action::Unclear => destructive != Some(true),
            _ => destructive == Some(false) && action == Action::Writes,
        };
        Some(match (tool.hint("readOnlyHint"), tool.hint("destructiveHint")) {
            (Some(true), _) if action == Action::Reads => return None,
            (Some(true), destructive) if is_harmless(destructive) && self.allow_writes => return None,
            (Some(true), Some(true)) => {
                "marked both read-only and destructive; needs --allow-tool or --allow-destructive"
            }
            (Some(true), _) if action == Action::Unclear => UNSETTLED,
            (Some(true), destructive) if is_harmless(destructive) => {
                "marked read-only, but its text says that it writes; needs --allow-tool or --allow-writes"
            }
            (Some(true), _) => {
                "marked read-only, but its text says that it writes; needs --allow-tool or --allow-destructive"
            }
            (_, Some(false)) if action == Action::Destroys => {
                "its text says that it destroys; needs --allow-tool or --allow-destructive"
            }
            (_, Some(false)) if self.allow_writes => return None,
            (_, Some(false)) => "writes; needs --allow-writes",
            (_, Some(true)) => "destructive; needs --allow-destructive",
            (Some(false), None) => "writes, and is not marked non-destructive; needs --allow-destructive",
            (None, None) => "has no hints, so counts as destructive; needs --allow-destructive",
        })
    }

    /// Whether a tool that is allowed would not be, if it turned out to write.
    pub(super) fn goes_by_hint(&self, tool: &Definition<'_>) -> bool {
        let may_write = self.allow_destructive
            || (self.allow_writes
                && (tool.hint("destructiveHint") == Some(false) || tool.effect().action == Action::Unclear))
            || self.allow_tools.iter().any(|pattern| matches(pattern, tool.name));
        tool.is_tool() && tool.hint("readOnlyHint") == Some(true) && !may_write
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(name)
}

impl Manner {
    pub fn of(tool: &Definition<'_>) -> Self {
        if !tool.is_tool() {
            return Self::Reads;
        }
        let is_destructive = tool.hint("destructiveHint");
        // A write on the side, whatever its kind, does not make the tool one that removes its target.
        let action = tool.effect().purpose.max(tool.effect().action.min(Action::Writes));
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
        && tool.effect().purpose != Action::Reads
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
