//! Whether a list gives all the allowed values, or examples, or something else altogether.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::cursor::{Cursor, is_spaceless};
use super::list::{self, List};
use super::{Claim, ClaimKind};
use super::{mentions, words};
use crate::vocabulary::claims::{
    ANNOUNCES, ANNOUNCES_PHRASES, CATEGORIES, CATEGORY_PHRASES, COMBINES, DISOWNS, DISOWNS_PHRASES, FAMILIAR,
    KINDS, MANNERS, PARTS, QUALITIES, REOPENS,
};

/// A list that no cue announces is looked for only this close to the start.
pub const SHORT_LEAD: usize = 120;
const LONGEST_VALUE: usize = 48;

/// What comes just before a list.
#[derive(Clone, Copy, PartialEq)]
pub enum Opening {
    /// The start of a sentence.
    Start,
    Parenthesis,
    Colon,
    /// "one of", "must be", "values are".
    Verb,
    /// A comma, or nothing but a space.
    Running,
}

pub struct Verdict {
    pub end: usize,
    pub claim: Option<Claim>,
}

/// Judges the list that starts here, if there is one.
pub fn at(cursor: Cursor<'_>, opening: Opening) -> Option<Verdict> {
    let list =
        list::parse(cursor).or_else(|| (opening == Opening::Parenthesis).then(|| scattered(cursor))?)?;
    let closed = !list.unfinished && are_values(&list) && is_closed(&list, cursor, opening);
    // A short list that a guess began, or one of numbered codes, is left for a later cue to judge.
    let guessed =
        list.has_phrase || (matches!(opening, Opening::Start | Opening::Running) && !list.all_quoted());
    let coded = code_at(Cursor::new(cursor.text, list.range.start)).is_some();
    if !closed && (guessed || coded) && list.values.len() < 8 {
        return None;
    }
    Some(Verdict { end: list.range.end, claim: closed.then(|| claim(&list, cursor.text)) })
}

fn claim(list: &List<'_>, text: &str) -> Claim {
    let start = Cursor::new(text, list.range.start);
    let combinable = [start.behind(), Cursor::new(text, list.range.end).ahead()].iter().any(|near| {
        COMBINES.occur_in(near)
            || mentions(near, "one or more|separated|delimited|any of|逗号|多个|多选|쉼표|カンマ")
    });
    let values = list.values.iter().map(|value| (*value).to_owned()).collect();
    Claim::new(list.range.clone(), ClaimKind::ClosedSet { values, combinable })
}

fn are_values(list: &List<'_>) -> bool {
    let is_literal = |value: &&str| {
        value.len() <= LONGEST_VALUE
            && !value.contains(['<', '{', '[', '*', '=', '@', ',', '(', toolvet_core::json::HOLE])
            && !value.starts_with(['.', '/', '#', '如', '例', '比'])
            && !value.ends_with(['等', '등'])
            && !mentions(value, "://|yyyy|yyyymmdd|hh|...|e.g|i.e")
            && value.split(' ').count() <= 4
            && !is_date(value)
    };
    let mut seen = FxHashSet::default();
    // One stray quote is a slip; a real mixture is of values and of words about values.
    let mixed = list.quoted > 0
        && !list.all_quoted()
        && (list.values.len() < 4 || list.quoted + 1 < list.values.len());
    !mixed && list.values.iter().all(|value| is_literal(value) && seen.insert(*value))
}

/// A day is a sample of the many that there are.
fn is_date(value: &str) -> bool {
    let digits = |part: &str| part.bytes().take_while(u8::is_ascii_digit).count();
    let mut lengths = value.split(['-', '/', '.']).map(digits);
    matches!(
        [lengths.next(), lengths.next(), lengths.next()],
        [Some(4), Some(2), _] | [Some(1 | 2), Some(1 | 2), Some(4)]
    )
}

/// "The place, format: longitude, latitude" lays out one value, whereas "Output format: csv, tsv" lists two.
fn is_layout(list: &List<'_>, before: &str) -> bool {
    let before = before.trim_end_matches([':', '：', ' ', '为', '是', '(', '（']);
    let Some((subject, clause)) = before.rsplit_once([',', '，', '.', '。', '(', '（', ';']) else {
        return false;
    };
    let says_format = |text: &str| mentions(text, "format|formatted|格式");
    says_format(clause)
        && words(clause).all(|word| mentions(word, "format|formatted|格式|the|in|is|as"))
        && !says_format(subject)
        && !(list.has_or
            || list.piped
            || list.quoted > 0
            || list.values.iter().any(|value| FAMILIAR.has(value)))
}

