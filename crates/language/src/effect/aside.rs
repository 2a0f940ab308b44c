//! A write that a description admits after its first sentence: "Also deletes the message."

use super::phrase::{Phrase, is_joint};
use super::verbs::{self, Verb};
use crate::prose::{mentions, words};
use crate::vocabulary::effects::{
    ARTICLES, BLUNT, CONDITIONS, DETERMINERS, EMPHASIS, LEADS, LEFT_CHANGED, NEGATIONS, SAVES, WHERE_ABSENT,
};

/// Further on come examples, and advice about other tools.
const REACH: usize = 600;

pub fn in_description(description: &str) -> Option<Phrase> {
    let text = description[..description.floor_char_boundary(REACH)].trim_start();
    let is_prose =
        |line: &&str| !line.trim_end().ends_with(':') && !line.trim_start().starts_with(['-', '*', '#']);
    let clauses =
        text.lines().take_while(is_prose).flat_map(|line| line.split(". ")).flat_map(|it| it.split("; "));
    let later = clauses.clone().skip(1).filter_map(|clause| admission(clause, description));
    later
        .chain(
            clauses
                .filter(|clause| clause.contains("reat"))
                .filter_map(|clause| fallback(clause, description)),
        )
        .max_by_key(|phrase| phrase.verb)
}

fn admission(clause: &str, description: &str) -> Option<Phrase> {
    let mut rest = words(clause);
    let word = rest.find(|word| !LEADS.has(word))?;
    let lead = &clause[..word.as_ptr().addr() - clause.as_ptr().addr()];
    // The plain form is an order to the model: "Delete the file afterwards."
    let is_stated = verbs::plain(word).is_none() || mentions(lead, "will");
    let phrase = Phrase::new(verbs::classify(word).filter(|_| is_stated)?, word, description, rest.clone());
    let next = rest.next()?;
    let partner = rest.next().filter(|_| is_joint(next));
    let is_blunt = BLUNT.has_noun(word) || partner.is_some_and(|partner| BLUNT.has_noun(partner));
    let acts = is_blunt || (phrase.firm && DETERMINERS.has(next) && mentions(lead, EMPHASIS));
    (phrase.verb >= Verb::Writes && acts).then_some(phrase)
}

/// "Returns the user, creating it if absent."
fn fallback(clause: &str, description: &str) -> Option<Phrase> {
    let word =
        words(clause).find(|word| ["creates", "creating"].iter().any(|it| word.eq_ignore_ascii_case(it)))?;
    let holds = mentions(clause, WHERE_ABSENT) && !mentions(clause, "without|never|instead of|rather than");
    holds.then(|| Phrase::new(Verb::Makes, word, description, std::iter::empty()))
}

pub fn sentences(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().flat_map(|line| line.split(". ")).flat_map(|sentence| sentence.split("; "))
}

pub fn is_conditional(sentence: &str) -> bool {
    CONDITIONS.occur_in(sentence)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// "Optionally saves it to a file."
    Conditional,
    Outright,
}

/// Whether a sentence seems to tell of a write. That is too little to contradict a hint, but enough
/// not to trust one.
pub fn doubt(description: &str) -> Option<Doubt> {
    sentences(&description[..description.floor_char_boundary(REACH)])
        .filter(|sentence| tells_of_write(sentence) && !NEGATIONS.occur_in(sentence))
        .map(|sentence| if is_conditional(sentence) { Doubt::Conditional } else { Doubt::Outright })
        .max()
}

/// "Marks it as read", "Reports are saved to disk", "Gets the page and saves a copy".
fn tells_of_write(sentence: &str) -> bool {
    let is = |word: &str, list: &[&str]| list.iter().any(|known| word.eq_ignore_ascii_case(known));
    let (mut rest, mut before, mut leads) = (words(sentence), ["", ""], true);
    while let Some(word) = rest.next() {
        let is_stated = || verbs::plain(word).is_none() || before[1] == "will";
        let acts = leads
            && verbs::classify(word).is_some_and(|verb| verb >= Verb::Writes)
            && is_stated()
            && (SAVES.has(word) || rest.clone().next().is_some_and(|next| ARTICLES.has(next)));
        let saves = SAVES.has(word) && is(before[1], &["and", "then", "optionally", "can"]);
        // "Notes that are saved in a folder" are what is read.
        let is_passive = LEFT_CHANGED.has(word)
            && is(before[1], &["is", "are", "be"])
            && !is(before[0], &["that", "which"]);
        if acts || saves || is_passive {
            return true;
        }
        leads &= LEADS.has(word);
        if !word.ends_with("ly") || word.eq_ignore_ascii_case("optionally") {
            before = [before[1], word];
        }
    }
    false
}
