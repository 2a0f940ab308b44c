//! Finds the verb that says what a tool does, in its name and in its first sentence.

use std::ops::Range;

use super::verbs::{self, Verb};
use crate::prose::{Words, mentions, name_words, words};
use crate::vocabulary::effects::{
    ALSO_NOUNS, ANSWERS, CHANGING_PAIRS, DETERMINERS, LOOSE, MADE, PLACES, PLAIN_VERBS, PREAMBLE,
    PREPOSITIONS, PROGRAMS, RECORDS, RESULTS, SPACELESS_VERBS, SUBORDINATES, TEXTS, TYPED,
};

const LONGEST_SENTENCE: usize = 240;
/// How many words after a verb may be its object.
const OBJECT_WORDS: usize = 4;

pub struct Phrase {
    pub verb: Verb,
    pub range: Range<usize>,
    /// Whether it writes whatever else the tool says of itself.
    pub firm: bool,
}

impl Phrase {
    pub fn new<'a>(
        verb: Verb,
        word: &str,
        text: &str,
        following: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let object = following.clone().take_while(|word| !PREPOSITIONS.has(word)).take(OBJECT_WORDS);
        let is = |verbs: &str| mentions(word, verbs);
        let has_object = |nouns: &Words| object.clone().any(|word| nouns.has(word));
        let has_place = || following.clone().take(8).any(|word| PLACES.has(word));
        let is_one_of = |nouns: &str| object.clone().any(|word| mentions(word, nouns));
        let (verb, firm) = match verb {
            // The method decides what a request does.
            _ if is("make|makes") && is_one_of("http|api") && is_one_of("request|requests|call|calls") => {
                (Verb::Runs, false)
            }
            Verb::Runs if is_one_of("test|tests") => (Verb::Visits, false),
            Verb::Runs if following.clone().any(|word| matches!(word, "INSERT" | "UPDATE" | "DELETE")) => {
                if mentions(text, "not|no|only|never|rejects|rejected|blocked|except") {
                    (verb, false)
                } else {
                    (Verb::Writes, true)
                }
            }
            Verb::Runs => (run(object), false),
            Verb::Visits | Verb::Derives
                if is("open|opens|resolve|resolves|format|formats")
                    && object.clone().any(|word| RECORDS.has_noun(word)) =>
            {
                (Verb::Writes, false)
            }
            Verb::Visits
                if is("load|loads")
                    && following.clone().take(12).any(|word| mentions(word, "onto|scene")) =>
            {
                (Verb::Writes, false)
            }
            Verb::Visits | Verb::Derives | Verb::Vague
                if CHANGING_PAIRS.iter().any(|(verbs, nouns)| is(verbs) && is_one_of(nouns))
                    && !has_object(&RESULTS) =>
            {
                (Verb::Writes, false)
            }
            Verb::Acts | Verb::Vague if has_object(&RESULTS) => (Verb::Visits, false),
            Verb::Acts => (verb, following.clone().next().is_some_and(|next| DETERMINERS.has(next))),
            Verb::Writes if is("block|blocks") && following.clone().next() == Some("until") => {
                (Verb::Reads, false)
            }
            Verb::Writes if is("applying") => (Verb::Derives, false),
            Verb::Visits if is("pull|pulls") && has_object(&PROGRAMS) => (Verb::Writes, false),
            Verb::Makes if has_object(&RESULTS) && !has_place() => (Verb::Derives, false),
            Verb::Makes if has_object(&RESULTS) && is_put_in_place(following.clone()) => {
                (Verb::Writes, false)
            }
            Verb::Writes if LOOSE.has_noun(word) && has_object(&RESULTS) => (Verb::Derives, false),
            Verb::Destroys if LOOSE.has_noun(word) && has_object(&TEXTS) && !has_place() => {
                (Verb::Derives, false)
            }
            Verb::Writes => (verb, !LOOSE.has_noun(word)),
            _ => (verb, verb == Verb::Destroys),
        };
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Self { verb, range: start..start + word.len(), firm }
    }
}

/// What it comes to when a tool runs this object.
fn run<'a>(mut object: impl Iterator<Item = &'a str>) -> Verb {
    let telling = object.find(|word| {
        PROGRAMS.has_noun(word) || verbs::plain(word) == Some(Verb::Reads) || mentions(word, "select")
    });
    match telling {
        Some(word) if PROGRAMS.has_noun(word) => Verb::Writes,
        Some(word) if !mentions(word, "query") => Verb::Reads,
        _ => Verb::Runs,
    }
}

/// "a chart on a slide", but not "a summary of a slide".
fn is_put_in_place<'a>(following: impl Iterator<Item = &'a str>) -> bool {
    let mut rest = following.skip_while(|word| !PREPOSITIONS.has(word));
    rest.next().is_some_and(|word| mentions(word, "in|on|into|to"))
        && rest.take(3).any(|word| PLACES.has(word))
}