fn is_closed(list: &List<'_>, cursor: Cursor<'_>, opening: Opening) -> bool {
    let sentence = cursor.lead();
    let (earlier, lead) = (&cursor.text[..cursor.at - sentence.len()], without_asides(sentence));
    let after = Cursor::new(cursor.text, list.range.end);
    let plausible = if list.has_phrase && !has_short_phrases(list, &lead, opening) {
        false
    } else if is_announced(&lead, opening)
        || (list.all_quoted() && after.sees(&["are supported", "are allowed", "are accepted"]))
    {
        !names_kinds(list, &lead, true) && !is_prose(list, opening, cursor.behind())
    } else if earlier.len() >= SHORT_LEAD {
        false
    } else if words(earlier).nth(1).is_none() {
        is_implied(list, &lead, opening, after)
    } else {
        // "Sort order. Use 'a' or 'b'."
        names_category(earlier)
            && !is_disowned(earlier)
            && words(&lead).all(|word| mentions(word, "use|set|to|pass"))
            && (list.piped || list.has_or || (list.all_quoted() && list.values.len() > 2))
            && (list.all_quoted() || !names_kinds(list, &lead, false))
    };
    // In "'a' or 'b' for ships, 'c' for boats", the list is of one case.
    let conditional = after.sees(&["when", "if", "unless", "depending"])
        || has_second_list(after)
        || after.sees(&["for"]) && [", '", ", \"", ", `"].iter().any(|next| after.tail().contains(next));
    plausible
        && !conditional
        && !is_layout(list, cursor.behind())
        && !is_disowned(&lead)
        && !mentions(after.ahead(), REOPENS)
}

/// "a, b (by sea); a, c (by land)" has a list for each case.
fn has_second_list(mut after: Cursor<'_>) -> bool {
    after.parenthesis().is_some() && after.eat(";") && list::parse(after.trimmed()).is_some()
}

/// Phrases are values only in a longer list that stands right after the name of a category.
fn has_short_phrases(list: &List<'_>, lead: &str, opening: Opening) -> bool {
    let head = words(lead).next_back().unwrap_or_default();
    list.values.len() > 2
        && matches!(opening, Opening::Parenthesis | Opening::Colon)
        && (names_category(head) || ANNOUNCES.has(head))
        && !list.values.iter().flat_map(|value| words(value)).any(|word| KINDS.has_noun(word))
}

/// "(width, height)" is the parts of one value, "text/html" is one value, and "(singular or plural)"
/// is about how to write it.
fn describes_one_value(list: &List<'_>) -> bool {
    let is_media_type =
        list.slashed && list.values.len() == 2 && mentions(list.values[0], "text|application|image");
    let is_tuple = !list.has_or && list.values.iter().take(2).all(|value| PARTS.has(value));
    list.quoted == 0 && (is_media_type || is_tuple || list.values.iter().any(|value| MANNERS.has(value)))
}

/// A list in the first sentence that no cue announces: the noun before it has to say enough.
fn is_implied(list: &List<'_>, lead: &str, opening: Opening, after: Cursor<'_>) -> bool {
    let numbers = list.values.iter().all(|value| value.parse::<f64>().is_ok());
    let dotted = !numbers && list.values.iter().all(|value| value.contains(['.', ':']));
    let has_default = || {
        let near = &after.ahead()[..after.ahead().floor_char_boundary(40)];
        mentions(near, "default|defaults|默认") && list.values.iter().any(|value| mentions(near, value))
    };
    let is_familiar =
        || list.values.iter().filter(|value| FAMILIAR.has(value)).count() * 2 > list.values.len();
    let category = names_category(lead) || has_default() || is_familiar();
    let open_ended =
        words(lead).any(|word| KINDS.has_noun(word) && !mentions(word, "optional|required|list|array"));
    match opening {
        _ if dotted || describes_one_value(list) || names_kinds(list, lead, category) => false,
        Opening::Verb => false,
        Opening::Start => list.piped || (list.all_quoted() && list.has_or) || is_familiar(),
        Opening::Running
            if list.all_quoted() && Cursor::new(lead, 0).sees(&["set to", "choose", "whether"]) =>
        {
            words(lead).count() <= 3 && (list.has_or || lead.contains("between"))
        }
        Opening::Running => {
            let mut head = words(lead).rev().skip_while(|word| mentions(word, "use|to|by|the|results"));
            (head.next().is_some_and(names_category)
                || (category && list.all_quoted() && lead.contains([',', '，'])))
                && !open_ended
                && (list.piped || list.has_or || (list.all_quoted() && list.values.len() > 2))
        }
        _ if list.piped => true,
        _ if numbers => !list.slashed && (list.has_or || list.values.len() > 2),
        _ if list.all_quoted() => category || !open_ended,
        _ if words(lead).next_back().is_some_and(|head| mentions(head, "id|identifier|ref|url|path")) => {
            false
        }
        _ if list.slashed => category && !open_ended,
        _ => category || (!open_ended && is_tight(list, after.text)),
    }
}

