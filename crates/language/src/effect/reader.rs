//! Evidence that a tool only reads: a leading verb that is known to, and nothing against it.
//! A verb that no list has may do anything.

use super::phrase::{self, PREPOSITIONS, Phrase, first_sentence, is_joint};
use super::verbs::{
    self, ALSO_NOUNS, ARTICLES, DISCLAIMERS, FUNCTION_WORDS, NEVER_NOUNS, OTHER_SENSES, PLAIN_VERBS,
    SUMMANDS, TWO_FACED, Verb,
};
use super::{aside, wording};
use crate::prose::{mentions, name_words, words};

pub fn is_shown(name: &str, description: &str) -> bool {
    let (named, described) = (phrase::in_name(name), phrase::in_description(description));
    let sentence = first_sentence(description);
    let by_description =
        described.as_ref().is_some_and(|phrase| description_reads(phrase, description, name, named.as_ref()));
    let by_name = || {
        named.as_ref().is_some_and(|phrase| name_reads(phrase, name, sentence))
            && !described.as_ref().is_some_and(acts)
            && !opens_with_unknown_verb(sentence)
    };
    (by_description || by_name())
        && !joins_another_verb(name)
        && !goes_on_to_act(sentence)
        && !has_other_sense(name_words(name))
        && !has_other_sense(words(sentence))
        && !aside::casts_doubt(description)
}

fn acts(phrase: &Phrase) -> bool {
    phrase.verb.changes() || (phrase.verb == Verb::Acts && phrase.firm)
}

fn description_reads(phrase: &Phrase, description: &str, name: &str, named: Option<&Phrase>) -> bool {
    let (verb, sentence) = (&description[phrase.range.clone()], first_sentence(description));
    match phrase.verb {
        // Any tool returns something, so that says little where the name leads with a deed.
        Verb::Reads if mentions(verb, "return|returns|provides") => named.is_none_or(|named| {
            let word = &name[named.range.clone()];
            let is_noun = || words(sentence).skip(1).any(|other| other.eq_ignore_ascii_case(word));
            !mentions(word, "return|provide") && (named.verb < Verb::Acts || is_noun())
        }),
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
        let changes = verbs::plain(word).is_some_and(Verb::changes);
        (changes && (PLAIN_VERBS.has(word) || !ALSO_NOUNS.has(word) || sentence.is_empty()))
            || [opening, opening.trim_end_matches('s')].iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    !name_words(name).skip(1).last().is_some_and(is_verb)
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

/// "Fetches the message and shreds it."
fn goes_on_to_act(sentence: &str) -> bool {
    let all = words(sentence);
    let mut triples = all.clone().zip(all.clone().skip(1)).zip(all.skip(2));
    let in_chinese = || phrase::in_description(sentence.split_once('并')?.1);
    triples.any(|((joint, word), next)| is_joint(joint) && may_act(word, next))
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
