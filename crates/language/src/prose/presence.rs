//! Whether a parameter has to be given.

use super::cursor::Cursor;
use super::{Claim, ClaimKind, list};
use super::{mentions, words};
use crate::vocabulary::claims::CONDITIONS;

pub fn required(before: Cursor<'_>, mut after: Cursor<'_>) -> Option<Claim> {
    let range = before.at..after.at;
    after.eat_any(&["parameter", "field", "argument"]);
    let ends = after.at_end() || after.sees(&[",", "，", ":", "：", "- ", "–", "—", "!"]);
    if !ends {
        return None;
    }
    let lead = before.lead();
    let declared = mentions(lead, "this parameter is|this field is|this argument is|this is")
        && lead.trim_end().ends_with("is");
    let conditional = CONDITIONS.occur_in(lead)
        || CONDITIONS.occur_in(after.tail())
        || Cursor::new(lead, 0).sees(&["for"])
        || mentions(after.tail(), "for|optional") && !after.sees(&[":", ")", "]"]);
    // Further on, "Required: a, b" lists the fields of an object.
    let heading = after.sees(&[":", "："]) && words(before.behind()).next().is_some();
    ((stands_apart(before) || declared) && !conditional && !heading)
        .then(|| Claim::new(range, ClaimKind::Required))
}

pub fn optional(before: Cursor<'_>, after: Cursor<'_>) -> Option<Claim> {
    let opens_text = words(before.behind()).next().is_none();
    let is_remark = || {
        (after.at_end() || after.sees(&[",", "，"]))
            && stands_apart(before)
            && !CONDITIONS.occur_in(before.lead())
    };
    let conditional = after.sees(&["if", "when", "for", "unless", "with", "only"]);
    (!conditional && (opens_text || is_remark()))
        .then(|| Claim::new(before.at..after.at, ClaimKind::Optional))
}

/// Whether the next word opens a sentence, or an aside on the first line. An aside further down
/// is about a field of the value.
fn stands_apart(cursor: Cursor<'_>) -> bool {
    let lead = cursor.lead().trim_end_matches([' ', '*']);
    let is_aside = lead.ends_with(['(', '（', '[', '【', ',', '，', '-', '–', '—']);
    lead.is_empty()
        || (is_aside && !lead.contains([':', '{']) && !cursor.behind().trim_start().contains('\n'))
}

/// "Must be provided", "you must pass a or b", "requires a or b".
pub fn demanded(cue: Cursor<'_>, mut after: Cursor<'_>) -> Option<Claim> {
    let is_must = after.at - cue.at == "must".len();
    if is_must && after.eat_any(&["be provided", "be specified", "be supplied", "be given"]).is_some() {
        return (after.at_end() && cue.lead().is_empty() && !cue.behind().trim_start().contains('\n'))
            .then(|| Claim::new(cue.at..after.at, ClaimKind::Required));
    }
    if is_must {
        after.eat_any(&["provide", "specify", "supply", "pass"])?;
    }
    let list = list::parse(after).filter(|list| list.has_or && !list.unfinished)?;
    let unconditional = words(cue.lead()).all(|word| mentions(word, "you|it|this|tool"))
        && Cursor::new(cue.text, list.range.end).at_end();
    let names = list.values.iter().map(|name| (*name).to_owned());
    unconditional.then(|| Claim::new(cue.at..list.range.end, ClaimKind::AnyRequired(names.collect())))
}

/// "Either a or b must be given", "provide at least one of a, b". `names` is just past the cue.
pub fn any_required(cue: Cursor<'_>, names: Cursor<'_>) -> Option<Claim> {
    let list = list::parse(names)?;
    let (lead, mut after) = (cue.lead(), Cursor::new(cue.text, list.range.end));
    after.eat_any(&["parameters", "parameter", ")"]);
    let verb = words(lead).rev().find(|word| !mentions(word, "at|least|exactly"));
    let demanded = verb
        .is_some_and(|verb| mentions(verb, "provide|specify|supply|pass|give|requires|require|needs"))
        && !mentions(lead, "can|may|optionally|only");
    let obliged =
        after.sees(&["is required", "are required", "required", "must be", "has to be", "is needed"]);
    let conditional = mentions(lead, "if|when|for|unless") || mentions(after.tail(), "if|when|for|unless");
    let names = list.values.iter().map(|name| (*name).to_owned());
    ((demanded || obliged) && !conditional)
        .then(|| Claim::new(cue.at..list.range.end, ClaimKind::AnyRequired(names.collect())))
}