/// "(name, slug or id)" lists sorts of value, unless it lists fields to sort by or a few stray in.
fn names_kinds(list: &List<'_>, lead: &str, category: bool) -> bool {
    let kinds = list.values.iter().filter(|value| KINDS.has_noun(value)).count();
    let enough = if category { kinds * 2 >= list.values.len() } else { kinds > 0 };
    enough && list.quoted == 0 && !mentions(lead, "sort|order|by|field|fields|type|types")
}

/// The lead without the parentheses that it has closed, such as `(default: "a")`.
fn without_asides(lead: &str) -> Cow<'_, str> {
    if !lead.contains('(') && !lead.contains('（') {
        return lead.into();
    }
    let mut kept = String::with_capacity(lead.len());
    let mut cursor = Cursor::new(lead, 0);
    while let Some(character) = cursor.peek() {
        if !matches!(character, '(' | '（') || cursor.parenthesis().is_none() {
            kept.push(character);
            cursor.at += character.len_utf8();
        }
    }
    kept.into()
}

fn is_disowned(lead: &str) -> bool {
    let mut previous = "";
    let disowning_word = words(lead).any(|word| {
        // "What to include:" introduces the values; "values include" does not give them all.
        let purpose = std::mem::replace(&mut previous, word).eq_ignore_ascii_case("to");
        DISOWNS.has(word) && !purpose
    });
    let states_default = words(lead).rev().take(2).any(|word| mentions(word, "default|defaults"));
    disowning_word || states_default || Cursor::new(lead, 0).sees(&["for"]) || mentions(lead, DISOWNS_PHRASES)
}

fn is_announced(lead: &str, opening: Opening) -> bool {
    let clause = lead.rsplit([',', ';', '，']).next().unwrap_or(lead);
    let (window, reach) = match opening {
        Opening::Start | Opening::Running => return false,
        Opening::Parenthesis => (2, 14),
        Opening::Colon | Opening::Verb => (5, 28),
    };
    let near = &clause[clause.floor_char_boundary(clause.len().saturating_sub(reach))..];
    words(clause).rev().take(window).any(|word| ANNOUNCES.has(word)) || mentions(near, ANNOUNCES_PHRASES)
}

/// "must be unique and lowercase" and "supports wildcards, regex" describe a value, and `[1, 99]`
/// is a range.
fn is_prose(list: &List<'_>, opening: Opening, before: &str) -> bool {
    if list.quoted > 0 || list.piped {
        return false;
    }
    if list.values.iter().all(|value| value.parse::<f64>().is_ok()) {
        return list.values.len() == 2 && !list.has_or && list.range.len() < 12;
    }
    // What must be one thing and another has qualities, not values.
    if list.has_and
        && words(before).next_back().is_some_and(|verb| verb == "be")
        && !mentions(before, "can be|may be")
    {
        return true;
    }
    let enumerates = mentions(before, "one of|values|options|choices") || names_category(before);
    let is_pair = opening == Opening::Verb && list.values.len() == 2;
    !enumerates && (is_pair || list.values.iter().any(|value| QUALITIES.has(value)))
}

fn names_category(text: &str) -> bool {
    words(text)
        .flat_map(super::name_words)
        .any(|word| CATEGORIES.has_noun(word) || (!word.is_ascii() && CATEGORIES.has(&word.to_lowercase())))
        || (text.contains(is_spaceless) && mentions(text, CATEGORY_PHRASES))
}

/// Written as code is, not as a sentence: `a,b,c`, or `A_B, C_D`.
fn is_tight(list: &List<'_>, text: &str) -> bool {
    let is_code =
        |value: &&str| value.contains('_') || !value.contains(|letter: char| !letter.is_ascii_uppercase());
    (!text[list.range.clone()].contains(' ') || (list.values.len() > 2 && list.values.iter().all(is_code)))
        && list.values.iter().all(|value| value.is_ascii())
}

