//! Evidence that a tool only reads: a leading verb that is known to, and nothing against it.
//! A verb that no list has may do anything.

use super::phrase::{self, Phrase, first_sentence, is_joint};
use super::verbs::{self, Verb};
use super::wording;
use crate::prose::{mentions, name_words, words};
use crate::vocabulary::effects::{
    ALSO_NOUNS, ARTICLES, DISCLAIMERS, FUNCTION_WORDS, NEVER_NOUNS, OTHER_SENSES, PLAIN_VERBS, PREPOSITIONS,
    RECEIPTS, SUMMANDS, TWO_FACED, USUAL_READERS,
};

pub fn is_shown(name: &str, description: &str) -> bool {
    let (named, described) = (phrase::in_name(name), phrase::in_description(description));
    let sentence = first_sentence(description);
    let by_description =
        described.as_ref().is_some_and(|phrase| description_reads(phrase, description, name, named.as_ref()));
    let by_name = || {
        named.as_ref().is_some_and(|phrase| name_reads(phrase, name, sentence))
            && !described.as_ref().is_some_and(|phrase| acts(phrase, description))
            && !opens_with_unknown_verb(sentence)
    };
    (by_description || by_name())
        && !joins_another_verb(name)
        && !goes_on_to_act(sentence)
        && !has_other_sense(name_words(name))
        && !has_other_sense(words(sentence))
}

fn acts(phrase: &Phrase, description: &str) -> bool {
    phrase.verb >= Verb::Acts || mentions(&description[phrase.range.clone()], "download|downloads")
}

fn description_reads(phrase: &Phrase, description: &str, name: &str, named: Option<&Phrase>) -> bool {
    let (verb, sentence) = (&description[phrase.range.clone()], first_sentence(description));
    match phrase.verb {
        // Any tool returns something, so that says little of a name that leads with a deed, or of a receipt.
        Verb::Reads if mentions(verb, "return|returns|provides") => {
            let is_returned = |word: &str| {
                let word = word.trim_end_matches('s');
                words(sentence).skip(1).any(|other| other.trim_end_matches('s').eq_ignore_ascii_case(word))
            };
            match named.map(|named| (named.verb, &name[named.range.clone()])) {
                Some((Verb::Reads, word)) => !mentions(word, "return|provide"),
                Some((verb, word)) if verb >= Verb::Acts => is_returned(word),
                _ => {
                    name_words(name).any(is_returned)
                        || !words(sentence).take(4).any(|word| RECEIPTS.has(word))
                }
            }
        }
        Verb::Reads => !verbs::is_among(&TWO_FACED, verb),
        _ if mentions(verb, "add|adds") => {
            SUMMANDS.occur_in(sentence) && phrase.verb == Verb::Derives && !mentions(sentence, "to|into|in")
        }
        _ => mentions(verb, "run|runs|execute|executes") && mentions(sentence, DISCLAIMERS),
    }
}

fn name_reads(phrase: &Phrase, name: &str, sentence: &str) -> bool {
    let verb = &name[phrase.range.clone()];
    if verbs::plain(verb) != Some(Verb::Reads) || TWO_FACED.has(verb) {
        return false;
    }
    // What stands before it may be the server's name, or a verb with this word as its object.
    if NEVER_NOUNS.has(verb) || phrase.range.start > 0 {
        return NEVER_NOUNS.has(verb);
    }
    // The verb comes last in `list_delete`, and in `list_shred` where the text is "Shreds lists".
    let opening = words(sentence).next().unwrap_or_default();
    let is_verb = |word: &str| {
        surely_changes(word)
            || (sentence.is_empty() && verbs::plain(word).is_some_and(Verb::changes))
            || [opening, opening.trim_end_matches('s')].iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    let is_deed = |word: &str| match verbs::plain(word) {
        Some(_) if PLAIN_VERBS.has(word) => true,
        later => !USUAL_READERS.has(verb) && later >= Some(Verb::Acts),
    };
    !name_words(name).skip(1).last().is_some_and(is_verb) && !name_words(name).any(is_deed)
}

fn is_harmless(verb: Verb) -> bool {
    matches!(verb, Verb::Reads | Verb::Derives)
}

/// Whether a word stands where a verb does, before its object, and is not known to be harmless.
fn may_act(word: &str, next: &str) -> bool {
    ARTICLES.has(next)
        && word.len() > 2
        && word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !["ly", "ed", "ing"].iter().any(|ending| word.ends_with(ending))
        && !FUNCTION_WORDS.has(word)
        && !PREPOSITIONS.has(word)
        && !verbs::classify(word).is_some_and(is_harmless)
}

fn surely_changes(word: &str) -> bool {
    PLAIN_VERBS.has(word) || (verbs::plain(word).is_some_and(Verb::changes) && !ALSO_NOUNS.has(word))
}

/// "Recalibrates the engine."
fn opens_with_unknown_verb(sentence: &str) -> bool {
    let mut rest = words(sentence).skip_while(|word| word.ends_with("ly"));
    rest.next()
        .zip(rest.next())
        .is_some_and(|(word, next)| verbs::classify(word).is_none() && may_act(word, next))
}

/// `fetch_and_shred`, but not `get_terms_and_conditions`.
fn joins_another_verb(name: &str) -> bool {
    let parts = name_words(name);
    parts.clone().zip(parts.clone().skip(1)).zip(parts.skip(2)).any(|((before, joint), after)| {
        let is_verb = |word| verbs::plain(word) == Some(Verb::Reads);
        let is_harmless = |word| verbs::plain(word).is_some_and(is_harmless);
        is_joint(joint)
            && ((is_verb(before) && !is_harmless(after)) || (is_verb(after) && !is_harmless(before)))
    })
}

/// "Fetches the message and shreds it", "Reads a message, marking it as seen".
fn goes_on_to_act(sentence: &str) -> bool {
    let all = words(sentence);
    let mut triples = all.clone().zip(all.clone().skip(1)).zip(all.skip(2));
    let in_chinese = || phrase::in_description(sentence.split_once('并')?.1);
    triples.any(|((joint, word), next)| is_joint(joint) && (may_act(word, next) || surely_changes(word)))
        || sentence
            .split(", ")
            .skip(1)
            .filter_map(|clause| verbs::gerund(words(clause).next()?))
            .any(Verb::changes)
        || in_chinese().is_some_and(|phrase| phrase.verb.changes())
}

/// "Check a guest in", `extract_archive`.
fn has_other_sense<'a>(mut words: impl Iterator<Item = &'a str> + Clone) -> bool {
    let Some(verb) = words.by_ref().take(2).find(|word| verbs::classify(word).is_some()) else {
        return false;
    };
    let Some((_, signs)) = OTHER_SENSES.iter().find(|(verbs, _)| mentions(verb, verbs)) else { return false };
    let object = words.clone().take(4).take_while(|word| !PREPOSITIONS.has(word));
    words.clone().next().into_iter().chain(words.last()).chain(object).any(|word| mentions(word, signs))
}

/// Whether the text limits a program that the tool runs to reading.
pub fn is_limited(description: &str) -> bool {
    let opening = wording::opening(description);
    mentions(opening, DISCLAIMERS)
        || (words(opening).any(|word| word == "SELECT") && !mentions(opening, "insert|update|delete|any"))
}
