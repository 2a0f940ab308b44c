//! What each verb says about a tool.

use crate::prose::Words;
use crate::vocabulary::effects::VERBS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Reads,
    /// Makes a result from its input, which it may or may not store.
    Derives,
    /// Does whatever its object says: run a query, run a command.
    Runs,
    /// Says nothing: manage, handle.
    Vague,
    /// Changes at most what is being looked at: open a page, load a table.
    Visits,
    /// Writes where the name and the text agree on it. Alone, it is as likely a noun or a figure of
    /// speech: order, tag, start.
    Acts,
    /// Writes, unless what it makes is only its result: create a summary, add two numbers.
    Makes,
    Writes,
    Destroys,
}

/// Whether a list has this verb, in its plain form or with a third-person ending.
pub fn is_among(list: &Words, verb: &str) -> bool {
    list.has_noun(verb) || verb.strip_suffix("ies").is_some_and(|stem| list.has(&format!("{stem}y")))
}

/// The class of a verb in its plain form, or with a third-person ending.
pub fn classify(word: &str) -> Option<Verb> {
    plain(word).or_else(|| {
        let stem = word.strip_suffix('s')?;
        plain(stem)
            .or_else(|| plain(stem.strip_suffix('e')?))
            .or_else(|| plain(&format!("{}y", stem.strip_suffix("ie")?)))
    })
}

/// The class of a verb in `-ing`.
pub fn gerund(word: &str) -> Option<Verb> {
    let stem = word.strip_suffix("ing")?;
    let undoubled =
        || stem.get(..stem.len().checked_sub(1)?).filter(|rest| rest.bytes().last() == stem.bytes().last());
    plain(stem).or_else(|| plain(&format!("{stem}e"))).or_else(|| plain(undoubled()?))
}

impl Verb {
    pub fn changes(self) -> bool {
        matches!(self, Self::Makes | Self::Writes | Self::Destroys)
    }
}

pub fn plain(word: &str) -> Option<Verb> {
    if word.is_ascii() { VERBS.get(word) } else { VERBS.get(&word.to_lowercase()) }
}