/// Whether a word that could be a verb starts a noun, as in `change_log` and `edit_history`.
fn starts_compound<'a>(word: &str, mut following: impl Iterator<Item = &'a str>) -> bool {
    let Some(next) = following.next() else { return false };
    let names_a_record = (mentions(next, "history") && mentions(word, "change|edit|update|upload"))
        || (mentions(next, "log|logs|feed") && mentions(word, "change"))
        || (mentions(next, "check|checker") && mentions(word, "update"))
        || (mentions(next, "difference|union|intersection") && mentions(word, "set"));
    names_a_record && following.next().is_none_or(|after| PREPOSITIONS.has(after))
}

/// Whether the words after it show that a verb in a name is none.
fn is_noun_in_name<'a>(word: &str, following: impl Iterator<Item = &'a str> + Clone) -> bool {
    let lacks = |objects: &Words| {
        following.clone().next().is_some() && !following.clone().any(|word| objects.has(word))
    };
    (word.eq_ignore_ascii_case("new") && lacks(&MADE))
        || (word.eq_ignore_ascii_case("type") && lacks(&TYPED))
        || starts_compound(word, following)
}

pub fn is_joint(word: &str) -> bool {
    ["and", "or", "then"].iter().any(|joint| word.eq_ignore_ascii_case(joint))
}

pub fn in_name(name: &str) -> Option<Phrase> {
    let mut rest = name_words(name);
    let asks = rest.clone().last().is_some_and(|last| ANSWERS.has_noun(last));
    let mut found: Option<Phrase> = None;
    let (mut previous, mut qualifying) = ("", false);
    while let Some(word) = rest.next() {
        let (first, coordinated) = (previous.is_empty(), is_joint(previous));
        previous = word;
        // In `cloud_by_post_id`, what follows `by` is no verb.
        qualifying = !coordinated && (qualifying || (!first && !is_joint(word) && PREPOSITIONS.has(word)));
        let Some(verb) = verbs::plain(word).filter(|_| !qualifying) else { continue };
        let last = rest.clone().next().is_none();
        let plain = PLAIN_VERBS.has(word) && (first || last);
        let noun = ALSO_NOUNS.has(word) || verb == Verb::Acts;
        // With nothing else to go on, `merge_status` is a question.
        if noun && asks && !plain && !coordinated {
            continue;
        }
        if noun && is_noun_in_name(word, rest.clone()) {
            continue;
        }
        let mut phrase = Phrase::new(verb, word, name, rest.clone());
        // The object comes first in `shell_exec`. A `run` in that place is a noun.
        if phrase.verb == Verb::Runs && last && mentions(word, "exec|execute|eval") {
            phrase.verb = run(name_words(name));
        }
        // `get_or_create` makes the thing that it gets.
        phrase.firm |= coordinated && phrase.verb == Verb::Makes && word.eq_ignore_ascii_case("create");
        phrase.firm &= !noun || (!last && (coordinated || plain));
        let replaces = found.as_ref().is_none_or(|earlier| match earlier.verb {
            _ if coordinated => phrase.verb.changes() && !earlier.verb.changes() && (phrase.firm || !noun),
            // A verb that may be a noun yields to a plain one: `order_cancel`, `review_write`.
            Verb::Visits | Verb::Acts | Verb::Vague => plain || (!noun && verb != Verb::Visits),
            Verb::Reads => plain && !noun && earlier.range.start > 0,
            Verb::Writes | Verb::Makes if ALSO_NOUNS.has(&name[earlier.range.clone()]) => {
                verb == Verb::Destroys
                    || (mentions(word, "get|list|search")
                        && !earlier.firm
                        && (last || earlier.range.start > 0))
            }
            _ => false,
        });
        if replaces {
            found = Some(phrase);
        }
    }
    found
}

pub fn in_description(description: &str) -> Option<Phrase> {
    let sentence = first_sentence(description);
    let opening = opening_verb(sentence, description).or_else(|| spaceless_verb(sentence, description))?;
    if opening.verb.changes() {
        return Some(opening);
    }
    Some(coordinated_verb(sentence, description).unwrap_or(opening))
}

/// Without a label such as `[beta]`, `Harbour |` or `Purpose:` before it.
pub fn first_sentence(description: &str) -> &str {
    let text = &description[..description.floor_char_boundary(2 * LONGEST_SENTENCE)];
    let text = text.trim_start();
    let text = text.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(text, |(_, rest)| rest);
    let is_heading = |line: &str| words(line).nth(1).is_none() && line.trim_end().ends_with([':', '>']);
    let line = text.lines().find(|line| !line.trim().is_empty() && !is_heading(line)).unwrap_or_default();
    let line = line
        .split_once(" | ")
        .filter(|(label, _)| words(label).nth(1).is_none())
        .map_or(line, |(_, rest)| rest);
    let line = line.trim_start_matches(|character: char| !character.is_alphabetic());
    let end = memchr::memchr2_iter(b'.', "。".as_bytes()[0], line.as_bytes())
        .find(|&at| line[at..].starts_with(". ") || line[at..].starts_with('。'));
    &line[..end.unwrap_or(line.len())]
}

