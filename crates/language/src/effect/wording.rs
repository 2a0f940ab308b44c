//! What the main verb of a tool's name and first sentence suggests.

use super::phrase::{self, Phrase};
use super::verbs::Verb;
use super::{Action, Evidence, aside};
use crate::prose::{mentions, words};
use crate::vocabulary::effects::{ALSO_NOUNS, DISCLAIMERS, LEFT_CHANGED, SAVES, STORES};

/// How much of a description is read for a disclaimer, or for word of a file that is written.
const OPENING: usize = 240;

#[derive(Clone, Debug, Default)]
pub struct Wording {
    pub action: Action,
    /// The verb that it was judged by.
    pub evidence: Option<Evidence>,
    /// Whether that verb fits reading and writing alike, as "manage" and "run" do.
    pub vague: bool,
    /// Whether it is one such as "run", which a model at least takes for an act.
    pub runs: bool,
}

pub fn of(name: &str, description: &str) -> Wording {
    let wording = judge(name, description);
    // A verb such as "render" or "download" leaves it open where the result goes.
    let produces = wording.action == Action::Unclear && wording.evidence.is_some() && !wording.vague;
    let stores = |sentence: &&str| mentions(sentence, STORES) && !aside::is_conditional(sentence);
    if produces && let Some(sentence) = aside::sentences(opening(description)).find(stores) {
        let saving =
            words(sentence).find(|word| SAVES.has(word) || LEFT_CHANGED.has(word)).map(|word| Evidence {
                field: "description",
                range: Phrase::new(Verb::Writes, word, description, std::iter::empty()).range,
            });
        return Wording { action: Action::Writes, evidence: saving.or(wording.evidence), ..wording };
    }
    wording
}

pub fn opening(description: &str) -> &str {
    let text = description.trim_start();
    &text[..text.floor_char_boundary(OPENING)]
}

pub fn judge(name: &str, description: &str) -> Wording {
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
    // "Send a list to the archive" shows that the `list` in `archive_list` is the object.
    let is_object = |phrase: &Phrase| {
        let trails = phrase.range.start > 0 && phrase.range.end == name.len();
        let is_acted_on = |verb: &Phrase| {
            let mut object = words(&description[verb.range.end..]).take(3);
            verb.verb >= Verb::Writes
                && object.any(|word| word.eq_ignore_ascii_case(&name[phrase.range.clone()]))
        };
        phrase.verb == Verb::Reads && trails && described.as_ref().is_some_and(is_acted_on)
    };
    let named = named.filter(|phrase| !is_object(phrase));
    let (action, from_name) = weigh(named.as_ref(), described.as_ref(), description.trim().is_empty());
    let (field, phrase) = if from_name { ("name", named) } else { ("description", described) };
    let Some(phrase) = phrase else { return Wording::default() };
    let disclaimed = action >= Action::Writes && !phrase.firm && mentions(opening(description), DISCLAIMERS);
    Wording {
        action: if disclaimed { Action::Reads } else { action },
        vague: matches!(phrase.verb, Verb::Vague | Verb::Runs),
        runs: phrase.verb == Verb::Runs,
        evidence: Some(Evidence { field, range: phrase.range }),
    }
}

/// The action, and whether the name decides it.
pub fn weigh(named: Option<&Phrase>, described: Option<&Phrase>, undescribed: bool) -> (Action, bool) {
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
