//! Whether a tool reads or writes, judged from its name and text alone.

mod aside;
mod phrase;
#[cfg(test)]
mod tests;
mod verbs;

use std::ops::Range;

use toolvet_core::Definition;
use toolvet_core::transcript::mute_placeholders;

use crate::DefinitionText;
use crate::prose::{Words, mentions, name_words, words};
use phrase::Phrase;
use verbs::{ALSO_NOUNS, Verb};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    #[default]
    Unclear,
    Reads,
    /// Changes something, as far as the text says without destroying anything.
    Writes,
    Destroys,
}

#[derive(Clone, Debug, Default)]
pub struct Effect {
    pub action: Action,
    /// The verb that it was judged by.
    pub evidence: Option<Evidence>,
    /// Whether that verb fits reading and writing alike, as "manage" and "run" do.
    pub vague: bool,
}

#[derive(Clone, Debug)]
pub struct Evidence {
    /// `name` or `description`.
    pub field: &'static str,
    pub range: Range<usize>,
}

const DISCLAIMERS: &str = "read-only|read only|readonly|no side effects|does not modify|doesn't modify|never modifies|\
    without modifying|does not change|does not write|does not execute|does not send|does not submit|does not create|\
    nothing is written|nothing is saved|no changes are made|unsigned|只读";

/// How much of a description is read for a disclaimer, or for word of a file that is written.
const OPENING: usize = 240;
const STORES: &str = "save to|saves to|saved to|save it|saves it|saved as|and save|and saves|writes it|written to|to disk|\
    local file|local path|to a file|downloaded file|saved file|download directory|downloads folder|output file|保存|本地文件";

pub fn infer(tool: &Definition<'_>) -> Effect {
    let description = &*mute_placeholders(tool.description.unwrap_or_default());
    let effect = judge(&mute_placeholders(tool.name), description);
    // A verb such as "render" or "download" leaves it open where the result goes.
    let stores = || {
        mentions(opening(description), STORES) && !mentions(opening(description), "optional|optionally|if")
    };
    let produces = effect.action == Action::Unclear && effect.evidence.is_some() && !effect.vague;
    if produces && stores() { Effect { action: Action::Writes, ..effect } } else { effect }
}

/// The worst that a tool's text admits to. It reads further than [`infer`], so it is for tools whose
/// hints make a promise, and for those that are about to be called.
pub fn admitted(tool: &Definition<'_>) -> Effect {
    let (effect, description) = (tool.effect(), mute_placeholders(tool.description.unwrap_or_default()));
    let aside = aside::in_description(&description).map(|phrase| Effect {
        action: if phrase.verb == Verb::Destroys { Action::Destroys } else { Action::Writes },
        evidence: Some(Evidence { field: "description", range: phrase.range }),
        vague: false,
    });
    aside.filter(|aside| aside.action > effect.action).unwrap_or_else(|| effect.clone())
}

fn opening(description: &str) -> &str {
    let text = description.trim_start();
    &text[..text.floor_char_boundary(OPENING)]
}

/// What an identifier such as the value `delete_all` says that it does.
pub fn of_name(name: &str) -> Action {
    phrase::in_name(name)
        .filter(|phrase| phrase.verb != Verb::Acts)
        .map_or(Action::Unclear, |phrase| weigh(Some(&phrase), None, true).0)
}

/// Whether any word of `text` says that something is read or changed.
pub fn is_mentioned(text: &str) -> bool {
    let tells = |verb: Verb| verb.changes() || matches!(verb, Verb::Reads | Verb::Derives);
    words(text).any(|word| verbs::classify(word).or_else(|| verbs::gerund(word)).is_some_and(tells))
        || mentions(text, DISCLAIMERS)
}

/// Whether we know the language well enough to say that a verb is missing.
pub fn is_english(text: &str) -> bool {
    static COMMON: Words = Words::new("the of and for with to from this by");
    let is_latin_text = !text.contains(|letter: char| letter.is_alphabetic() && !letter.is_ascii());
    is_latin_text && words(text).any(|word| COMMON.has(word) || verbs::classify(word).is_some())
}

pub(crate) fn starts_with_verb(name: &str) -> bool {
    name_words(name).next().and_then(verbs::plain).is_some()
}

fn judge(name: &str, description: &str) -> Effect {
    let described = phrase::in_description(description);
    // "Latest block number" shows that the `block` in the name is a noun.
    let is_noun = |verb: &str| {
        ALSO_NOUNS.has(verb)
            && words(opening(description)).take(4).any(|word| word.eq_ignore_ascii_case(verb))
    };
    let has_verb = described.as_ref().is_some_and(|phrase| phrase.verb != Verb::Visits);
    let named = phrase::in_name(name)
        .filter(|phrase| phrase.firm || has_verb || !is_noun(&name[phrase.range.clone()]));
    // Any tool returns something, so that word does not speak against its name.
    let only_returns = |phrase: &Phrase| mentions(&description[phrase.range.clone()], "return|returns");
    let leads_with_change = named.as_ref().is_some_and(|phrase| {
        phrase.verb >= Verb::Writes && phrase.range.start == 0 && phrase.range.end < name.len()
    });
    let described = described.filter(|phrase| !(leads_with_change && only_returns(phrase)));
    let (action, from_name) = weigh(named.as_ref(), described.as_ref(), description.trim().is_empty());
    let (field, phrase) = if from_name { ("name", named) } else { ("description", described) };
    let Some(phrase) = phrase else { return Effect::default() };
    let disclaimed = action >= Action::Writes && !phrase.firm && mentions(opening(description), DISCLAIMERS);
    Effect {
        action: if disclaimed { Action::Reads } else { action },
        vague: matches!(phrase.verb, Verb::Vague | Verb::Runs),
        evidence: Some(Evidence { field, range: phrase.range }),
    }
}

/// The action, and whether the name decides it.
fn weigh(named: Option<&Phrase>, described: Option<&Phrase>, undescribed: bool) -> (Action, bool) {
    use Verb::{Acts, Derives, Destroys, Makes, Reads, Visits};
    let changes = |phrase: Option<&Phrase>| phrase.is_some_and(|phrase| phrase.verb.changes());
    let loosely = |phrase: Option<&Phrase>| changes(phrase) && phrase.is_some_and(|phrase| !phrase.firm);
    let leads_name = named.is_some_and(|phrase| phrase.range.start == 0);
    match (named.map(|phrase| phrase.verb), described.map(|phrase| phrase.verb)) {
        (Some(Destroys), _) if !loosely(named) => (Action::Destroys, true),
        (Some(Reads), _) if loosely(described) => (Action::Reads, true),
        (_, Some(Reads)) if loosely(named) => (Action::Reads, false),
        (Some(Derives), Some(Makes)) => (Action::Unclear, true),
        (_, Some(Derives)) if loosely(named) => (Action::Unclear, false),
        (_, Some(Destroys)) => (Action::Destroys, false),
        (Some(Destroys), _) => (Action::Destroys, true),
        _ if changes(named) => (Action::Writes, true),
        _ if changes(described) => (Action::Writes, false),
        (Some(Reads), _) => (Action::Reads, true),
        (_, Some(Reads)) => (Action::Reads, false),
        (Some(Acts), None) if leads_name && undescribed => (Action::Writes, true),
        (Some(Derives | Visits), Some(Acts)) => (Action::Unclear, true),
        (Some(Acts), Some(Acts)) => (Action::Writes, false),
        (_, Some(Acts)) if described.is_some_and(|phrase| phrase.firm) => (Action::Writes, false),
        (_, described) => (Action::Unclear, described.is_none()),
    }
}