fn opening_verb(sentence: &str, description: &str) -> Option<Phrase> {
    let mut rest = words(sentence);
    let (mut expected, mut previous) = (true, "");
    while let Some(word) = rest.next() {
        let before = std::mem::replace(&mut previous, word);
        let delegates = word.len() <= 4
            && mentions(word, "use|call")
            && rest.clone().next().is_some_and(|next| mentions(next, "this|to"));
        if delegates || PREAMBLE.has(word) || (word.ends_with("ly") && verbs::plain(word).is_none()) {
            // After an article comes a noun: "The update feed".
            expected = (expected && !mentions(word, "the|a|an")) || mentions(word, "to|that|which|tool|for");
            continue;
        }
        let verb = if before == "for" { verbs::gerund(word) } else { verbs::classify(word) };
        let Some(verb) = verb.filter(|_| expected) else {
            // "Harbour planning tool for ..."
            rest.by_ref().take(3).find(|word| word.eq_ignore_ascii_case("tool"))?;
            expected = true;
            continue;
        };
        let mut phrase = Phrase::new(verb, word, description, rest.clone());
        // "Type-safety" and "Post-mortem", but not "Drag-and-drop" or "Copy-paste".
        let hyphenated = description[phrase.range.end..].starts_with('-')
            && rest.clone().next().is_some_and(|next| {
                !is_joint(next) && next != "paste" && !verbs::plain(next).is_some_and(Verb::changes)
            });
        let heads_noun = word.eq_ignore_ascii_case("new")
            || (ALSO_NOUNS.has(word) && (hyphenated || starts_compound(word, rest.clone())))
            || (verb == Verb::Acts || (ALSO_NOUNS.has_noun(word) && !PLAIN_VERBS.has_noun(word)))
                && rest.next().is_some_and(|next| ANSWERS.has_noun(next) || next == "of");
        if heads_noun {
            (phrase.verb, phrase.firm) = (Verb::Visits, false);
        }
        return Some(phrase);
    }
    None
}

/// A later verb of "Renders the page and saves it", or of "Lists, creates or closes tabs".
fn coordinated_verb(sentence: &str, description: &str) -> Option<Phrase> {
    let mut rest = words(sentence);
    let (mut coordinated, mut subordinate, mut only_verbs) = (false, false, true);
    let mut previous = rest.next()?;
    while let Some(word) = rest.next() {
        let after_comma = sentence[previous.as_ptr().addr() - sentence.as_ptr().addr() + previous.len()..]
            .starts_with([',', '/']);
        let verb = (coordinated || (only_verbs && after_comma)).then(|| verbs::classify(word)).flatten();
        if let (Some(verb), Some(next)) = (verb, rest.clone().next()) {
            let phrase = Phrase::new(verb, word, description, rest.clone());
            let acts = only_verbs || mentions(word, "save|saves") || (!subordinate && DETERMINERS.has(next));
            if phrase.verb.changes() && acts {
                return Some(phrase);
            }
        }
        coordinated = is_joint(word);
        only_verbs &= coordinated || verb.is_some();
        subordinate |= SUBORDINATES.has(word);
        previous = word;
    }
    None
}

/// Chinese puts its verb first; Japanese and Korean put theirs last.
fn spaceless_verb(sentence: &str, description: &str) -> Option<Phrase> {
    if sentence.is_ascii() {
        return None;
    }
    let verb_last =
        sentence.contains(|character| matches!(character, '\u{3040}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}'));
    let mut present = [false; 256];
    sentence.bytes().for_each(|byte| present[usize::from(byte)] = true);
    let present = &present;
    let found = SPACELESS_VERBS.iter().flat_map(|(verb, list)| {
        // Most words are ruled out by their last two bytes, before a search is set up for them.
        let may_occur = move |word: &&str| word.bytes().rev().take(2).all(|byte| present[usize::from(byte)]);
        list.split_ascii_whitespace().filter(may_occur).filter_map(move |word| {
            let at = if verb_last { sentence.rfind(word) } else { sentence.find(word) }?;
            Some((at, *verb, word.len()))
        })
    });
    let (at, verb, length) =
        if verb_last { found.max_by_key(|found| found.0) } else { found.min_by_key(|found| found.0) }?;
    let mut phrase = Phrase::new(verb, &sentence[at..at + length], description, std::iter::empty());
    phrase.firm &= at == 0;
    Some(phrase)
}
