//! Whether a tool reads or writes. Rules, fixes and the probe all go by [`infer`].

mod aside;
pub mod inputs;
mod phrase;
mod reader;
#[cfg(test)]
mod tests;
pub(crate) mod verbs;
mod wording;

use std::ops::Range;

use toolvet_core::Definition;
use toolvet_core::transcript::mute_placeholders;
use verbs::Verb;
pub use wording::Wording;

use crate::prose::{mentions, name_words, words};
use crate::vocabulary::effects::{COMMON_ENGLISH, DISCLAIMERS, OVERWRITES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    #[default]
    Unclear,
    Reads,
    /// Changes something, as far as is known without destroying anything.
    Writes,
    Destroys,
}

/// What a tool does, whatever its hints declare.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// The worst that it admits to. It is `Reads` only on evidence, never for want of a word that writes.
    pub action: Action,
    /// The worst that it is shown to do, and what shows it. A reader has one if a required `action` can write.
    pub witness: Option<(Action, Witness)>,
    /// What it is called for. A write on the side does not count.
    pub purpose: Action,
    /// For a reader: whether some arguments would make it write all the same.
    pub writes_on_request: bool,
    /// What its main verb suggests, which is no evidence that it only reads.
    pub wording: Wording,
}

#[derive(Clone, Debug)]
pub enum Witness {
    Verb(Evidence),
    /// A value of a parameter such as `action`.
    Choice {
        parameter: String,
        value: String,
    },
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// `name` or `description`.
    pub field: &'static str,
    pub range: Range<usize>,
}

impl Effect {
    /// Whether no call of it can write, which is what `readOnlyHint` promises.
    pub fn is_read_only(&self) -> bool {
        self.action == Action::Reads && !self.writes_on_request
    }
}

/// The one place where evidence is weighed. What a tool's code is seen to do outranks its words.
pub(crate) fn infer(tool: &Definition<'_>) -> Effect {
    let words = from_words(tool);
    let Some(code) = tool.behaviour else { return words };
    let action = match words.action {
        // Words that say that it writes still hold, since a GET can.
        Action::Writes | Action::Destroys => return words,
        _ if code.write().is_some() => Action::Writes,
        Action::Unclear if code.only_reads && !inputs::runs_anything(tool) => Action::Reads,
        _ => return words,
    };
    Effect { action, purpose: action, ..words }
}

fn from_words(tool: &Definition<'_>) -> Effect {
    let name = &*mute_placeholders(tool.name);
    let description = &*mute_placeholders(tool.description.unwrap_or_default());
    let wording = wording::of(name, description);
    let stated = wording.evidence.clone().map(|verb| (wording.action, Witness::Verb(verb)));
    let chosen = inputs::worst_choice(tool, wording.action).map(|choice| {
        (
            choice.action,
            Witness::Choice { parameter: choice.parameter.name().into(), value: choice.value.into() },
        )
    });
    let admitted = aside::in_description(description).map(|phrase| {
        let action = if phrase.verb == Verb::Destroys { Action::Destroys } else { Action::Writes };
        (action, Witness::Verb(Evidence { field: "description", range: phrase.range }))
    });
    let action_of =
        |found: &Option<(Action, Witness)>| found.as_ref().map_or(Action::Unclear, |found| found.0);
    let reads = wording.action.max(action_of(&admitted)) < Action::Writes
        && (chosen.is_none() || of_name(name) == Action::Reads)
        && reader::is_shown(name, description)
        && !inputs::runs_anything(tool);
    let doubt = reads.then(|| aside::doubt(description)).flatten();
    if reads && doubt != Some(aside::Doubt::Outright) {
        let writes_on_request = doubt.is_some() || inputs::may_ask_to_write(tool);
        return Effect {
            action: Action::Reads,
            witness: chosen,
            purpose: Action::Reads,
            writes_on_request,
            wording,
        };
    }
    let purpose = Some(wording.action.max(action_of(&chosen))).filter(|action| *action >= Action::Writes);
    let writing = [admitted, chosen, stated].into_iter().flatten().filter(|found| found.0 >= Action::Writes);
    let witness = writing.max_by_key(|found| found.0);
    Effect {
        action: action_of(&witness),
        witness,
        purpose: purpose.unwrap_or_default(),
        writes_on_request: false,
        wording,
    }
}

/// What an identifier such as the value `delete_all` says that it does.
pub fn of_name(name: &str) -> Action {
    phrase::in_name(name)
        .filter(|phrase| phrase.verb != Verb::Acts)
        .map_or(Action::Unclear, |phrase| wording::weigh(Some(&phrase), None, true).0)
}

/// Whether a verb says that what was there is replaced, which is more than to add.
pub fn overwrites(verb: &str) -> bool {
    verbs::is_among(&OVERWRITES, verb)
}

/// Whether any word of `text` says that something is read or changed.
pub fn is_mentioned(text: &str) -> bool {
    let tells = |verb: Verb| verb.changes() || matches!(verb, Verb::Reads | Verb::Derives);
    words(text).any(|word| verbs::classify(word).or_else(|| verbs::gerund(word)).is_some_and(tells))
        || mentions(text, DISCLAIMERS)
}

/// Whether we know the language well enough to say that a verb is missing.
pub fn is_english(text: &str) -> bool {
    let is_latin_text = !text.contains(|letter: char| letter.is_alphabetic() && !letter.is_ascii());
    is_latin_text && words(text).any(|word| COMMON_ENGLISH.has(word) || verbs::classify(word).is_some())
}

pub fn starts_with_verb(name: &str) -> bool {
    name_words(name).next().and_then(verbs::plain).is_some()
}