/// "local ones ('local'), remote ones ('remote') or both ('all')".
fn scattered(first: Cursor<'_>) -> Option<List<'_>> {
    let sole_value = |mut cursor: Cursor<'_>| {
        cursor.quoted().filter(|_| cursor.eat(")")).map(|value| (value.len(), cursor.at))
    };
    sole_value(first)?;
    let mut list = List { range: first.at..first.at, has_or: true, ..List::default() };
    let tail = first.tail();
    for start in std::iter::once(0).chain(tail.match_indices('(').map(|(at, _)| at + 1)) {
        let mut cursor = first.advanced(start);
        list.range.end = sole_value(cursor)?.1;
        list.values.push(cursor.quoted()?);
        list.quoted += 1;
    }
    (list.quoted > 1 && mentions(tail, "or") && !mentions(tail, "etc")).then_some(list)
}

/// Codes with their meanings, in running text: "1=low, 2=high".
pub fn numbered(first: Cursor<'_>) -> Option<Verdict> {
    let mark = code_at(first)?.1;
    let mut list = List { range: first.at..first.at, ..List::default() };
    let tail = first.tail();
    for (offset, _) in tail.match_indices(|character: char| character.is_ascii_digit()) {
        if let Some((code, _)) = code_at(first.advanced(offset)).filter(|(_, found)| *found == mark) {
            list.values.push(code);
            list.range.end = first.at + offset + code.len();
        }
    }
    let mut codes: Vec<u32> = list.values.iter().filter_map(|code| code.parse().ok()).collect();
    codes.sort_unstable();
    if codes.len() < 2 {
        return None;
    }
    let consecutive = codes.windows(2).all(|pair| pair[0] + 1 == pair[1]);
    let counts = mentions(
        first.behind(),
        "number of|how many|maximum|max|depth|index|page|limit|timeout|offset|count",
    );
    let closed = consecutive
        && !counts
        && !is_disowned(&without_asides(first.lead()).replace("default", ""))
        && !mentions(first.ahead(), "etc|so on|...|…|unlimited|higher|等|등");
    Some(Verdict { end: list.range.end, claim: closed.then(|| claim(&list, first.text)) })
}

/// A small whole number, and the mark that joins it to its meaning.
fn code_at(start: Cursor<'_>) -> Option<(&str, &'static str)> {
    let joined = |before: char| before.is_ascii_alphanumeric() || matches!(before, '-' | '.' | '_');
    let digits = start.rest().bytes().take(3).take_while(u8::is_ascii_digit).count();
    let mut cursor = start.advanced(digits);
    if digits > 2 || start.previous().is_some_and(joined) {
        return None;
    }
    // Chinese may join them with nothing, where the next character is not a unit or a counter.
    let abuts = || {
        start
            .previous()
            .is_some_and(|before| matches!(before, '，' | '、' | '：' | '（' | '；' | ',' | ':' | '('))
            && start.advanced(digits).peek().is_some_and(|next| {
                matches!(next, '\u{4e00}'..='\u{9fff}')
                    && !"个条次天日周月年时小分秒页位级倍张行到至或和".contains(next)
            })
    };
    let mark = cursor
        .eat_any(&["=", ":", "：", "-", "for", "means", "表示", "代表", "为"])
        .or_else(|| (digits > 0 && abuts()).then_some(""))?;
    let meaning = cursor.trimmed().peek()?;
    let hyphenated = mark == "-" && cursor.peek().is_some_and(|next| next.is_ascii_lowercase());
    ((meaning.is_alphabetic() || !mark.is_ascii()) && !hyphenated).then(|| (&start.rest()[..digits], mark))
}

/// Leaves a closed set only where the rest of the description bears it out.
pub fn settle(claims: &mut Vec<Claim>) {
    let Some((start, values)) = claims.iter().find_map(|claim| match &claim.kind {
        ClaimKind::ClosedSet { values, .. } => Some((claim.range.start, values)),
        _ => None,
    }) else {
        return;
    };
    let is_member = |text: &str| values.iter().any(|value| value.eq_ignore_ascii_case(text.trim()));
    let holds = claims.iter().all(|claim| match &claim.kind {
        ClaimKind::ClosedSet { values: others, .. } => others.iter().all(|other| is_member(other)),
        ClaimKind::Example(example) => {
            is_member(example)
                || example.split([',', '|', ' ']).all(|part| part.is_empty() || is_member(part))
        }
        ClaimKind::Bounds { min: Some(min), max: Some(max) } => max - min < values.len() as f64,
        ClaimKind::Format(_) | ClaimKind::Layout(_) => false,
        _ => true,
    });
    claims.retain(|claim| {
        !matches!(claim.kind, ClaimKind::ClosedSet { .. }) || (holds && claim.range.start == start)
    });
}
